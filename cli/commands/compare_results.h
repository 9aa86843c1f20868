/* From the finished rounds of compare to measurements, comparisons and warnings. */
#ifndef CLI_COMMANDS_COMPARE_RESULTS_H
#define CLI_COMMANDS_COMPARE_RESULTS_H

#include "commands/explain.h"

/* Fills c->results. profiles may be NULL. */
void make_compare_results(pairing *c, const gate *g, variant_profile *profiles, bool has_page);

#endif
