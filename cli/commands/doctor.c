/* hwtally doctor: what works here, why the rest does not, and how to fix it. */
#include "commands/commands.h"
#include "commands/doctor/findings.h"
#include "formats/exports.h"
#include "measure/availability.h"
#include "support/files.h"
#include "text/terminal.h"

#include <string.h>

enum { EXIT_SELFTEST_FAILED = 1 };

typedef struct diagnosis {
    hwtally_cpu cpu;
    findings checks, raw_settings, selftest;
    availability availability;
} diagnosis;

static const struct {
    const char *json, *text;
    hwt_style style;
} verdicts[] = {
    [VERDICT_FACT] = {"fact", "", HWT_PLAIN},
    [VERDICT_OK] = {"ok", "ok", HWT_GREEN},
    [VERDICT_PROBLEM] = {"problem", "problem", HWT_YELLOW},
    [VERDICT_PASS] = {"pass", "pass", HWT_GREEN},
    [VERDICT_FAIL] = {"fail", "FAIL", HWT_RED},
    [VERDICT_NOT_AVAILABLE] = {"not available", "not available", HWT_DIM},
};

static void describe_machine(diagnosis *e)
{
    const hwtally_cpu *cpu = &e->cpu;
    char cores[640];
    hwt_format(cores, sizeof cores, "%u", cpu->cpu_count);
    for (uint32_t i = 0; i < cpu->core_type_count; i++)
        hwt_append(cores, sizeof cores, "%s%u %s%s", i ? ", " : ": ", cpu->core_types[i].cpu_count,
                   cpu->core_types[i].name,
                   cpu->core_types[i].is_efficiency &&
                           !hwt_equal_fold(cpu->core_types[i].name, "efficiency")
                       ? " (efficiency)"
                       : "");
    add_finding(&e->checks, VERDICT_FACT, "hwtally", NULL, "%s", hwtally_version());
    add_finding(&e->checks, VERDICT_FACT, "system", NULL, "%s on %s, %s", cpu->os,
                cpu->architecture,
                cpu->is_virtual ? "in a virtual machine" : "with no sign of a virtual machine");
    add_finding(&e->checks, VERDICT_FACT, "CPU", NULL, "%s (%s)", cpu->name, cpu->id);
    add_finding(&e->checks, VERDICT_FACT, "cores", NULL, "%s", cores);
}

static void print_findings(const hwt_terminal *term, const char *title, const findings *list)
{
    int topic_width = 0, verdict_width = 0;
    for (const finding *f = list->items; f && f < list->items + list->count; f++) {
        int topic = (int)strlen(f->topic), verdict_text = (int)strlen(verdicts[f->verdict].text);
        topic_width = topic > topic_width ? topic : topic_width;
        verdict_width = verdict_text > verdict_width ? verdict_text : verdict_width;
    }
    hwt_put(term, HWT_BOLD, title);
    putc('\n', term->out);
    for (const finding *f = list->items; f && f < list->items + list->count; f++) {
        char label[96];
        bool is_repeat = f > list->items && f->fix && strcmp(f->text, f[-1].text) == 0;
        hwt_format(label, sizeof label, "  %-*s  %-*s  ", topic_width, f->topic, verdict_width,
                   verdicts[f->verdict].text);
        hwt_paragraph(term, verdicts[f->verdict].style, label, "%s",
                      is_repeat ? "as above" : f->text);
        hwt_format(label, sizeof label, "%*s", topic_width + verdict_width + 11, "fix: ");
        if (f->fix && !is_repeat)
            hwt_paragraph(term, HWT_DIM, label, "%s", f->fix);
    }
}

static size_t count_verdicts(const findings *list, verdict v)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += list->items[i].verdict == v;
    return count;
}

static void print_diagnosis(const diagnosis *e)
{
    hwt_terminal term = hwt_terminal_on(stdout);
    print_findings(&term, "This machine", &e->checks);
    putchar('\n');
    if (e->selftest.count == 0) {
        puts("`hwtally doctor --selftest` checks the counts against loops of known length.");
        return;
    }
    print_findings(&term, "Self-test", &e->selftest);
    printf("\n%zu passed, %zu failed, %zu not available.\n",
           count_verdicts(&e->selftest, VERDICT_PASS), count_verdicts(&e->selftest, VERDICT_FAIL),
           count_verdicts(&e->selftest, VERDICT_NOT_AVAILABLE));
}

static void write_findings(hwt_json *json, const char *key, const findings *list)
{
    hwt_json_open(json, key, '[');
    for (size_t i = 0; i < list->count; i++) {
        const finding *f = &list->items[i];
        hwt_json_open_one_line(json, NULL, '{');
        hwt_json_string(json, "name", f->topic);
        hwt_json_string(json, "result", verdicts[f->verdict].json);
        hwt_json_string(json, "detail", f->text);
        hwt_json_optional(json, "remedy", f->fix);
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
}

static void write_cpu(hwt_json *json, const hwtally_cpu *cpu)
{
    hwt_json_open(json, "machine", '{');
    hwt_json_string(json, "cpu", cpu->name);
    hwt_json_string(json, "os", cpu->os);
    hwt_json_string(json, "cpu_id", cpu->id);
    hwt_json_string(json, "architecture", cpu->architecture);
    hwt_json_u64(json, "cpu_count", cpu->cpu_count);
    hwt_json_bool(json, "virtual", cpu->is_virtual);
    hwt_json_bool(json, "translated", cpu->is_translated);
    hwt_json_open(json, "core_types", '[');
    for (uint32_t i = 0; i < cpu->core_type_count; i++) {
        hwt_json_open_one_line(json, NULL, '{');
        hwt_json_string(json, "name", cpu->core_types[i].name);
        hwt_json_u64(json, "cpu_count", cpu->core_types[i].cpu_count);
        hwt_json_bool(json, "efficiency", cpu->core_types[i].is_efficiency);
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
    hwt_json_close(json, '}');
}

static void write_diagnosis(const void *data, FILE *out)
{
    const diagnosis *e = data;
    hwt_json json = {.out = out};
    hwt_json_open(&json, NULL, '{');
    hwt_json_string(&json, "hwtally", hwtally_version());
    write_cpu(&json, &e->cpu);
    write_findings(&json, "checks", &e->checks);
    if (e->selftest.count)
        write_findings(&json, "selftest", &e->selftest);
    hwt_json_open(&json, "settings", '{');
    for (size_t i = 0; i < e->raw_settings.count; i++)
        hwt_json_string(&json, e->raw_settings.items[i].topic, e->raw_settings.items[i].text);
    hwt_json_close(&json, '}');
    hwt_json_open(&json, "portable", '[');
    for (size_t i = 0; i < HWT_LENGTH(e->availability.portables); i++)
        write_portable_entry(&json, &e->availability.portables[i]);
    hwt_json_close(&json, ']');
    hwt_json_close(&json, '}');
}

static int examine(diagnosis *e, const settings *given, hwtally_error *err)
{
    if (given->line.operand_count > 0)
        return fail_usage(err, "`hwtally doctor --help` lists its options",
                          "doctor has no use for '%.100s'", given->line.operands[0]);
    const char *reset_summary = NULL;
    int code = exports_check(&given->exports, NULL, err);
    if (!code && given->reset)
        code = reset_system(&reset_summary, err);
    if (!code)
        code = hwtally_cpu_identify(&e->cpu, err);
    if (!code && given->exports.json_path)
        code = availability_open(&e->availability, NULL, err);
    if (code)
        return code;
    describe_machine(e);
    if (reset_summary)
        add_finding(&e->checks, VERDICT_OK, "reset", NULL, "%s", reset_summary);
    examine_system(&e->checks, &e->raw_settings, &e->cpu);
    if (given->selftest)
        run_selftest(&e->selftest);
    if (e->checks.arena.failed || e->raw_settings.arena.failed || e->selftest.arena.failed)
        return hwt_fail_no_memory(err);
    if (!is_standard_output(given->exports.json_path))
        print_diagnosis(e);
    return file_save(given->exports.json_path, write_diagnosis, e, err);
}

static int run_doctor(settings *given)
{
    diagnosis e = {.cpu = {.size = sizeof e.cpu}};
    hwtally_error err;
    int code = examine(&e, given, &err);
    bool has_failure = count_verdicts(&e.selftest, VERDICT_FAIL) > 0;
    hwt_arena_free(&e.checks.arena);
    hwt_arena_free(&e.raw_settings.arena);
    hwt_arena_free(&e.selftest.arena);
    availability_close(&e.availability);
    return code ? complain(&err) : has_failure ? EXIT_SELFTEST_FAILED : 0;
}

static const option_spec options[] = {
    FLAG_OPTION(0, "selftest", selftest, "check the counts against loops of known length"),
    FLAG_OPTION(0, "reset", reset, "on macOS, switch off counters that a killed run left on"),
    BARE_JSON_OPTION,
};

const command doctor_command = {
    .name = "doctor",
    .summary = "Say what works here, why the rest does not, and how to fix it",
    .usages = {"[options]"},
    .about = "Describes the CPU, the ways of counting, your privileges and who holds the counters, "
             "and gives the fix for each problem.",
    .exit_status =
        "0, even if there are problems. 1 if a self-test fails; 125 if hwtally fails, or "
        "--reset finds the counters in use.",
    .options = options,
    .option_count = HWT_LENGTH(options),
    .examples = {{"Are the counts on this machine right?", "sudo hwtally doctor --selftest"},
                 {"Everything that a bug report needs", "sudo hwtally doctor --selftest --json"},
                 {"Clean up after kill -9, on a Mac", "sudo hwtally doctor --reset"}},
    .run = run_doctor,
};
