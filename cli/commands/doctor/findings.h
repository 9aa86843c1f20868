/* The findings of doctor, and the checks that each system supplies. */
#ifndef CLI_COMMANDS_DOCTOR_FINDINGS_H
#define CLI_COMMANDS_DOCTOR_FINDINGS_H

#include "base/arena.h"
#include "base/error.h"

#include <hwtally/events.h>

typedef enum verdict {
    VERDICT_FACT, /* neither good nor bad; shown only in JSON when it is a raw setting */
    VERDICT_OK,
    VERDICT_PROBLEM,
    VERDICT_PASS, /* this and the next two are the self-test's */
    VERDICT_FAIL,
    VERDICT_NOT_AVAILABLE
} verdict;

typedef struct finding {
    verdict verdict;
    const char *topic, *text, *fix;
} finding;

/* Zeroed findings are empty. */
typedef struct findings {
    finding *items;
    size_t count;
    hwt_arena arena;
} findings;

/* Appends a finding, with copies of the texts. fix may be NULL. */
void add_finding(findings *list, verdict v, const char *topic, const char *fix, const char *format,
                 ...) HWT_PRINTF(5, 6);

/*
 * Appends err as a problem if code is not 0, and otherwise success_text. Returns whether code is 0.
 */
bool add_outcome(findings *list, const char *topic, int code, const hwtally_error *err,
                 const char *success_text);

/* Appends this system's findings. raw_settings are for a bug report, and appear only in JSON. */
void examine_system(findings *checks, findings *raw_settings, const hwtally_cpu *cpu);

/* Does --reset, and points *summary to a constant text that says what was done. */
int reset_system(const char **summary, hwtally_error *err);

/* Checks the counters against work whose counts are known. */
void run_selftest(findings *results);

/* The part of the self-test that only this system has. */
void selftest_system(findings *results);

#endif
