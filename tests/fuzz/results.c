/*
 * Results files: one, or two with a form feed between them. What is accepted goes through `report`,
 * a merge, `diff` and every export.
 */
#include "base/file.h"
#include "commands/commands.h"
#include "formats/results_file.h"
#include "support/fuzz.h"
#include "support/outputs.h"

#include <math.h>

static memory_file inputs[2], output;

static bool parse(const char *text, size_t size, hwt_results *results)
{
    hwtally_error err = {0};
    return succeeded(results_parse(text, size, "input", results, &err), &err);
}

/* All that hwtally writes it can read, except for a number past the stated limit. */
static bool read_back(const char *text, hwt_results *results)
{
    int code = results_parse(text, strlen(text), "output", results, NULL);
    CHECK(code == HWTALLY_OK || code == HWTALLY_ERR_LIMIT);
    return code == HWTALLY_OK;
}

static bool is_near(double a, double b)
{
    return isnan(a) ? isnan(b) : fabs(a - b) <= 1e-6 + a * 1e-12;
}

static void check_round_trip(const hwt_results *results)
{
    char *text = results_as_json(results);
    hwt_results again;
    bool is_read = read_back(text, &again);
    CHECK(!is_read || again.measurements.count == results->measurements.count);
    CHECK(!is_read || again.comparison_count == results->comparison_count);
    for (size_t i = 0; is_read && i < results->measurements.count; i++) {
        const hwt_measurement *a = &results->measurements.items[i],
                              *b = &again.measurements.items[i];
        CHECK(is_same_text(a->name, b->name) && a->kind == b->kind);
        CHECK(a->event_count == b->event_count && a->metric_count == b->metric_count);
        for (size_t e = 0; e < a->event_count; e++) {
            CHECK(a->events[e].status == b->events[e].status);
            CHECK(is_near(hwt_tally_value(&a->events[e]), hwt_tally_value(&b->events[e])));
        }
    }
    hwt_arena_free(&again.arena);
    free(text);
}

/* Runs a command as main would, and returns whether it saved results that could be read. */
static bool run(const command *cmd, settings given, hwt_results *saved)
{
    char *text;
    size_t size;
    FILE *real_out = stdout, *real_err = stderr;
    given.exports.json_path = saved ? memory_file_fill(&output, "", 0) : NULL;
    stdout = stderr = open_memstream(&text, &size);
    int status = cmd->run(&given);
    fclose(stdout);
    stdout = real_out;
    stderr = real_err;
    CHECK(size > 0 && strlen(text) == size && is_printable(text, "\n"));
    CHECK(status <= 2 || (status == EXIT_OWN_FAILURE && !strstr(text, "out of memory\n")));
    free(text);
    hwt_arena_free(&given.line.arena);
    if (!saved || status == EXIT_OWN_FAILURE)
        return false;
    hwt_bytes json;
    CHECK(hwt_read_file(output.path, SIZE_MAX / 2, &json) == 0);
    bool is_read = read_back(json.data, saved);
    free(json.data);
    return is_read;
}

static double event_total(const hwt_results *results, const char *event, bool *is_exact)
{
    double sum = 0;
    for (size_t i = 0; i < results->measurements.count; i++) {
        const hwt_measurement *m = &results->measurements.items[i];
        size_t count = 0;
        for (const hwt_tally *tally = m->events; tally < m->events + m->event_count; tally++) {
            if (tally !=
                hwt_find_tally(&(hwt_measurement){.events = (hwt_tally *)tally, .event_count = 1},
                               event))
                continue;
            sum += hwt_tally_value(tally);
            *is_exact &= tally->status == HWTALLY_EXACT && count++ == 0;
        }
    }
    return sum;
}

/* Each part is rounded to a whole count before it is added. */
static void check_merge(const hwt_results *a, const hwt_results *b, const settings *given)
{
    hwt_results merged = {0};
    if (run(&report_command, *given, &merged)) {
        bool is_exact = true;
        double expected =
            event_total(a, "instructions", &is_exact) + event_total(b, "instructions", &is_exact);
        double gap = fabs(event_total(&merged, "instructions", &is_exact) - expected);
        CHECK(!is_exact ||
              gap <= (double)(a->measurements.count + b->measurements.count) + expected * 1e-12);
        check_exports(&merged);
    }
    hwt_arena_free(&merged.arena);
}

static void check_diff(settings given, bool has_limit)
{
    hwt_results diff = {0};
    const char *text = "instructions>1%";
    given.force = true;
    given.gate.limits = (hwt_strings){&text, has_limit};
    if (run(&diff_command, given, &diff)) {
        for (size_t i = 0; i < diff.comparison_count; i++) {
            const hwt_comparison *c = &diff.comparisons[i];
            CHECK(c->verdict != HWT_BETTER || c->change.value < 0);
            CHECK(c->verdict != HWT_WORSE || c->change.value > 0);
            CHECK(!(c->change.low > c->change.high));
        }
        check_exports(&diff);
    }
    hwt_arena_free(&diff.arena);
}

/* Never with --lines, which would open the source files that the input names. */
static void check_commands(const hwt_results *a, const hwt_results *b, size_t variety)
{
    char *paths[] = {inputs[0].path, inputs[1].path, NULL};
    bool is_profile = a->measurements.count > 0 && a->measurements.items->profile;
    const char *callers = is_profile && variety % 2 ? "main" : NULL;
    run(&report_command,
        (settings){.line = {.operands = paths, .operand_count = 1}, .profile.callers = callers},
        NULL);
    settings both = {.line = {.operands = paths, .operand_count = 2}};
    check_merge(a, b, &both);
    check_diff(both, variety % 4 == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *first = (const char *)data, *feed = memchr(first, '\f', size);
    const char *second = feed ? feed + 1 : first;
    size_t first_size = feed ? (size_t)(feed - first) : size;
    size_t second_size = size - (size_t)(second - first);
    hwt_results a, b = {0};
    if (parse(first, first_size, &a) && (!feed || parse(second, second_size, &b))) {
        memory_file_fill(&inputs[0], first, first_size);
        memory_file_fill(&inputs[1], second, second_size);
        check_round_trip(&a);
        check_exports(&a);
        check_commands(&a, feed ? &b : &a, size);
    }
    hwt_arena_free(&a.arena);
    hwt_arena_free(&b.arena);
    return 0;
}
