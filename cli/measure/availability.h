/* What stands behind each event's name on this machine, and whether it can be counted now. */
#ifndef CLI_MEASURE_AVAILABILITY_H
#define CLI_MEASURE_AVAILABILITY_H

#include "base/json.h"
#include "events/chip.h"

typedef struct usability {
    int code; /* HWTALLY_OK if it can be counted */
    const char *reason, *remedy;
} usability;

typedef struct portable_entry {
    const hwt_portable *portable;
    const char *native; /* or NULL */
    usability use;
} portable_entry;

typedef struct availability {
    hwtally_options options;
    hwtally_catalog *catalog; /* NULL if there is none, for the reason below */
    hwtally_error no_catalog;
    portable_entry portables[HWT_PORTABLE_END - 1];
    /* By origin. Where an origin has hundreds of events, one is opened and stands for all. */
    struct {
        bool is_tried;
        usability use;
    } trials[HWTALLY_ORIGIN_TRACEPOINT + 1];
    hwt_arena arena;
} availability;

/* With a database, usable means that its chip could count the event. Close s after a failure too.
 */
int availability_open(availability *s, const char *database_path, hwtally_error *err);
void availability_close(availability *s);

/*
 * Opens one event for this thread or, if the system keeps it only so, for the process. That
 * programs no counter, so it disturbs nobody. The cause of a failure does not repeat the name.
 */
int open_in_any_scope(hwtally_counters **counters, const char *name, hwtally_error *why);

usability availability_native(availability *s, const hwtally_event *event);

/* Sets why_not in the system's events that this machine lacks, which a chip's plan ignores. */
void availability_system_events(hwt_event_list *events, bool is_this_machine);

/* "yes", "sudo" or "no". */
const char *usability_word(usability use);

void write_usability(hwt_json *json, usability use);
void write_portable_entry(hwt_json *json, const portable_entry *entry);

#endif
