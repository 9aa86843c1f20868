/* What holds for every export, whatever the results. */
#ifndef TESTS_FUZZ_OUTPUTS_H
#define TESTS_FUZZ_OUTPUTS_H

#include "results/results.h"

/* The results file, to be freed. */
char *results_as_json(const hwt_results *results);

void check_exports(const hwt_results *results);

#endif
