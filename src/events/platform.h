/* What the system's own code supplies. The build picks src/apple/platform.c or src/linux's. */
#ifndef HWT_EVENTS_PLATFORM_H
#define HWT_EVENTS_PLATFORM_H

#include "events/chip.h"
#include "events/source.h"

#include <hwtally/events.h>

enum { HWT_MAX_BACKENDS = 3 };

typedef struct hwt_platform_description {
    const char *name;
    /* In the order in which they are offered events; the list ends early with a NULL opener. */
    struct {
        uint32_t backend;
        hwt_source_opener *open;
    } backends[HWT_MAX_BACKENDS - 1];
    /* Whether the process has ever had a second thread. NULL if getrusage can describe one. */
    bool (*is_threaded)(void);
    /* Whether this process may count more than cycles and instructions. NULL if it need not ask. */
    bool (*may_program_counters)(void);
    void (*identify_cpu)(hwtally_cpu *cpu);
    int (*open_catalog)(hwtally_catalog **catalog, const hwtally_options *options,
                        hwtally_error *err);
    void (*describe_chip)(hwt_chip *chip);  /* NULL if the catalogue does */
    void (*prefer_performance_cores)(void); /* or NULL */
    void (*restore)(void);                  /* or NULL */
} hwt_platform_description;

extern const hwt_platform_description hwt_platform;

/* Checks the caller's options, which may be NULL, and fills in the defaults. */
int hwt_options_import(hwtally_options *options, const hwtally_options *given, hwtally_error *err);

#endif
