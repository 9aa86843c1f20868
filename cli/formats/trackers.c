/*
 * Results in the formats of other tools. None has a place for a status, so a value that is a lower
 * bound or unavailable is left out, and one that is estimated or simulated says so in its name.
 */
#include "base/json.h"
#include "base/map.h"
#include "formats/exports.h"
#include "results/compare.h"
#include "text/quantity.h"
#include "views/summary.h"

#include <math.h>
#include <string.h>

enum { LONGEST_BENCHMARK = 1024, LONGEST_MEASURE = 64 }; /* Bencher's limits */

static bool is_trackable(const hwt_measurement *m, const hwt_tally *tally)
{
    return tally && tally->divisor && tally->status != HWTALLY_PARTIAL && !m->is_old &&
           hwt_find_tally(m, tally->name) == tally;
}

static void name_measure(char *out, size_t size, const hwt_tally *tally)
{
    hwt_format(out, size, tally->status == HWTALLY_EXACT ? "%s" : "%s-%s", tally->name,
               hwtally_status_name(tally->status));
}

/* A count that is not divided keeps every digit. */
static void write_value(hwt_json *json, const char *key, const hwt_measurement *m,
                        const hwt_tally *tally)
{
    char text[HWT_NUMBER_SIZE];
    hwt_format_mean(text, tally->sum, tally->divisor);
    if (m->kind == HWT_BENCHMARK)
        hwt_json_double(json, key, hwt_typical_value(m, tally).value);
    else
        hwt_json_literal(json, key, text);
}

static double mean_seconds(const hwt_measurement *m, const char *event)
{
    const hwt_tally *tally = hwt_find_tally(m, event);
    return is_trackable(m, tally) ? hwt_tally_value(tally) / 1e9 / hwt_work_of(m, NULL) : NAN;
}

static void write_hyperfine_result(hwt_json *json, const hwt_measurement *m, const hwt_tally *wall,
                                   const char *name)
{
    const double scale = 1e9 * hwt_work_of(m, NULL);
    uint64_t only = hwt_tally_get(wall).count;
    const uint64_t *runs = wall->runs ? wall->runs : &only;
    size_t count = wall->runs ? wall->run_count : 1;
    run_summary summary = summarise_runs(runs, count);
    hwt_json_open(json, NULL, '{');
    hwt_json_string(json, "command", name);
    hwt_json_double(json, "mean", summary.mean / scale);
    hwt_json_double(json, "stddev", summary.count > 1 ? summary.deviation / scale : NAN);
    hwt_json_double(json, "median", hwt_typical_value(m, wall).value / 1e9);
    hwt_json_double(json, "user", mean_seconds(m, "user-time"));
    hwt_json_double(json, "system", mean_seconds(m, "system-time"));
    hwt_json_double(json, "min", (double)summary.minimum / scale);
    hwt_json_double(json, "max", (double)summary.maximum / scale);
    hwt_json_open_one_line(json, "times", '[');
    for (size_t run = 0; run < count; run++)
        hwt_json_double(json, NULL, runs[run] == HWT_NO_COUNT ? NAN : (double)runs[run] / scale);
    hwt_json_close(json, ']');
    hwt_json_open_one_line(json, "exit_codes", '[');
    for (size_t run = 0; run < count; run++)
        hwt_json_u64(json, NULL,
                     m->exit_codes && run < m->run_count ? (uint64_t)m->exit_codes[run] : 0);
    hwt_json_close(json, ']');
    if (m->parameters.count) {
        hwt_json_open_one_line(json, "parameters", '{');
        for (size_t i = 0; i + 1 < m->parameters.count; i += 2)
            hwt_json_string(json, m->parameters.items[i], m->parameters.items[i + 1]);
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, '}');
}

void write_hyperfine(const export_job *job)
{
    hwt_json json = {.out = job->out};
    hwt_json_open(&json, NULL, '{');
    hwt_json_open(&json, "results", '[');
    for (size_t i = 0; i < job->results->measurements.count; i++) {
        const hwt_measurement *m = &job->results->measurements.items[i];
        const hwt_tally *wall = hwt_find_tally(m, "wall-time");
        if (is_trackable(m, wall))
            write_hyperfine_result(&json, m, wall, hwt_full_name(job->scratch, m));
    }
    hwt_json_close(&json, ']');
    hwt_json_close(&json, '}');
}

/* A run that failed would enter the history as a fast one. */
static bool belongs_in_history(const hwt_measurement *m)
{
    bool has_value = false;
    for (size_t i = 0; i < m->event_count; i++)
        has_value |= is_trackable(m, &m->events[i]);
    return has_value && !hwt_why_incomparable(m);
}

/* The measurements that are inside no other, by a hash of their kind and name. */
static hwt_map index_outermost(const hwt_results *results, hwt_arena *scratch)
{
    hwt_map outermost = {0};
    for (size_t i = 0; i < results->measurements.count; i++) {
        const hwt_measurement *m = &results->measurements.items[i];
        if (m->path.count <= 1)
            scratch->failed |= !hwt_map_put(&outermost, hwt_hash_text(0, m->name) + m->kind, i);
    }
    return outermost;
}

/* A region may share its name with the command or the benchmark around it. NULL to leave it out. */
static const char *history_name(const hwt_map *outermost, const hwt_measurement *m,
                                hwt_arena *scratch)
{
    const char *name = belongs_in_history(m) ? hwt_full_name(scratch, m) : NULL;
    for (unsigned kind = 0; name && m->path.count <= 1 && kind < m->kind; kind++) {
        if (hwt_map_get(outermost, hwt_hash_text(0, name) + kind) == HWT_ABSENT)
            continue;
        size_t size = strlen(name) + 16;
        char *longer = hwt_arena_array(scratch, size, 1);
        if (longer)
            hwt_format(longer, size, "%s (%s)", name, hwt_kind_name(m->kind));
        return longer;
    }
    return name;
}

/* Cuts between characters, since JSON writes every broken character alike. */
static void cut_to_fit(char *name, size_t size)
{
    size_t length = 0;
    for (uint32_t c; name[length];) {
        size_t step = hwt_utf8_decode(name + length, &c);
        if (length + step + !step >= size)
            break;
        length += step + !step;
    }
    name[length] = '\0';
}

/* Names are keys, so one that was used before, perhaps only once both were cut, gets a number. */
static void make_unique(char *name, size_t size, hwt_map *used, hwt_arena *scratch)
{
    for (;;) {
        uint64_t key = hwt_hash_text(0, name);
        size_t uses = hwt_map_get(used, key);
        scratch->failed |= !hwt_map_put(used, key, uses == HWT_ABSENT ? 1 : uses + 1);
        if (uses == HWT_ABSENT || scratch->failed)
            return;
        char number[24];
        hwt_format(number, sizeof number, " #%zu", uses + 1);
        cut_to_fit(name, size - strlen(number));
        hwt_append(name, size, "%s", number);
    }
}

static void write_bencher_measure(hwt_json *json, const hwt_measurement *m, const hwt_tally *tally,
                                  hwt_map *used, hwt_arena *scratch)
{
    char name[HWT_MAX_EVENT_NAME + 32];
    name_measure(name, sizeof name, tally);
    if (strcmp(name, "wall-time") == 0)
        hwt_copy(name, sizeof name, "latency");
    cut_to_fit(name, LONGEST_MEASURE + 1);
    make_unique(name, LONGEST_MEASURE + 1, used, scratch);
    run_summary runs = summarise_runs(tally->runs, tally->run_count);
    hwt_estimate median = hwt_typical_value(m, tally);
    hwt_json_open_one_line(json, name, '{');
    write_value(json, "value", m, tally);
    if (m->kind == HWT_BENCHMARK && !isnan(median.low)) {
        hwt_json_double(json, "lower_value", median.low);
        hwt_json_double(json, "upper_value", median.high);
    } else if (m->kind != HWT_BENCHMARK && runs.count > 1) {
        hwt_json_u64(json, "lower_value", runs.minimum);
        hwt_json_u64(json, "upper_value", runs.maximum);
    }
    hwt_json_close(json, '}');
}

void write_bencher(const export_job *job)
{
    hwt_map benchmarks = {0};
    hwt_map outermost = index_outermost(job->results, job->scratch);
    hwt_json json = {.out = job->out};
    hwt_json_open(&json, NULL, '{');
    for (size_t i = 0; i < job->results->measurements.count; i++) {
        const hwt_measurement *m = &job->results->measurements.items[i];
        const char *full = history_name(&outermost, m, job->scratch);
        if (!full)
            continue;
        /* A name that is cut keeps its place in the file, so that two never become one. */
        char name[LONGEST_BENCHMARK + 1];
        if (!hwt_copy(name, sizeof name, full))
            hwt_format(name, sizeof name, "%.990s... #%zu", full, i + 1);
        make_unique(name, sizeof name, &benchmarks, job->scratch);
        hwt_map measures = {0};
        hwt_json_open(&json, name, '{');
        for (size_t e = 0; e < m->event_count; e++)
            if (is_trackable(m, &m->events[e]))
                write_bencher_measure(&json, m, &m->events[e], &measures, job->scratch);
        hwt_json_close(&json, '}');
        hwt_map_free(&measures);
    }
    hwt_map_free(&benchmarks);
    hwt_json_close(&json, '}');
    hwt_map_free(&outermost);
}

static void write_github_entry(hwt_json *json, const hwt_measurement *m, const hwt_tally *tally,
                               const char *full_name, hwt_arena *scratch)
{
    char measure[HWT_MAX_EVENT_NAME + 32], unit[32], range[2 * HWT_NUMBER_SIZE];
    const char *work;
    size_t size = strlen(full_name) + sizeof measure + 2;
    char *name = hwt_arena_array(scratch, size, 1);
    if (!name)
        return;
    double divisor = hwt_work_of(m, &work);
    run_summary runs = summarise_runs(tally->runs, tally->run_count);
    name_measure(measure, sizeof measure, tally);
    hwt_format(name, size, "%s %s", full_name, measure);
    hwt_format(unit, sizeof unit, m->kind == HWT_BENCHMARK ? "%s/%s" : "%s",
               hwt_unit_name(tally->unit), work);
    hwt_format(range, sizeof range, "\u00b1 %s",
               hwt_quantity_of(runs.deviation / divisor, HWT_UNIT_COUNT).number);
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_string(json, "name", name);
    hwt_json_string(json, "unit", unit);
    write_value(json, "value", m, tally);
    hwt_json_optional(json, "range", runs.count > 1 ? range : NULL);
    hwt_json_optional(json, "extra", tally->reason);
    hwt_json_close(json, '}');
}

/* The whole file is "smaller is better", so it has events and no metrics. */
void write_github_benchmark(const export_job *job)
{
    hwt_map outermost = index_outermost(job->results, job->scratch);
    hwt_json json = {.out = job->out};
    hwt_json_open(&json, NULL, '[');
    for (size_t i = 0; i < job->results->measurements.count; i++) {
        const hwt_measurement *m = &job->results->measurements.items[i];
        const char *name = history_name(&outermost, m, job->scratch);
        for (size_t e = 0; name && e < m->event_count; e++)
            if (is_trackable(m, &m->events[e]))
                write_github_entry(&json, m, &m->events[e], name, job->scratch);
    }
    hwt_json_close(&json, ']');
    hwt_map_free(&outermost);
}
