/* stat --benchmarks --append: one results file for several benchmark programs, run one by one. */
#ifndef CLI_COMMANDS_APPEND_H
#define CLI_COMMANDS_APPEND_H

#include "results/results.h"

/*
 * Reads the benchmarks that other programs have saved under the name that --json was given. A
 * missing file has none. Free earlier's arena, even after a failure.
 */
int append_read(hwt_results *earlier, const char *json_path, const char *program,
                hwtally_error *err);

/* Adds the benchmarks of the command's results to earlier, which then points into them. */
int append_results(hwt_results *earlier, const hwt_results *added, const hwt_strings *command,
                   hwtally_error *err);

#endif
