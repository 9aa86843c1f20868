/* Raw events: "r8d", and "pmu/event=0x3c,umask=0/" with the bit layouts that sysfs describes. */
#ifndef HWT_EVENTS_TERMS_H
#define HWT_EVENTS_TERMS_H

#include "events/event.h"

enum { HWT_CONFIG_WORDS = 4 };

/* Recognises "r" and hexadecimal digits. */
bool hwt_raw_code(const char *base, uint64_t *code);

typedef struct hwt_pmu_event {
    char pmu[HWT_MAX_EVENT_NAME + 1];
    char terms[HWT_MAX_EVENT_NAME + 1];
} hwt_pmu_event;

/* Recognises "pmu/terms/". */
bool hwt_split_pmu_event(const char *base, hwt_pmu_event *parts);

/* What one PMU knows. Both look-ups get a lower-case name and return false if there is none. */
typedef struct hwt_term_source {
    const char *pmu;
    /* A term's bits, such as "config:0-7,32-35". */
    bool (*format)(const struct hwt_term_source *source, const char *term, char *out, size_t size);
    /* A named event's own terms. May be NULL. */
    bool (*event)(const struct hwt_term_source *source, const char *name, char *out, size_t size);
} hwt_term_source;

/* Sets the bits that comma-separated terms name. Later terms override earlier ones. */
int hwt_apply_terms(const hwt_term_source *source, const char *terms,
                    uint64_t config[HWT_CONFIG_WORDS], hwtally_error *err);

#endif
