/* What regions count and where they report it, from the environment or from a call. */
#ifndef HWT_REGIONS_SETUP_H
#define HWT_REGIONS_SETUP_H

#include "events/event.h"
#include "regions/protocol.h"

#include <hwtally/counters.h>

/* It is set once for a process, and a forked child keeps it. */
typedef struct hwt_region_setup {
    const char *events;
    hwtally_options options;
    const char *json_path; /* or NULL */
    const char *collector; /* a folder of `hwtally stat --regions`, or NULL */
    bool reports_at_exit, is_under_callgrind;
    hwtally_error refusal;     /* why the environment's events cannot be used */
    hwt_event_list event_list; /* its arena holds the strings; why_not is from a first trial */
} hwt_region_setup;

extern const hwtally_options hwt_default_region_options;

/* events may be NULL, for the defaults. Gives NULL if memory ran out. */
hwt_region_setup *hwt_region_setup_make(const char *events, const hwtally_options *options);
void hwt_region_setup_free(hwt_region_setup *setup);

/* Fills event_list, and finds every mistake in it. It programs no counter. */
int hwt_region_setup_check(hwt_region_setup *setup, hwtally_error *err);

bool hwt_environment_asks_for_regions(void);

/* A mistake in the events goes in refusal. If memory ran out, it says so and gives NULL. */
hwt_region_setup *hwt_region_setup_from_environment(void);

#endif
