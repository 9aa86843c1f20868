/* Where stat's output goes, and in which layout. */
#ifndef CLI_FORMATS_STAT_OUTPUT_H
#define CLI_FORMATS_STAT_OUTPUT_H

#include "support/files.h"
#include "text/view.h"

typedef struct stat_layout {
    const char *output_path; /* NULL for standard error */
    const char *separator;   /* for perf's -x layout, or NULL */
    uint64_t interval_ns;    /* 0 for no intervals */
    bool json_lines, append;
} stat_layout;

/* A zeroed one may be freed. */
typedef struct stat_output {
    const stat_layout *given;
    const char *separator; /* for -x */
    const char *cgroup;    /* that was counted, or NULL */
    hwt_output file;
    FILE *stream;  /* NULL until it is open */
    hwt_view view; /* it keeps the intervals' notes until the end */
} stat_output;

/* Finds, before anything runs, any file that cannot be written. */
int stat_output_check(stat_output *output, const stat_layout *given, hwtally_error *err);

/* Opens the stream now if intervals will be printed to it. */
int stat_output_begin(stat_output *output, hwtally_error *err);

/* Returns false once nobody is reading. */
bool stat_output_interval(stat_output *output, const hwt_measurement *interval);

/* Prints and saves. A failure of one does not stop the other. */
int stat_output_finish(stat_output *output, const hwt_results *results, hwtally_error *err);

void stat_output_free(stat_output *output);

#endif
