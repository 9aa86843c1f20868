/* compare --regions and --benchmarks: the variants' regions or benchmarks, matched by name. */
#ifndef CLI_MEASURE_COMPARE_REGIONS_H
#define CLI_MEASURE_COMPARE_REGIONS_H

#include "measure/compare/variants.h"
#include "results/compare.h"

/* Fills in one->regions, once the variant's series has finished. */
void regions_gather(variant *one, hwt_results *results);

/* Appends the variant's regions to the results, with its name before each path. */
void regions_save(const variant *one, hwt_results *results);

/* Compares the regions that both variants have, and warns of the rest. */
void regions_compare(const variant *baseline, const variant *candidate, hwt_compare_options how,
                     hwt_results *results);

#endif
