/* compare --simulate: finding the causes of the changes between two variants. */
#ifndef CLI_COMMANDS_EXPLAIN_H
#define CLI_COMMANDS_EXPLAIN_H

#include "measure/compare/rounds.h"
#include "sample/simulated.h"
#include "views/gate.h"

/* The profile of a variant's first run. It is named only if a change needs explaining. */
typedef struct variant_profile {
    simulated_sampler sampler;
    const variant *variant;
    const hwt_profile *named;
    hwt_arena arena;
} variant_profile;

/* One for each variant; NULL unless the simulator can say where counts come from. */
variant_profile *open_profiles(pairing *c);
void close_profiles(const pairing *c, variant_profile *all);

/*
 * Explains the comparisons from first on, which are all of those two variants. A change in a region
 * is explained at the whole command's comparison. With keeps_profiles, each pair's first gets them.
 */
void explain_variants(hwt_results *results, size_t first, variant_profile *baseline,
                      variant_profile *candidate, const gate *g, bool keeps_profiles);

#endif
