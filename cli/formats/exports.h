/* The files that the commands can write besides their text. */
#ifndef CLI_FORMATS_EXPORTS_H
#define CLI_FORMATS_EXPORTS_H

#include "views/profile.h"

#include <stdio.h>

/*
 * ROW(name, option, scope, help) gives an export its option, the member name_path of export_paths,
 * and the declaration of write_name. The scope says which results it can hold.
 */
#define EXPORTS(ROW)                                                                    \
    ROW(json, "json", ANY_RESULTS, "save the results as JSON; - is standard output")    \
    ROW(csv, "csv", ANY_RESULTS, "save the results as CSV")                             \
    ROW(markdown, "markdown", ANY_RESULTS, "save Markdown tables, for a pull request")  \
    ROW(html, "html", ANY_RESULTS, "save one web page that works offline")              \
    ROW(hyperfine, "hyperfine", WALL_TIMES, "save wall times as hyperfine's JSON")      \
    ROW(bencher, "bencher", COUNTS, "save the results in Bencher's metric format")      \
    ROW(github_benchmark, "github-benchmark", COUNTS,                                   \
        "save the results for github-action-benchmark")                                 \
    ROW(folded, "folded", ONE_PROFILE, "save a profile's first event as folded stacks") \
    ROW(pprof, "pprof", ONE_PROFILE, "save a profile for pprof")                        \
    ROW(firefox, "firefox", ONE_PROFILE, "save a profile in time order, for the Firefox Profiler")

#define EXPORT_PATH(name, option, scope, help) const char *name##_path;
typedef struct export_paths {
    EXPORTS(EXPORT_PATH)
} export_paths;

/*
 * Finds, before any work is done, a file that cannot be written or that holds a program. text_path
 * is where the text goes, or NULL.
 */
int exports_check(const export_paths *given, const char *text_path, hwtally_error *err);

/* Finds, as early, a measurement's name that an export could not take. NULL passes. */
int exports_check_name(const export_paths *given, const char *name, hwtally_error *err);

bool exports_are_wanted(const export_paths *given);

/* Standard error if an export has taken standard output. */
FILE *exports_text_stream(const export_paths *given);

/* Tries every one, and reports the first failure. */
int exports_save(const export_paths *given, const hwt_results *results,
                 const profile_options *shown, hwtally_error *err);

typedef struct export_job {
    FILE *out;
    const hwt_results *results;
    const profile_options *shown; /* which rows of a profile the tables have */
    hwt_arena *scratch;           /* a writer reports any lack of memory through it */
} export_job;

typedef void export_writer(const export_job *job);

#define EXPORT_WRITER(name, option, scope, help) export_writer write_##name;
EXPORTS(EXPORT_WRITER)

/* The measurement of each event of one profile; none unless there is exactly one. */
hwt_measurements only_profile(const hwt_results *results);

#endif
