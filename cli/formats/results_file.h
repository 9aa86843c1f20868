/* Reading a results file back. */
#ifndef CLI_FORMATS_RESULTS_FILE_H
#define CLI_FORMATS_RESULTS_FILE_H

#include "results/results.h"

/* "-" is standard input. Free results->arena even after a failure. */
int results_file_read(const char *path, hwt_results *results, hwtally_error *err);

/* The same for a program's report to the collector, which derives the regions' metrics anew. */
int results_report_read(const char *path, hwt_results *results, hwtally_error *err);

/* The same for text in memory; origin names them in errors. */
int results_parse(const char *text, size_t size, const char *origin, hwt_results *results,
                  hwtally_error *err);

#endif
