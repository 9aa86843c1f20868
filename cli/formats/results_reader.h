/* Turning the JSON of a results file into results. */
#ifndef CLI_FORMATS_RESULTS_READER_H
#define CLI_FORMATS_RESULTS_READER_H

#include "formats/json_reader.h"
#include "formats/json_splitter.h"
#include "results/results.h"

/* A file's measurements are read as its text arrives, and all else at its end. */
typedef struct results_reading {
    hwt_results *results;
    bool skips_region_metrics;
    json_splitter splitter;
    json_reader of_measurements; /* a problem with the file as a whole is reported before theirs */
} results_reading;

/* Feed the text to reading->splitter next, which adds each measurement to results as it ends. */
void results_reading_begin(results_reading *reading, hwt_results *results);

/* root is the text that the splitter left, parsed. origin names the file in errors. */
int results_reading_end(results_reading *reading, const json_t *root, const char *origin,
                        hwtally_error *err);

#endif
