/* The layouts of `perf stat -x` and `perf stat -j`, so that scripts written for those read ours. */
#ifndef CLI_FORMATS_PERF_LAYOUT_H
#define CLI_FORMATS_PERF_LAYOUT_H

#include "results/results.h"

#include <stdio.h>

/* Prints a measurement or an interval; one with parts prints those. NULL separator means JSON.
 * cgroup is NULL unless one was counted. */
void print_as_perf(FILE *out, const char *separator, const char *cgroup,
                   const hwt_measurement *measurement);

/* The comment with which perf starts a file. */
void print_perf_preamble(FILE *out);

#endif
