/* The results file, which docs/results.schema.json describes. */
#ifndef HWT_RESULTS_WRITE_H
#define HWT_RESULTS_WRITE_H

#include "base/json.h"
#include "results/output.h"
#include "results/results.h"

#include <stdio.h>

/* These add members to the end of each measurement and comparison, for what only the command has.
 */
typedef struct hwt_extra_members {
    void (*of_measurement)(hwt_json *json, const hwt_measurement *m, hwt_arena *scratch);
    void (*of_comparison)(hwt_json *json, const hwt_comparison *c);
    hwt_arena *scratch;
} hwt_extra_members;

/* extra may be NULL. Check ferror(out) afterwards. */
void hwt_results_write(const hwt_results *results, FILE *out, const hwt_extra_members *extra);

int hwt_results_save(const hwt_results *results, const char *path, hwtally_error *err);
int hwt_results_save_in_mode(const hwt_results *results, const char *path, hwt_output_mode mode,
                             hwtally_error *err);

/* Returns "user", "kernel" or "user+kernel"; NULL for 0. */
const char *hwt_modes_name(uint32_t modes);

#endif
