/* Where a program's issue slots went, as a bar and a sentence. */
#ifndef CLI_VIEWS_TOPDOWN_H
#define CLI_VIEWS_TOPDOWN_H

#include "results/results.h"
#include "text/terminal.h"

/* Prints nothing unless the measurement has all four shares. */
void print_topdown(const hwt_terminal *term, const hwt_measurement *measurement);

#endif
