/* --fail-if: limits on changes, for CI. */
#ifndef CLI_VIEWS_GATE_H
#define CLI_VIEWS_GATE_H

#include "text/view.h"

#include <stdio.h>

enum { EXIT_LIMIT_EXCEEDED = 1, EXIT_INCONCLUSIVE = 2 };

/* The text of each --fail-if, and of --threshold or NULL. */
typedef struct gate_options {
    hwt_strings limits;
    const char *threshold;
} gate_options;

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

/* The limits belong to the arena. */
int gate_read(gate *g, const gate_options *given, hwt_arena *arena, hwtally_error *err);

/* Whether the comparison exceeds a limit or the threshold, and no interval puts that down to noise.
 */
bool gate_finds_change(const gate *g, const hwt_comparison *c);

/* Prints how each limit fared, notes that in the results, and returns the exit status. */
int gate_judge(const gate *g, hwt_results *results, FILE *out);

/* One line with the worst outcome, if gate_judge has judged any limit. */
void view_outcome(hwt_view *view, const hwt_results *results);

#endif
