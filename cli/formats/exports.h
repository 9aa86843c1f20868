/* The files that the commands can write besides their text. */
#ifndef CLI_FORMATS_EXPORTS_H
#define CLI_FORMATS_EXPORTS_H

#include "results/results.h"

#include <stdio.h>

typedef struct export_paths {
    const char *json_path, *csv_path, *markdown_path, *html_path, *hyperfine_path, *bencher_path;
    const char *github_path, *folded_path, *pprof_path;
} export_paths;

/*
 * Finds, before any work is done, a file that cannot be written or that holds a program. text_path
 * is where the text goes, or NULL.
 */
int exports_check(const export_paths *given, const char *text_path, hwtally_error *err);

bool exports_are_wanted(const export_paths *given);

/* Standard error if an export has taken standard output. */
FILE *exports_text_stream(const export_paths *given);

/* Tries every one, and reports the first failure. */
int exports_save(const export_paths *given, const hwt_results *results, hwtally_error *err);

/* The writers. Their scratch memory comes from the arena, which also reports any lack of it. */
typedef void export_writer(FILE *out, const hwt_results *results, hwt_arena *scratch);
export_writer write_csv, write_markdown, write_html, write_hyperfine, write_bencher,
    write_github_benchmark, write_folded, write_pprof;

/* NULL unless there is exactly one. */
const hwt_measurement *only_profile(const hwt_results *results);

#endif
