/* The metrics that -M asks of a profile. They are worked out when it is shown, on any machine. */
#ifndef CLI_SAMPLE_FORMULAS_H
#define CLI_SAMPLE_FORMULAS_H

#include "measure/request.h"

/* Fails for a metric that the chip has no formula for. Adds the formulas' caveats to warnings. */
int check_formulas(const hwtally_metrics *metrics, hwt_arena *arena, hwt_strings *warnings,
                   hwtally_error *err);

/* For hwt_profile's formulas. NULL if metrics is. */
const char *list_formulas(const hwtally_metrics *metrics, hwt_arena *arena);

#endif
