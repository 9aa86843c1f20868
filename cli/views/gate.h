/* --fail-if: limits on changes, for CI. */
#ifndef CLI_VIEWS_GATE_H
#define CLI_VIEWS_GATE_H

#include "commands/commands.h"

enum { EXIT_LIMIT_EXCEEDED = 1, EXIT_INCONCLUSIVE = 2 };

#define GATE_OPTIONS                                                                           \
    VALUE_OPTION(0, "fail-if", "LIMIT", OPTION_LIST, limits,                                   \
                 "fail if a change is past this, such as 'instructions>1%'; may be repeated"), \
        VALUE_OPTION(0, "threshold", "PERCENT", OPTION_TEXT, threshold,                        \
                     "take smaller changes for noise (default 1%)")

#define GATE_EXIT_STATUS                                                             \
    "0; or with --fail-if, 1 if a limit is exceeded and 2 if that is inconclusive. " \
    "125 if hwtally fails"

typedef struct limit {
    const char *text, *event;
    bool is_upper;
    double change; /* a fraction */
} limit;

typedef struct gate {
    limit *limits;
    size_t count;
    double threshold;
} gate;

/* The memory belongs to the settings. */
int gate_read(gate *g, settings *given, hwtally_error *err);

/* Prints how each limit fared, notes that in the results, and returns the exit status. */
int gate_judge(const gate *g, hwt_results *results, FILE *out);

/* Whether gate_judge wrote it. It then says nothing about a later comparison. */
bool is_gate_warning(const char *warning);

#endif
