/* hwtally report: show, merge and export saved results. */
#include "commands/commands.h"
#include "formats/exports.h"
#include "formats/results_file.h"
#include "metrics/derived.h"
#include "metrics/metrics.h"
#include "metrics/recipes.h"
#include "profile/edit.h"
#include "results/compare.h"
#include "results/merge.h"
#include "views/profile.h"
#include "views/results.h"

#include "commands/perf_options.h"
#include <inttypes.h>
#include <string.h>

typedef struct merging {
    hwt_merger merger;
    profile_merger profiles;
    hwt_strings formulas;   /* NAME=FORMULA, of the metrics that the files asked for */
    hwt_map sources, ranks; /* those seen so far */
    uint64_t highest_rank;
    size_t rank_count, failed_count;
    const char *first_failed, *first_repeated;
} merging;

static hwt_machine copy_machine(hwt_arena *arena, const hwt_machine *machine)
{
    hwt_machine copy = *machine;
    const char **texts[] = {&copy.cpu, &copy.cpu_id, &copy.architecture,
                            &copy.os,  &copy.host,   &copy.simulator};
    for (size_t i = 0; i < HWT_LENGTH(texts); i++)
        *texts[i] = hwt_arena_copy(arena, *texts[i]);
    copy.has_rank = false;
    return copy;
}

static int check_mergeable(hwt_results *all, const hwt_results *one, const char *path,
                           hwtally_error *err)
{
    if (hwt_is_diff(one))
        return fail_usage(err, "report it alone", "%.300s is a diff, which cannot be merged", path);
    if (!all->machine.cpu)
        all->machine = copy_machine(&all->arena, &one->machine);
    if (!hwt_same_text(all->machine.simulator, one->machine.simulator))
        return fail_usage(err, "report them apart",
                          "%.300s and the files before it were not simulated alike", path);
    if (!hwt_same_text(all->machine.host, one->machine.host))
        all->machine.host = NULL;
    if (!hwt_same_text(all->machine.cpu, one->machine.cpu))
        hwt_strings_add_once(&all->arena, &all->warnings,
                             "the files come from different kinds of CPU");
    if (one->created && (!all->created || strcmp(one->created, all->created) > 0))
        all->created = hwt_arena_copy(&all->arena, one->created);
    if (one->comparison_count)
        hwt_strings_add_once(&all->arena, &all->warnings,
                             "comparisons cannot be merged, and are left out");
    return HWTALLY_OK;
}

static void note_formulas(merging *m, const hwt_results *one)
{
    for (size_t i = 0; i < one->measurements.count && m->formulas.count < HWT_MAX_METRICS; i++) {
        const hwt_measurement *measurement = &one->measurements.items[i];
        for (size_t j = 0; j < measurement->asked_metric_count; j++) {
            const hwtally_metric *metric = &measurement->metrics[j];
            char formula[HWT_MAX_FORMULA + 128];
            hwt_format(formula, sizeof formula, "%s=%s", metric->name,
                       metric->formula ? metric->formula : "");
            hwt_strings_add_once(&m->merger.results.arena, &m->formulas, formula);
        }
    }
}

/* Returns whether the key is new. */
static bool remember(merging *m, hwt_map *seen, uint64_t key)
{
    if (hwt_map_get(seen, key) != HWT_ABSENT)
        return false;
    m->merger.results.arena.failed |= !hwt_map_put(seen, key, 0);
    return true;
}

static void note_source(merging *m, const char *name)
{
    if (name && !remember(m, &m->sources, hwt_hash_text(0, name)) && !m->first_repeated)
        m->first_repeated = hwt_arena_copy(&m->merger.results.arena, name);
}

/* A pattern such as out.*.json easily takes in an earlier merge, or misses a rank that died. */
static void note_origin(merging *m, const hwt_results *one, const char *source)
{
    const hwt_measurements *all = &one->measurements;
    note_source(m, source);
    for (size_t i = 0; all->count && i < all->items->sources.count; i++)
        note_source(m, all->items->sources.items[i].name);
    if (one->machine.has_rank && remember(m, &m->ranks, one->machine.rank)) {
        m->rank_count++;
        m->highest_rank = one->machine.rank > m->highest_rank ? one->machine.rank : m->highest_rank;
    }
    bool has_failed = false;
    for (size_t i = 0; i < all->count; i++)
        has_failed |= hwt_first_failed_run(&all->items[i]) >= 0;
    if (has_failed && m->failed_count++ == 0)
        m->first_failed = hwt_arena_copy(&m->merger.results.arena, source);
}

/* Only the first few dozen warnings are shown, and these matter most. */
static void warn_first(hwt_results *results, const char *text)
{
    hwt_strings *all = &results->warnings;
    hwt_strings_add(&results->arena, all, text);
    for (size_t i = all->count; i > 1; i--) {
        const char *added = all->items[i - 1];
        all->items[i - 1] = all->items[i - 2];
        all->items[i - 2] = added;
    }
}

static void warn_of_origins(const merging *m, size_t file_count, hwt_results *results)
{
    char text[512];
    if (m->first_failed) {
        hwt_format(text, sizeof text, "a command failed in %zu of the %zu files, first in %.300s",
                   m->failed_count, file_count, m->first_failed);
        warn_first(results, text);
    }
    if (m->first_repeated) {
        hwt_format(text, sizeof text, "%.300s is there more than once, and is added each time",
                   m->first_repeated);
        warn_first(results, text);
    }
    if (m->rank_count == 0 || m->rank_count > m->highest_rank)
        return;
    uint64_t missing = 0;
    while (hwt_map_get(&m->ranks, missing) != HWT_ABSENT)
        missing++;
    hwt_format(text, sizeof text,
               "rank %" PRIu64 " is missing: the totals cover %zu of the ranks from 0 to %" PRIu64,
               missing, m->rank_count, m->highest_rank);
    warn_first(results, text);
}

static int merge_file(merging *m, const char *path, hwtally_error *err)
{
    hwt_results one;
    int code = results_file_read(path, &one, err);
    if (!code)
        code = check_mergeable(&m->merger.results, &one, path, err);
    if (!code) {
        char source[512];
        if (one.machine.has_rank)
            hwt_format(source, sizeof source, "rank %" PRIu64 " on %s", one.machine.rank,
                       one.machine.host ? one.machine.host : "?");
        hwt_merger_add_results(&m->merger, &one, one.machine.has_rank ? source : path);
        note_origin(m, &one, one.machine.has_rank ? source : path);
        note_formulas(m, &one);
        profiles_merge(&m->profiles, &m->merger, &one);
    }
    hwt_arena_free(&one.arena);
    return code;
}

/* A formula that uses other, unsaved metrics or facts of the chip cannot be computed again. */
static void redo_formula(hwt_results *results, char *list, size_t size, const char *formula)
{
    size_t kept = strlen(list);
    hwtally_metrics *metrics = NULL;
    hwt_append(list, size, "%s%s", kept ? "," : "", formula);
    bool is_usable = !hwtally_metrics_open(&metrics, list, NULL, NULL), is_used = false;
    for (size_t i = 0; is_usable && i < results->measurements.count; i++) {
        hwt_measurement *m = &results->measurements.items[i];
        bool has_inputs = true;
        for (size_t e = 0; e < metrics->events.count; e++)
            has_inputs = has_inputs && hwt_find_tally(m, metrics->events.items[e].name);
        if (!has_inputs)
            continue;
        hwtally_metric metric = hwt_metric_of(metrics, metrics->count - 1, m);
        const hwt_metric_label *label = hwt_metric_label_of(metric.name);
        metric.unit = label ? label->unit : metric.unit;
        hwt_add_metric(&results->arena, m, &metric);
        m->asked_metric_count = m->metric_count;
        is_used = true;
    }
    hwtally_metrics_close(metrics);
    if (is_used)
        return;
    char warning[256];
    list[kept] = '\0';
    hwt_format(warning, sizeof warning, "the metric %.*s cannot be worked out for merged results",
               (int)strcspn(formula, "="), formula);
    hwt_add_warning_from(&results->arena, &results->warnings, NULL, warning);
}

static int merge_files(const settings *given, hwt_results *results, hwtally_error *err)
{
    merging m = {0};
    int code = HWTALLY_OK;
    for (size_t i = 0; i < given->line.operand_count && !code; i++)
        code = merge_file(&m, given->line.operands[i], err);
    profiles_finish_merging(&m.profiles, &m.merger);
    *results = hwt_merger_finish(&m.merger);
    warn_of_origins(&m, given->line.operand_count, results);
    hwt_map_free(&m.sources);
    hwt_map_free(&m.ranks);
    size_t size = (m.formulas.count + 1) * (HWT_MAX_FORMULA + 130);
    char *list = hwt_arena_array(&results->arena, size, 1);
    for (size_t i = 0; list && !code && i < m.formulas.count; i++)
        redo_formula(results, list, size, m.formulas.items[i]);
    if (!code)
        hwt_derive_metrics(results);
    return code;
}

static int prepare_profiles(const settings *given, hwt_results *results, profile_options *shown,
                            hwtally_error *err)
{
    bool lacks_profile = !has_profile(results) || hwt_is_diff(results);
    if (lacks_profile &&
        (has_other_view(shown) || shown->sort || given->thread || given->no_inline))
        return fail_usage(err, "give a file that `hwtally record` saved",
                          "--lines, --callers, --thread and the like need a profile%s",
                          has_profile(results) ? ", and this is a diff of two" : "");
    if (lacks_profile && given->shown_events)
        return fail_usage(err, "give a file that `hwtally record` saved",
                          "-e chooses among the events of a profile");
    int code = check_view_options(shown, err);
    if (!code && given->shown_events)
        code = profiles_keep_events(results, given->shown_events, err);
    if (!code && given->thread)
        code = profiles_keep_thread(results, given->thread, err);
    if (!code && given->no_inline)
        code = profiles_fold_inlined(results, err);
    const char **functions[] = {&shown->callers, &shown->callees, &shown->annotate};
    for (size_t i = 0; i < HWT_LENGTH(functions) && !code; i++)
        code = find_function(results, functions[i], err);
    return code;
}

static int report(const settings *given, hwt_results *results, hwtally_error *err)
{
    if (given->line.operand_count == 0)
        return fail_usage(err, "name the files that --json saved", "there is nothing to report");
    int code = exports_check(&given->exports, NULL, err);
    if (!code)
        code = given->line.operand_count == 1
                   ? results_file_read(given->line.operands[0], results, err)
                   : merge_files(given, results, err);
    if (!code && results->arena.failed)
        code = hwt_fail_no_memory(err);
    profile_options shown = given->profile;
    if (!code)
        code = prepare_profiles(given, results, &shown, err);
    if (code)
        return code;
    if (exports_text_stream(&given->exports) == stdout) {
        hwt_terminal term = hwt_terminal_on(stdout);
        putchar('\n');
        hwt_paragraph(&term, HWT_DIM, "  Measured on ", "%s, %s%s%s", results->machine.cpu,
                      results->machine.os, results->created ? ", at " : "",
                      results->created ? results->created : "");
        if (given->line.operand_count > 1)
            printf("  The sum of %zu files\n", given->line.operand_count);
        code = print_results(stdout, results, &shown, err);
    }
    return code ? code : exports_save(&given->exports, results, &shown, err);
}

static int run_report(settings *given)
{
    hwt_results results = {0};
    hwtally_error err;
    int code = report(given, &results, &err);
    hwt_arena_free(&results.arena);
    return code ? complain(&err) : 0;
}

static const option_spec options[] = {
    HEADING("Profiles"),
    VALUE_OPTION('e', "event", "EVENTS", OPTION_TEXT, shown_events,
                 "of a profile with several events, keep these"),
    TOP_OPTION,
    LINES_OPTION,
    VALUE_OPTION(0, "callers", "FUNCTION", OPTION_TEXT, profile.callers,
                 "show who calls this function; with --tree, to any depth"),
    VALUE_OPTION(0, "callees", "FUNCTION", OPTION_TEXT, profile.callees,
                 "show the tree of what this function calls"),
    VALUE_OPTION(0, "annotate", "FUNCTION", OPTION_TEXT, profile.annotate,
                 "show this function's source and instructions, with counts beside each"),
    VIEW_OPTIONS,
    FLAG_OPTION(0, "no-inline", no_inline, "count inlined code as the function that it is in"),
    VALUE_OPTION(0, "thread", "THREAD", OPTION_TEXT, thread,
                 "keep only the threads with this id or name"),

    SAVE_ANY_OPTIONS,
    NO_SOURCE_OPTION,

    HEADING("Other options"),
};

const command report_command = {
    .name = "report",
    .summary = "Show, merge and export saved results",
    .usages = {"[options] FILE..."},
    .about = "Shows saved results again. Several files are added up, measurement by measurement, "
             "with the imbalance between them. FILE may be - for standard input.",
    .exit_status = "0, or 125 if hwtally fails or a file is refused.",
    .options = options,
    .option_count = HWT_LENGTH(options),
    .perf_options = perf_report_options,
    .examples = {{"Totals and imbalance over the ranks of a job", "hwtally report out.*.json"},
                 {"A table for a spreadsheet", "hwtally report --csv - out.json"},
                 {"The hottest lines of a profile", "hwtally report --lines profile.json"},
                 {"A page to look at; for a profile, a flame graph",
                  "hwtally report --html out.html out.json"}},
    .operands = OPERANDS_FILES,
    .run = run_report,
};
