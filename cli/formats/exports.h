/* The files that the commands can write besides their text. */
#ifndef CLI_FORMATS_EXPORTS_H
#define CLI_FORMATS_EXPORTS_H

#include "commands/commands.h"

#define EXPORT_OPTION(name, member, help) VALUE_OPTION(0, name, "FILE", OPTION_OUTPUT, member, help)
#define EXPORT_OPTIONS                                                                         \
    JSON_OPTION, EXPORT_OPTION("csv", csv_path, "save the results as CSV"),                    \
        EXPORT_OPTION("markdown", markdown_path, "save Markdown tables, for a pull request"),  \
        EXPORT_OPTION("html", html_path, "save one web page that works offline"),              \
        EXPORT_OPTION("hyperfine", hyperfine_path, "save wall times as hyperfine's JSON"),     \
        EXPORT_OPTION("bencher", bencher_path, "save the results in Bencher's metric format"), \
        EXPORT_OPTION("github-benchmark", github_path,                                         \
                      "save the results for github-action-benchmark")
#define PROFILE_EXPORT_OPTIONS                                               \
    EXPORT_OPTION("folded", folded_path,                                     \
                  "save a profile as folded stacks, for flame graph tools"), \
        EXPORT_OPTION("pprof", pprof_path, "save a profile for pprof")

/* Finds, before any work is done, a file that cannot be written or that holds a program. */
int exports_check(const settings *given, hwtally_error *err);

bool exports_are_wanted(const settings *given);

/* Standard error if an export has taken standard output. */
FILE *exports_text_stream(const settings *given);

/* Tries every one, and reports the first failure. */
int exports_save(const settings *given, const hwt_results *results, hwtally_error *err);

/* The writers. Their scratch memory comes from the arena, which also reports any lack of it. */
typedef void export_writer(FILE *out, const hwt_results *results, hwt_arena *scratch);
export_writer write_csv, write_markdown, write_html, write_hyperfine, write_bencher,
    write_github_benchmark, write_folded, write_pprof;

/* NULL unless there is exactly one. */
const hwt_measurement *only_profile(const hwt_results *results);

#endif
