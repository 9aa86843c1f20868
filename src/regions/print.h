/* Printing the regions' tables from inside a program. */
#ifndef HWT_REGIONS_PRINT_H
#define HWT_REGIONS_PRINT_H

#include "results/results.h"

#include <stdio.h>

/* Prints on out, or if that is NULL on the original standard error. */
int hwt_print_region_report(const hwt_results *results, FILE *out, hwtally_error *err);

#endif
