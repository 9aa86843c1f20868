/* The results file, which docs/results.schema.json describes. */
#ifndef HWT_RESULTS_WRITE_H
#define HWT_RESULTS_WRITE_H

#include "base/json.h"
#include "results/output.h"
#include "results/results.h"

#include <stdio.h>

/* write_more, unless NULL, adds members to the end of each measurement. Check ferror(out) after. */
typedef void hwt_member_writer(hwt_json *json, const hwt_measurement *measurement);
void hwt_results_write(const hwt_results *results, FILE *out, hwt_member_writer *write_more);

int hwt_results_save(const hwt_results *results, const char *path, hwtally_error *err);
int hwt_results_save_in_mode(const hwt_results *results, const char *path, hwt_output_mode mode,
                             hwtally_error *err);

/* Returns "user", "kernel" or "user+kernel"; NULL for 0. */
const char *hwt_modes_name(uint32_t modes);

#endif
