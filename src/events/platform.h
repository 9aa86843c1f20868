/* What each operating system supplies. The build links src/apple/platform.c or linux/platform.c. */
#ifndef HWT_EVENTS_PLATFORM_H
#define HWT_EVENTS_PLATFORM_H

#include "events/chip.h"
#include "events/source.h"

#include <hwtally/events.h>

enum { HWT_MAX_BACKENDS = 3 };

/* A flag of hwtally_options for the command: database_path is read as the user who ran sudo. */
#define HWT_DATABASE_AS_INVOKER (UINT32_C(1) << 30)

typedef struct hwt_platform_description {
    const char *name;
    /* In the order in which they are offered events. Unused entries have a NULL open. */
    struct {
        uint32_t backend;
        hwt_source_opener *open;
    } backends[HWT_MAX_BACKENDS - 1];
    /* Whether the process ever had a second thread. NULL where getrusage works per thread. */
    bool (*is_threaded)(void);
    /* Whether this process may count more than cycles and instructions. NULL on Linux. */
    bool (*may_program_counters)(void);
    void (*identify_cpu)(hwtally_cpu *cpu);
    int (*open_catalog)(hwtally_catalog **catalog, const hwtally_options *options,
                        hwtally_error *err);
    /* Visits the events that a pattern stands for, until visit returns false. It may be NULL. */
    void (*match_pattern)(const char *pattern, bool (*visit)(const char *name, void *context),
                          void *context);
    void (*describe_chip)(hwt_chip *chip);  /* NULL where the catalogue describes the chip */
    void (*prefer_performance_cores)(void); /* or NULL */
    void (*restore)(void);                  /* or NULL */
} hwt_platform_description;

extern const hwt_platform_description hwt_platform;

/* Validates given, which may be NULL, and copies it to *options with the defaults filled in. */
int hwt_options_import(hwtally_options *options, const hwtally_options *given, hwtally_error *err);

#endif
