/* Where a program's issue slots went, as a bar and a sentence. */
#ifndef CLI_OUTPUT_TOPDOWN_H
#define CLI_OUTPUT_TOPDOWN_H

#include "report/page.h"
#include "results/results.h"

/* Prints nothing unless the measurement has all four shares. */
void print_topdown(const hwt_page *page, const hwt_measurement *measurement);

#endif
