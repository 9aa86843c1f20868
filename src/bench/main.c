/* hwtally_bench_main: runs the benchmarks, and prints and saves their results. */
#include "bench/bench.h"

#include "events/platform.h"
#include "metrics/derived.h"
#include "os/posix.h"
#include "regions/collector.h"
#include "results/compare.h"
#include "results/cores.h"
#include "results/file_name.h"
#include "results/write.h"
#include "text/benchmarks.h"
#include "text/comparisons.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_OWN_FAILURE = 125, EMPTY_TURN_INSTRUCTIONS = 2 };

/* No core handles more than a terabyte a second. */
#define SHORTEST_ITEM_NS 0.001

/* Judges by the fastest run, which is the least disturbed. */
static void warn_of_missing_work(hwt_bench_session *s, const hwtally_bench *bench,
                                 hwt_measurement *m)
{
    const hwt_tally *wall = hwt_find_tally(m, "wall-time");
    double fastest = INFINITY;
    for (size_t run = 0; wall && run < wall->run_count; run++)
        fastest = fmin(fastest, (double)wall->runs[run]);
    const hwt_tally *simulated =
        s->settings.is_simulated ? hwt_find_tally(m, "instructions") : NULL;
    bool is_like_empty_loop =
        simulated
            ? hwt_tally_value(simulated) <= (double)(EMPTY_TURN_INSTRUCTIONS * bench->iterations)
            : fastest < 2 * s->empty_iteration_ns * (double)bench->iterations;
    m->is_removed = bench->is_removed || fastest < SHORTEST_ITEM_NS * hwt_work_of(m, NULL);
    if (m->is_removed)
        hwt_warn(&s->results.arena, m,
                 "it takes next to no time, so the compiler has probably removed the work; pass "
                 "its result to HWTALLY_KEEP, and its inputs to HWTALLY_HIDE");
    else if (is_like_empty_loop)
        hwt_warn(&s->results.arena, m,
                 "it takes about as long as an empty loop, so the compiler may have worked out the "
                 "result in advance; pass its inputs to HWTALLY_HIDE, or do more in each turn");
}

static void describe_result(hwt_bench_session *s, hwtally_bench *bench, hwt_measurement *m)
{
    *m = bench->result;
    m->name = bench->name;
    m->kind = HWT_BENCHMARK;
    m->run_count = s->settings.runs;
    m->pass_count = (uint32_t)s->plan.pass_count;
    m->calls = bench->iterations;
    m->items = hwt_scale(bench->iterations, bench->items, 1);
    m->bytes = hwt_scale(bench->iterations, bench->bytes, 1);
    warn_of_missing_work(s, bench, m);
}

static void warn_of_slower_cores(hwt_arena *arena, hwt_measurement *m)
{
    char kinds[96];
    const hwt_tally *tally = hwt_tally_by_core(m);
    double share = tally ? hwt_slower_share(tally, kinds, sizeof kinds) : 0;
    if (share > HWT_SLOWER_SHARE_TO_WARN)
        hwt_warn(arena, m, "%s of it ran on %s cores, which are slower",
                 hwt_percentage(share, 0).number, kinds);
}

static void compare_family(hwt_results *results, const hwt_measurement *family, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const char *unit, *baseline_unit;
        hwt_work_of(&family[0], &baseline_unit);
        hwt_work_of(&family[i], &unit);
        hwt_compare_options how = {family[0].name, family[i].name, true,
                                   .threshold = HWT_DEFAULT_THRESHOLD};
        if (family[0].is_removed || family[i].is_removed)
            how.why_incomparable = "the compiler has probably removed the work of one of them";
        else if (strcmp(unit, baseline_unit) != 0)
            how.why_incomparable = "they measure their work in different units";
        hwt_compare(results, &family[0], &family[i], &how);
    }
}

/* The printed table. A closed pipe must not kill the program before it has saved its results. */
typedef struct bench_display {
    hwt_view view;
    hwt_os_signal_hold hold;
    int error; /* the first errno */
} bench_display;

static void begin_printing(bench_display *display)
{
    hwt_os_hold_signals(&display->hold, fileno(display->view.term.out), false);
}

static void end_printing(bench_display *display)
{
    int error = hwt_os_flush_held(display->view.term.out);
    display->error = display->error ? display->error : error;
    hwt_os_release_signals(&display->hold);
}

static int fail_to_display(int error, hwtally_error *err)
{
    return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, "send it somewhere else",
                          "standard output could not be written");
}

/* Measures, compares and prints a family: a baseline and its selected variants. */
static int run_family(hwt_bench_session *s, hwtally_bench *baseline, bench_display *display,
                      hwtally_error *err)
{
    hwt_results *results = &s->results;
    hwtally_bench **family = s->family;
    size_t count = 0, first = results->measurements.count,
           first_comparison = results->comparison_count;
    family[count++] = baseline;
    for (size_t i = 0; i < s->case_count; i++)
        if (s->cases[i].baseline == baseline && s->cases[i].is_selected)
            family[count++] = &s->cases[i];
    int code = hwt_bench_measure(s, family, count, err);
    for (size_t i = 0; i < count && !code; i++) {
        hwt_measurement *m = hwt_measurements_add(&results->arena, &results->measurements, NULL);
        if (!m)
            return hwt_fail_no_memory(err);
        describe_result(s, family[i], m);
    }
    if (code)
        return code;
    hwt_measurements own = {results->measurements.items + first, count};
    hwt_measurements all = results->measurements;
    results->measurements = own;
    hwt_derive_metrics(results);
    results->measurements = all;
    for (size_t i = 0; i < count; i++)
        warn_of_slower_cores(&results->arena, &own.items[i]);
    compare_family(results, own.items, count);
    if (results->arena.failed)
        return hwt_fail_no_memory(err);
    if (s->settings.collector)
        return HWTALLY_OK;

    hwt_results latest = {.measurements = own,
                          .comparison_count = results->comparison_count - first_comparison};
    latest.comparisons = latest.comparison_count ? results->comparisons + first_comparison : NULL;
    begin_printing(display);
    hwt_view_benchmarks(&display->view, &latest);
    hwt_view_comparisons(&display->view, &latest);
    end_printing(display);
    return HWTALLY_OK;
}

/* Finished benchmarks are saved even if a later one fails. */
static int run_all(hwt_bench_session *s, const char *json_path, hwtally_error *err)
{
    FILE *out = hwt_output_descriptor(json_path) == STDOUT_FILENO ? stderr : stdout;
    bench_display display = {.view = hwt_terminal_view(hwt_terminal_on(out))};
    s->family = hwt_arena_array(&s->results.arena, s->case_count, sizeof(hwtally_bench *));
    if (!s->family)
        return hwt_fail_no_memory(err);
    const char *collector = s->settings.collector;
    char report_path[HWT_PATH_SIZE];
    int code = collector ? hwt_choose_collector_file(collector, report_path, err) : HWTALLY_OK;
    if (code)
        return code;
    begin_printing(&display);
    fputs(collector ? "" : "\n", out);
    end_printing(&display);
    for (size_t i = 0; i < s->case_count && !code && (*json_path || !display.error); i++)
        if (s->cases[i].is_selected && !s->cases[i].baseline)
            code = run_family(s, &s->cases[i], &display, err);
    begin_printing(&display);
    hwt_view_notes(&display.view);
    end_printing(&display);
    s->results.seed = s->settings.seed;
    s->results.has_seed = true;
    s->results.has_lost_regions = collector && code;
    if (*json_path || collector)
        hwt_results_describe_machine(&s->results);
    hwtally_error why;
    if (*json_path && s->results.measurements.count > 0 &&
        hwt_results_save(&s->results, json_path, &why))
        code = code ? code : hwt_pass_error(err, &why);
    if (collector && hwt_save_collector_file(collector, report_path, &s->results, &why))
        code = code ? code : hwt_pass_error(err, &why);
    return !code && display.error && out == stdout ? fail_to_display(display.error, err) : code;
}

static int report_names(hwt_bench_session *s, hwtally_error *err)
{
    hwt_results *results = &s->results;
    for (const hwtally_bench *bench = s->cases; bench < s->cases + s->case_count; bench++) {
        if (!bench->is_selected)
            continue;
        hwt_measurement *m = hwt_measurements_add(&results->arena, &results->measurements, NULL);
        if (!m)
            return hwt_fail_no_memory(err);
        *m = (hwt_measurement){.name = bench->name, .kind = HWT_BENCHMARK, .id = bench->id};
    }
    hwt_results_describe_machine(results);
    char path[HWT_PATH_SIZE];
    int code = hwt_choose_collector_file(s->settings.collector, path, err);
    return code ? code : hwt_save_collector_file(s->settings.collector, path, results, err);
}

static int run_program(hwt_bench_session *s, int argc, char **argv, hwtally_error *err)
{
    char json_path[HWT_PATH_SIZE] = "";
    int code = hwt_bench_parse(s, argc, argv, err);
    if (!code && s->settings.wants_help) {
        hwt_bench_print_help(argv[0]);
        return HWTALLY_OK;
    }
    if (!code)
        code = hwt_bench_list_cases(s, err);
    for (size_t i = 0; !code && s->settings.lists && i < s->case_count; i++)
        if (s->cases[i].is_selected)
            hwt_paragraph(&(hwt_terminal){.out = stdout}, HWT_PLAIN, s->cases[i].name, "%s", "");
    if (code || s->settings.lists)
        return code;
    if (s->settings.reports_names)
        return report_names(s, err);
    if (s->settings.json_path &&
        !(code = hwt_expand_file_name(json_path, s->settings.json_path, err)))
        code = hwt_output_check(json_path, err);
    /* A benchmark may change the working directory. */
    hwt_make_absolute(json_path);
    if (!code && hwt_platform.prefer_performance_cores)
        hwt_platform.prefer_performance_cores();
    if (!code)
        code = hwt_bench_open_counters(s, err);
    return code ? code : run_all(s, json_path, err);
}

int hwtally_bench_main(int argc, char **argv)
{
    hwtally_error err;
    hwt_bench_session *session = calloc(1, sizeof *session);
    int code = session ? run_program(session, argc, argv, &err) : hwt_fail_no_memory(&err);
    if (!code && (fflush(stdout) != 0 || ferror(stdout)))
        code = fail_to_display(errno, &err);
    if (session) {
        hwt_bench_close_counters(session);
        hwt_arena_free(&session->results.arena);
    }
    free(session);
    hwt_os_signal_hold hold;
    hwt_os_hold_signals(&hold, STDERR_FILENO, false);
    if (code)
        hwt_print_error(&err);
    hwt_os_release_signals(&hold);
    return code ? EXIT_OWN_FAILURE : 0;
}
