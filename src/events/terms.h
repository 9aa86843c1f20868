/* Raw events: "r8d", and "pmu/event=0x3c,umask=0/" with the bit layouts that sysfs describes. */
#ifndef HWT_EVENTS_TERMS_H
#define HWT_EVENTS_TERMS_H

#include "events/event.h"

enum { HWT_CONFIG_WORDS = 4 };

/* Returns whether base is "r" and hexadecimal digits, and if so sets *code. */
bool hwt_raw_code(const char *base, uint64_t *code);

typedef struct hwt_pmu_event {
    char pmu[HWT_MAX_EVENT_NAME + 1];
    char terms[HWT_MAX_EVENT_NAME + 1];
} hwt_pmu_event;

/* Returns whether base has the form "pmu/terms/", and if so fills *parts. */
bool hwt_split_pmu_event(const char *base, hwt_pmu_event *parts);

/*
 * A PMU's terms and named events. Both look-ups take a lower-case name, and return false if the PMU
 * lacks it.
 */
typedef struct hwt_term_source {
    const char *pmu;
    /* Writes the term's bits, such as "config:0-7,32-35". */
    bool (*format)(const struct hwt_term_source *source, const char *term, char *out, size_t size);
    /* Writes the terms that define a named event. May be NULL. */
    bool (*event)(const struct hwt_term_source *source, const char *name, char *out, size_t size);
} hwt_term_source;

/*
 * Sets the bits of config that the comma-separated terms name. Later terms override earlier ones.
 */
int hwt_apply_terms(const hwt_term_source *source, const char *terms,
                    uint64_t config[HWT_CONFIG_WORDS], hwtally_error *err);

#endif
