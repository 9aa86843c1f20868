/* What the doctor has found, and the examinations that each system supplies. */
#ifndef CLI_COMMANDS_DOCTOR_FINDINGS_H
#define CLI_COMMANDS_DOCTOR_FINDINGS_H

#include "base/arena.h"
#include "base/error.h"

#include <hwtally/events.h>

typedef enum verdict {
    VERDICT_FACT, /* neither good nor bad; shown only in JSON when it is a raw setting */
    VERDICT_OK,
    VERDICT_PROBLEM,
    VERDICT_PASS, /* the self-test's three */
    VERDICT_FAIL,
    VERDICT_NOT_AVAILABLE
} verdict;

typedef struct finding {
    verdict verdict;
    const char *topic, *text, *fix;
} finding;

/* A zeroed one is empty. */
typedef struct findings {
    finding *items;
    size_t count;
    hwt_arena arena;
} findings;

/* fix may be NULL. */
void find(findings *list, verdict v, const char *topic, const char *fix, const char *format, ...)
    HWT_PRINTF(5, 6);

/* Adds the error if there is one, and otherwise the good news. Returns whether all was well. */
bool find_outcome(findings *list, const char *topic, int code, const hwtally_error *err,
                  const char *good_news);

/* The raw settings are for a bug report. */
void examine_system(findings *checks, findings *raw_settings, const hwtally_cpu *cpu);

/* Says what was done in *summary. */
int reset_system(const char **summary, hwtally_error *err);

/* Counts work whose counts are known. */
void run_selftest(findings *results);

/* The part of the self-test that only this system has. */
void selftest_system(findings *results);

#endif
