/* compare --regions: the contenders' regions, matched by path. */
#ifndef CLI_MEASURE_COMPARE_REGIONS_H
#define CLI_MEASURE_COMPARE_REGIONS_H

#include "measure/compare/variants.h"
#include "results/compare.h"

/* Fills in the contender's regions, once its series has finished. */
void regions_gather(variant *one, hwt_results *results);

/* Appends them to the results, with the contender's name before each path. */
void regions_save(const variant *one, hwt_results *results);

/* Compares those that both have, and warns of the rest. */
void regions_compare(const variant *baseline, const variant *candidate, hwt_comparing how,
                     hwt_results *results);

#endif
