#include "results/write.h"

#include "base/json.h"

const char *hwt_modes_name(uint32_t modes)
{
    static const char *const names[] = {NULL, "user", "kernel", "user+kernel"};
    return names[modes & HWT_BOTH_MODES];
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

static void write_tally(hwt_json *json, const hwt_tally *tally)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_string(json, "name", tally->name);
    hwt_json_optional(json, "native", tally->native);
    hwt_json_string(json, "unit", tally->unit);
    hwt_json_string(json, "status", hwtally_status_name(tally->status));
    write_mean(json, "value", tally->sum, tally->divisor);
    if (tally->divisor) {
        hwt_json_optional(json, "modes", hwt_modes_name(tally->modes));
        if (tally->coverage < 1)
            hwt_json_double(json, "coverage", tally->coverage);
        if (tally->has_core_split)
            write_mean(json, "efficiency_value", tally->efficiency_sum, tally->divisor);
    }
    if (tally->pass)
        hwt_json_u64(json, "pass", tally->pass);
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

static void write_metric(hwt_json *json, const hwtally_metric *metric)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_string(json, "name", metric->name);
    hwt_json_double(json, "value", metric->value);
    hwt_json_string(json, "status", hwtally_status_name(metric->status));
    hwt_json_optional(json, "unit", *metric->unit ? metric->unit : NULL);
    hwt_json_optional(json, "formula", metric->formula);
    hwt_json_optional(json, "description", metric->description);
    hwt_json_optional(json, "caveat", metric->caveat);
    hwt_json_optional(json, "reason", metric->reason);
    hwt_json_optional(json, "remedy", metric->remedy);
    hwt_json_close(json, '}');
}

static void write_values(hwt_json *json, const hwt_measurement *measurement)
{
    hwt_json_open(json, "events", '[');
    for (size_t i = 0; i < measurement->event_count; i++)
        write_tally(json, &measurement->events[i]);
    hwt_json_close(json, ']');
    hwt_json_open(json, "metrics", '[');
    for (size_t i = 0; i < measurement->metric_count; i++)
        write_metric(json, &measurement->metrics[i]);
    hwt_json_close(json, ']');
}

static void write_parts(hwt_json *json, const char *key, const hwt_measurements *parts)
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
        write_values(json, part);
        write_parts(json, "threads", &part->threads);
        write_parts(json, "cpus", &part->cpus);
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
    if (measurement->pass_count > 1)
        hwt_json_u64(json, "passes", measurement->pass_count);
    if (measurement->timed_out)
        hwt_json_bool(json, "timed_out", true);
    if (measurement->interrupted)
        hwt_json_bool(json, "interrupted", true);
}

static void write_measurement(hwt_json *json, const hwt_measurement *measurement)
{
    hwt_json_open(json, NULL, '{');
    hwt_json_string(json, "name", measurement->name);
    hwt_json_string(json, "kind", hwt_kind_name(measurement->kind));
    write_command_facts(json, measurement);
    write_values(json, measurement);
    write_strings(json, "warnings", &measurement->warnings);
    write_parts(json, "threads", &measurement->threads);
    write_parts(json, "cpus", &measurement->cpus);
    write_parts(json, "intervals", &measurement->intervals);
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
    hwt_json_u64(json, "cpu_count", machine->cpu_count);
    hwt_json_bool(json, "virtual", machine->is_virtual);
    hwt_json_close(json, '}');
}

void hwt_results_write(const hwt_results *results, FILE *out)
{
    hwt_json json = {.out = out};
    hwt_json_open(&json, NULL, '{');
    hwt_json_string(&json, "format", "hwtally");
    hwt_json_u64(&json, "version", HWT_FORMAT_VERSION);
    hwt_json_string(&json, "written_by", "hwtally " HWTALLY_VERSION);
    write_machine(&json, &results->machine);
    hwt_json_open(&json, "measurements", '[');
    for (size_t i = 0; i < results->measurements.count; i++)
        write_measurement(&json, &results->measurements.items[i]);
    hwt_json_close(&json, ']');
    hwt_json_close(&json, '}');
}
