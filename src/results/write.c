#include "results/write.h"

#include "base/json.h"
#include "results/compare.h"
#include "results/cores.h"
#include "results/output.h"

#include <math.h>

const char *hwt_modes_name(uint32_t modes)
{
    static const char *const names[] = {NULL, "user", "kernel", "user+kernel"};
    return names[modes & HWT_BOTH_MODES];
}

static void write_unless_zero(hwt_json *json, const char *key, uint64_t value)
{
    if (value)
        hwt_json_u64(json, key, value);
}

static void write_if_set(hwt_json *json, const char *key, bool is_set)
{
    if (is_set)
        hwt_json_bool(json, key, true);
}

static void write_mean(hwt_json *json, const char *key, hwt_u128 sum, uint64_t divisor)
{
    char text[HWT_NUMBER_SIZE] = "null";
    if (divisor)
        hwt_format_mean(text, sum, divisor);
    hwt_json_literal(json, key, text);
}

static void write_strings(hwt_json *json, const char *key, const hwt_strings *strings)
{
    if (strings->count == 0)
        return;
    hwt_json_open_one_line(json, key, '[');
    for (size_t i = 0; i < strings->count; i++)
        hwt_json_string(json, NULL, strings->items[i]);
    hwt_json_close(json, ']');
}

static void write_median(hwt_json *json, const hwt_measurement *benchmark, const hwt_tally *tally)
{
    const char *unit;
    hwt_work_of(benchmark, &unit);
    hwt_estimate median = hwt_typical_value(benchmark, tally);
    hwt_json_open(json, "median", '{');
    hwt_json_string(json, "per", unit);
    hwt_json_double(json, "value", median.value);
    hwt_json_double(json, "low", median.low);
    hwt_json_double(json, "high", median.high);
    hwt_json_close(json, '}');
}

static void write_cores(hwt_json *json, const hwt_tally *tally)
{
    const hwt_core_sums *cores = hwt_tally_cores(tally);
    if (!cores)
        return;
    hwt_json_open(json, "cores", '[');
    for (size_t i = 0; i < cores->count; i++) {
        hwt_json_open(json, NULL, '{');
        hwt_json_string(json, "name", cores->kinds[i].name);
        write_mean(json, "value", cores->kinds[i].sum, tally->divisor);
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
}

/* owner may be a row, such as a thread; kind is then that of the measurement that has the row. */
static void write_tally(hwt_json *json, const hwt_measurement *owner, hwt_kind kind,
                        const hwt_tally *tally)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_string(json, "name", tally->name);
    /* A region's only thread may share the region's tallies, with their native names. */
    if (kind != HWT_REGION || owner->path.count)
        hwt_json_optional(json, "native", tally->native);
    hwt_json_string(json, "unit", hwt_unit_name(tally->unit));
    hwt_json_string(json, "status", hwtally_status_name(tally->status));
    write_mean(json, "value", tally->sum, tally->divisor);
    if (tally->divisor) {
        hwt_json_optional(json, "modes", hwt_modes_name(tally->modes));
        if (tally->coverage < 1)
            hwt_json_double(json, "coverage", tally->coverage);
        if (tally->has_core_split)
            write_mean(json, "efficiency_value", tally->efficiency_sum, tally->divisor);
        write_cores(json, tally);
        if (kind == HWT_REGION)
            write_mean(json, "self", tally->self_sum, tally->divisor);
        if (owner->path.count)
            hwt_json_u64(json, "empty_cost", tally->empty_cost);
        if (owner->kind == HWT_BENCHMARK && owner->sources.count == 0)
            write_median(json, owner, tally);
    }
    write_unless_zero(json, "pass", tally->pass);
    write_if_set(json, "total_only", tally->is_total_only);
    hwt_json_optional(json, "reason", tally->reason);
    hwt_json_optional(json, "remedy", tally->remedy);
    if (tally->divisor && tally->runs) {
        hwt_json_open(json, "runs", '[');
        for (size_t run = 0; run < tally->run_count; run++)
            write_mean(json, NULL, tally->runs[run], tally->runs[run] != HWT_NO_COUNT);
        hwt_json_close(json, ']');
    }
    hwt_json_close(json, '}');
}

static void write_metric(hwt_json *json, const hwtally_metric *metric, bool was_asked_for)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_string(json, "name", metric->name);
    hwt_json_double(json, "value", metric->value);
    hwt_json_string(json, "status", hwtally_status_name(metric->status));
    hwt_json_optional(json, "unit", *metric->unit ? metric->unit : NULL);
    write_if_set(json, "requested", was_asked_for);
    hwt_json_optional(json, "formula", metric->formula);
    hwt_json_optional(json, "description", metric->description);
    hwt_json_optional(json, "caveat", metric->caveat);
    hwt_json_optional(json, "reason", metric->reason);
    hwt_json_optional(json, "remedy", metric->remedy);
    hwt_json_close(json, '}');
}

static void write_values(hwt_json *json, const hwt_measurement *measurement, hwt_kind kind)
{
    hwt_json_open(json, "events", '[');
    for (size_t i = 0; i < measurement->event_count; i++)
        write_tally(json, measurement, kind, &measurement->events[i]);
    hwt_json_close(json, ']');
    hwt_json_open(json, "metrics", '[');
    for (size_t i = 0; i < measurement->metric_count; i++)
        write_metric(json, &measurement->metrics[i], i < measurement->asked_metric_count);
    hwt_json_close(json, ']');
}

static void write_work(hwt_json *json, const hwt_measurement *measurement, hwt_kind kind)
{
    if (kind == HWT_REGION || kind == HWT_BENCHMARK)
        hwt_json_u64(json, "calls", measurement->calls);
    write_unless_zero(json, "items", measurement->items);
    write_unless_zero(json, "bytes", measurement->bytes);
    write_if_set(json, "left_open", measurement->was_left_open);
}

static void write_parts(hwt_json *json, const char *key, const hwt_measurements *parts,
                        hwt_kind kind)
{
    if (parts->count == 0)
        return;
    hwt_json_open(json, key, '[');
    for (size_t i = 0; i < parts->count; i++) {
        const hwt_measurement *part = &parts->items[i];
        hwt_json_open(json, NULL, '{');
        if (part->end_ns)
            hwt_json_u64(json, "end_ns", part->end_ns);
        else
            hwt_json_u64(json, "id", part->id);
        hwt_json_optional(json, "name", part->name);
        write_unless_zero(json, "pid", part->pid);
        write_unless_zero(json, "start_ns", part->start_ns);
        write_work(json, part, kind);
        write_values(json, part, kind);
        write_parts(json, "threads", &part->threads, kind);
        write_parts(json, "cpus", &part->cpus, kind);
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
}

static void write_command_facts(hwt_json *json, const hwt_measurement *measurement)
{
    write_strings(json, "command", &measurement->command);
    if (measurement->exit_codes) {
        hwt_json_open_one_line(json, "exit_codes", '[');
        for (size_t run = 0; run < measurement->run_count; run++)
            hwt_json_u64(json, NULL, (uint64_t)measurement->exit_codes[run]);
        hwt_json_close(json, ']');
    }
    write_unless_zero(json, "ok_status", (uint64_t)measurement->ok_status);
    if (measurement->pass_count > 1)
        hwt_json_u64(json, "passes", measurement->pass_count);
    write_unless_zero(json, "elapsed_ns", measurement->elapsed_ns);
    if (measurement->stop_share > 0)
        hwt_json_double(json, "stop_share", measurement->stop_share);
    write_if_set(json, "timed_out", measurement->timed_out);
    write_if_set(json, "failed", measurement->has_failed);
    write_if_set(json, "interrupted", measurement->interrupted);
    const hwt_strings *parameters = &measurement->parameters;
    if (parameters->count == 0)
        return;
    hwt_json_open_one_line(json, "parameters", '{');
    for (size_t i = 0; i + 1 < parameters->count; i += 2)
        hwt_json_string(json, parameters->items[i], parameters->items[i + 1]);
    hwt_json_close(json, '}');
}

static void write_variation(hwt_json *json, uint32_t variation)
{
    static const char *const names[] = {HWT_VARIATION_NAMES};
    const char *found[HWT_LENGTH(names)];
    size_t count = 0;
    for (size_t bit = 0; bit < HWT_LENGTH(names); bit++)
        if (variation >> bit & 1)
            found[count++] = names[bit];
    write_strings(json, "variation", &(hwt_strings){found, count});
}

static void write_measurement(hwt_json *json, const hwt_measurement *measurement,
                              const hwt_extra_members *extra)
{
    hwt_kind kind = measurement->kind;
    hwt_json_open(json, NULL, '{');
    hwt_json_string(json, "name", measurement->name);
    hwt_json_string(json, "kind", hwt_kind_name(kind));
    write_if_set(json, "old", measurement->is_old);
    write_strings(json, "path", &measurement->path);
    write_unless_zero(json, "id", measurement->id);
    write_command_facts(json, measurement);
    write_work(json, measurement, kind);
    write_unless_zero(json, "thread_count", measurement->thread_count);
    write_if_set(json, "too_short", measurement->is_too_short);
    write_if_set(json, "removed", measurement->is_removed);
    write_variation(json, measurement->variation);
    write_values(json, measurement, kind);
    write_strings(json, "warnings", &measurement->warnings);
    write_parts(json, "threads", &measurement->threads, kind);
    write_parts(json, "cpus", &measurement->cpus, kind);
    write_parts(json, "intervals", &measurement->intervals, kind);
    write_parts(json, "sources", &measurement->sources, kind);
    if (extra && measurement->run_profiles.count) {
        hwt_json_open(json, "run_profiles", '[');
        for (size_t i = 0; i < measurement->run_profiles.count; i++)
            write_measurement(json, &measurement->run_profiles.items[i], extra);
        hwt_json_close(json, ']');
    }
    if (extra)
        extra->of_measurement(json, measurement, extra->scratch);
    hwt_json_close(json, '}');
}

static void write_comparison(hwt_json *json, const hwt_comparison *c,
                             const hwt_extra_members *extra)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_string(json, "baseline", c->baseline);
    hwt_json_string(json, "candidate", c->candidate);
    hwt_json_string(json, "event", c->event);
    hwt_json_double(json, "change", c->change.value);
    hwt_json_double(json, "low", c->change.low);
    hwt_json_double(json, "high", c->change.high);
    write_if_set(json, "from_zero", isinf(c->change.value));
    hwt_json_string(json, "verdict", hwt_verdict_name(c->verdict));
    hwt_json_string(json, "status", hwtally_status_name(c->status));
    hwt_json_string(json, "unit", hwt_unit_name(c->unit));
    hwt_json_double(json, "baseline_value", c->baseline_value);
    hwt_json_double(json, "candidate_value", c->candidate_value);
    write_unless_zero(json, "pairs", c->pairs);
    hwt_json_optional(json, "reason", c->reason);
    if (extra)
        extra->of_comparison(json, c);
    hwt_json_close(json, '}');
}

static void write_machine(hwt_json *json, const hwt_machine *machine)
{
    hwt_json_open(json, "machine", '{');
    hwt_json_string(json, "cpu", machine->cpu);
    hwt_json_string(json, "os", machine->os);
    hwt_json_optional(json, "cpu_id", machine->cpu_id);
    hwt_json_optional(json, "architecture", machine->architecture);
    hwt_json_optional(json, "host", machine->host);
    hwt_json_optional(json, "simulator", machine->simulator);
    if (machine->has_rank)
        hwt_json_u64(json, "rank", machine->rank);
    hwt_json_u64(json, "cpu_count", machine->cpu_count);
    hwt_json_bool(json, "virtual", machine->is_virtual);
    hwt_json_close(json, '}');
}

static void write_commits(hwt_json *json, const hwt_commits *git)
{
    hwt_json_open(json, "git", '{');
    hwt_json_string(json, "revision", git->revision);
    hwt_json_string(json, "commit", git->commit);
    if (git->head)
        hwt_json_string(json, "head", git->head);
    hwt_json_bool(json, "uncommitted_changes", git->has_changes);
    hwt_json_close(json, '}');
}

void hwt_results_write(const hwt_results *results, FILE *out, const hwt_extra_members *extra)
{
    hwt_json json = {.out = out};
    hwt_json_open(&json, NULL, '{');
    hwt_json_string(&json, "format", "hwtally");
    hwt_json_u64(&json, "version", HWT_FORMAT_VERSION);
    hwt_json_string(&json, "written_by", "hwtally " HWTALLY_VERSION);
    hwt_json_optional(&json, "created", results->created);
    write_machine(&json, &results->machine);
    if (results->git.commit)
        write_commits(&json, &results->git);
    hwt_json_open(&json, "measurements", '[');
    for (size_t i = 0; i < results->measurements.count; i++)
        write_measurement(&json, &results->measurements.items[i], extra);
    hwt_json_close(&json, ']');
    if (results->comparison_count) {
        hwt_json_open(&json, "comparisons", '[');
        for (size_t i = 0; i < results->comparison_count; i++)
            write_comparison(&json, &results->comparisons[i], extra);
        hwt_json_close(&json, ']');
    }
    if (results->is_lockstep)
        hwt_json_bool(&json, "lockstep", true);
    if (results->was_pinned)
        hwt_json_bool(&json, "pinned", true);
    if (results->has_seed)
        hwt_json_u64(&json, "seed", results->seed);
    if (results->has_threshold)
        hwt_json_double(&json, "threshold", results->threshold);
    write_if_set(&json, "lost_regions", results->has_lost_regions);
    write_strings(&json, "added", &results->added);
    write_strings(&json, "gone", &results->gone);
    write_strings(&json, "warnings", &results->warnings);
    write_strings(&json, "gate_warnings", &results->gate_warnings);
    /* Warnings without this key are taken for those of release 1.0. */
    if (results->warnings.count && !results->gate_warnings.count)
        hwt_json_literal(&json, "gate_warnings", "[]");
    hwt_json_close(&json, '}');
}

int hwt_results_save_in_mode(const hwt_results *results, const char *path, hwt_output_mode mode,
                             hwtally_error *err)
{
    hwt_output output;
    int code =
        results->arena.failed ? hwt_fail_no_memory(err) : hwt_output_open(&output, path, mode, err);
    if (code)
        return code;
    hwt_results_write(results, output.stream, NULL);
    return hwt_output_close(&output, err);
}

int hwt_results_save(const hwt_results *results, const char *path, hwtally_error *err)
{
    return hwt_results_save_in_mode(results, path, HWT_REPLACE_WHEN_WHOLE, err);
}
