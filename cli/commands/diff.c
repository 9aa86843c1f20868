/* hwtally diff: compare two saved results. */
#include "commands/commands.h"
#include "commands/run_profiles.h"
#include "formats/exports.h"
#include "formats/results_file.h"
#include "profile/causes.h"
#include "results/compare.h"
#include "results/merge.h"
#include "results/write.h"
#include "support/source.h"
#include "views/gate.h"
#include "views/profile.h"
#include "views/results.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

typedef struct diffing {
    const settings *given;
    gate gate;
    hwt_results old, new, result;
    bool are_of_two_simulators;
    size_t profile_pairs;
} diffing;

#define TWO_SIMULATORS_REASON                                                                     \
    "one file is from Callgrind and the other from hwtally's simulator, whose caches and branch " \
    "predictors differ; save the older file again"

/* Refuses unless forced, and then warns. */
HWT_PRINTF(3, 4) static int unlike(diffing *d, hwtally_error *err, const char *format, ...)
{
    char text[480];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!d->given->force)
        return fail_usage(err, "measure both the same way, or pass --force", "%s", text);
    hwt_add_warning_from(&d->result.arena, &d->result.warnings, "forced", text);
    return HWTALLY_OK;
}

static bool differ(const char *a, const char *b)
{
    return a && b && strcmp(a, b) != 0;
}

static bool is_simulated(const hwt_results *results)
{
    for (size_t i = 0; i < results->measurements.count; i++)
        for (size_t e = 0; e < results->measurements.items[i].event_count; e++)
            if (results->measurements.items[i].events[e].status == HWTALLY_SIMULATED)
                return true;
    return results->machine.simulator;
}

/* A description is the simulator's name, and then a hyphen, Valgrind's version and the caches. */
static bool differ_only_in_name(const char *a, const char *b)
{
    return differ(a, b) && strchr(a, '-') && hwt_same_text(strchr(a, '-'), strchr(b, '-'));
}

/* Simulated counts depend on the instruction set and the simulator, but not on the CPU. */
static int check_machines(diffing *d, hwtally_error *err)
{
    const hwt_machine *a = &d->old.machine, *b = &d->new.machine;
    bool old_is_simulated = is_simulated(&d->old);
    if (old_is_simulated != is_simulated(&d->new))
        return unlike(d, err, "the %s counts are simulated, and the %s ones are real",
                      old_is_simulated ? "old" : "new", old_is_simulated ? "new" : "old");
    if (d->old.is_lockstep != d->new.is_lockstep)
        return unlike(d, err,
                      "only the %s results are from --lockstep, where commands share caches",
                      d->old.is_lockstep ? "old" : "new");
    if (differ(a->architecture, b->architecture))
        return unlike(d, err, "the old results are from %.30s, and the new from %.30s",
                      a->architecture, b->architecture);
    d->are_of_two_simulators = differ_only_in_name(a->simulator, b->simulator);
    if (differ(a->simulator, b->simulator) && !d->are_of_two_simulators)
        return unlike(d, err, "the old counts are from %.180s, and the new from %.180s",
                      a->simulator, b->simulator);
    if (!old_is_simulated && differ(a->cpu, b->cpu))
        return unlike(d, err, "the old results are from another CPU: %.180s, not %.180s", a->cpu,
                      b->cpu);
    if (!old_is_simulated && differ(a->cpu_id, b->cpu_id))
        return unlike(d, err, "the old results are from another CPU: %.180s, not %.180s", a->cpu_id,
                      b->cpu_id);
    if (strncmp(a->os, b->os, strcspn(a->os, " ")) != 0)
        return unlike(d, err, "the old results are from %.180s, and the new from %.180s", a->os,
                      b->os);
    return HWTALLY_OK;
}

static int check_events(diffing *d, const hwt_measurement *old, const hwt_measurement *new,
                        hwtally_error *err)
{
    const char *old_work, *new_work;
    hwt_work_of(old, &old_work);
    hwt_work_of(new, &new_work);
    int code = HWTALLY_OK;
    if (old->kind == HWT_BENCHMARK && strcmp(old_work, new_work) != 0)
        code = unlike(d, err, "%.200s was counted per %s, and is now per %s", new->name, old_work,
                      new_work);
    for (size_t i = 0; i < old->event_count && !code; i++) {
        const hwt_tally *a = &old->events[i], *b = hwt_find_tally(new, a->name);
        if (!b || !a->divisor || !b->divisor)
            continue;
        if (a->modes && b->modes && a->modes != b->modes)
            code = unlike(d, err, "the old %.200s covers %s mode, and the new one %s mode", a->name,
                          hwt_modes_name(a->modes), hwt_modes_name(b->modes));
        else if (a->unit != b->unit || differ(a->native, b->native))
            code = unlike(d, err, "%.150s was counted by %.120s, and is now by %.120s", a->name,
                          a->native ? a->native : hwt_unit_name(a->unit),
                          b->native ? b->native : hwt_unit_name(b->unit));
    }
    return code;
}

static void keep(diffing *d, const hwt_measurement *m, bool is_old)
{
    hwt_measurement *copy = hwt_measurements_add(&d->result.arena, &d->result.measurements, NULL);
    if (copy) {
        *copy = *m;
        copy->is_old = is_old;
        copy->run_profiles.count = 0;
    }
}

/* A region's count includes its marks, which are other instructions under each simulator. */
static bool is_swayed_by_marks(const hwt_measurement *old, const hwt_measurement *new)
{
    const hwt_tally *a = hwt_find_tally(old, "instructions"),
                    *b = hwt_find_tally(new, "instructions");
    return a && b &&
           fabs((double)a->empty_cost - (double)b->empty_cost) * (double)new->calls >
               hwt_tally_value(b) / 1000;
}

static void compare_simulated_profiles(diffing *d, const hwt_measurement *old,
                                       const hwt_measurement *new, const hwt_compare_options *how)
{
    size_t index = d->result.comparison_count;
    hwt_compare(&d->result, old, new, how);
    hwt_comparison *c = index < d->result.comparison_count ? &d->result.comparisons[index] : NULL;
    if (c && gate_finds_change(&d->gate, c))
        c->explanation =
            find_causes((explained_side){old, NULL, 1, NULL}, (explained_side){new, NULL, 1, NULL},
                        read_source_line, false, &d->result.arena);
}

static int compare_pair(diffing *d, const hwt_measurement *old, const hwt_measurement *new,
                        hwtally_error *err)
{
    hwt_arena *arena = &d->result.arena;
    hwt_compare_options how = {
        hwt_full_name(arena, old), hwt_full_name(arena, new), false, d->gate.threshold,
        .why_only_instructions = d->are_of_two_simulators ? TWO_SIMULATORS_REASON : NULL};
    int code = arena->failed ? hwt_fail_no_memory(err) : check_events(d, old, new, err);
    if (code)
        return code;
    how.why_incomparable =
        hwt_why_incomparable(old) ? hwt_why_incomparable(old) : hwt_why_incomparable(new);
    if (!how.why_incomparable && d->are_of_two_simulators && is_swayed_by_marks(old, new))
        how.why_incomparable =
            "the region is so short that its marks matter, and Callgrind's differ "
            "from the simulator's; save the older file again";
    if (!old->profile) {
        size_t first = d->result.comparison_count;
        hwt_compare(&d->result, old, new, &how);
        explain_by_run_profiles(&d->result, first, old, new, &d->gate);
        hwt_compare_unmatched(&d->result, old, new, &how);
    } else {
        d->profile_pairs++;
        warn_of_unlike_profiles(old, new, &d->result);
        /* A sampled total is one estimate, which the table of changes gives with its error. */
        if (d->new.machine.simulator)
            compare_simulated_profiles(d, old, new, &how);
    }
    keep(d, old, true);
    keep(d, new, false);
    return HWTALLY_OK;
}

/* Unless event is NULL, only measurements of that event count. */
static const hwt_measurement *only_one_of(const hwt_results *results, hwt_kind kind,
                                          const char *event)
{
    const hwt_measurement *found = NULL;
    for (size_t i = 0; i < results->measurements.count; i++) {
        const hwt_measurement *m = &results->measurements.items[i];
        if (m->kind != kind || (event && !hwt_find_tally(m, event)))
            continue;
        if (found)
            return NULL;
        found = m;
    }
    return found;
}

/* The merger serves as an index of names. Each of its places holds the old measurement, if any. */
static int match_by_name(diffing *d, hwt_merger *names, hwt_map *old_by_place, hwtally_error *err)
{
    const hwt_measurements *olds = &d->old.measurements, *news = &d->new.measurements;
    hwt_arena *arena = &d->result.arena;
    bool *is_matched = hwt_arena_array(arena, olds->count, sizeof *is_matched);
    for (size_t i = olds->count; i-- > 0;)
        arena->failed |=
            !hwt_map_put(old_by_place, hwt_merger_place_like(names, &olds->items[i]), i);
    int code = HWTALLY_OK;
    for (size_t i = 0; i < news->count && !code && !arena->failed; i++) {
        const hwt_measurement *new = &news->items[i];
        size_t old = hwt_map_get(old_by_place, hwt_merger_place_like(names, new));
        const hwt_measurement *lone = NULL;
        const char *event = new->profile ? new->events->name : NULL;
        if (old == HWT_ABSENT &&
            (new->kind == HWT_PROFILE || (new->kind == HWT_COMMAND && d->given->force)) &&
            only_one_of(&d->new, new->kind, event))
            lone = only_one_of(&d->old, new->kind, event);
        old = lone ? (size_t)(lone - olds->items) : old;
        if (old == HWT_ABSENT) {
            hwt_strings_add(arena, &d->result.added, hwt_full_name(arena, new));
            keep(d, new, false);
            continue;
        }
        is_matched[old] = true;
        code = compare_pair(d, &olds->items[old], new, err);
    }
    for (size_t i = 0; i < olds->count && !arena->failed; i++) {
        if (is_matched[i])
            continue;
        hwt_strings_add(arena, &d->result.gone, hwt_full_name(arena, &olds->items[i]));
        keep(d, &olds->items[i], true);
    }
    arena->failed |= names->results.arena.failed;
    return code || !arena->failed ? code : hwt_fail_no_memory(err);
}

static int match(diffing *d, hwtally_error *err)
{
    if (has_profile(&d->old) != has_profile(&d->new))
        return fail_usage(err, "give two files from `hwtally record`, or two that are not",
                          "one file is a profile, and the other holds counts");
    if (d->given->profile.lines && !has_profile(&d->new))
        return fail_usage(err, "give two files from `hwtally record`", "--lines needs profiles");
    hwt_merger names = {0};
    hwt_map old_by_place = {0};
    int code = match_by_name(d, &names, &old_by_place, err);
    hwt_map_free(&old_by_place);
    hwt_map_free(&names.by_key);
    hwt_arena_free(&names.results.arena);
    const hwt_measurement *olds = d->old.measurements.items, *news = d->new.measurements.items;
    if (!code && has_profile(&d->old) && !d->profile_pairs && olds->profile && news->profile &&
        !hwt_find_tally(news, olds->events->name))
        return fail_usage(err, "record both with one event",
                          "the old profile is of %.200s, and the new one of %.200s",
                          olds->events->name, news->events->name);
    const hwt_measurement *before = only_one_of(&d->old, HWT_COMMAND, NULL);
    const hwt_measurement *after = only_one_of(&d->new, HWT_COMMAND, NULL);
    if (!code && d->result.comparison_count == 0 && before && after &&
        differ(before->name, after->name))
        return fail_usage(err, "save both with one --name, or pass --force to compare them anyway",
                          "the old command is '%.200s', and the new one is '%.200s'", before->name,
                          after->name);
    return code;
}

static int diff(diffing *d, settings *given, hwtally_error *err)
{
    if (given->line.operand_count != 2)
        return fail_usage(err, "write `hwtally diff OLD.json NEW.json`",
                          "diff takes two files, but was given %zu", given->line.operand_count);
    int code = gate_read(&d->gate, &given->gate, &given->line.arena, err);
    if (!code)
        code = exports_check(&given->exports, NULL, err);
    hwt_results *sides[] = {&d->old, &d->new};
    for (size_t i = 0; i < HWT_LENGTH(sides) && !code; i++) {
        code = results_file_read(given->line.operands[i], sides[i], err);
        if (!code && hwt_is_diff(sides[i]))
            code = fail_usage(err, "give the files that it was made from",
                              "%.300s is itself a diff", given->line.operands[i]);
        for (size_t w = 0; !code && w < sides[i]->warnings.count; w++)
            if (!hwt_strings_have(&sides[i]->gate_warnings, sides[i]->warnings.items[w]))
                hwt_add_warning_from(&d->result.arena, &d->result.warnings, i ? "new" : "old",
                                     sides[i]->warnings.items[w]);
    }
    d->result.machine = d->new.machine;
    d->result.created = d->new.created;
    d->result.has_lost_regions = d->old.has_lost_regions || d->new.has_lost_regions;
    if (!code)
        code = check_machines(d, err);
    return code ? code : match(d, err);
}

static int run_diff(settings *given)
{
    diffing d = {.given = given};
    hwtally_error err;
    int code = diff(&d, given, &err), status = 0;
    if (!code)
        code =
            print_results(exports_text_stream(&given->exports), &d.result, &given->profile, &err);
    if (!code) {
        status = gate_judge(&d.gate, &d.result, exports_text_stream(&given->exports));
        code = exports_save(&given->exports, &d.result, &given->profile, &err);
    }
    hwt_arena_free(&d.old.arena);
    hwt_arena_free(&d.new.arena);
    hwt_arena_free(&d.result.arena);
    return code ? complain(&err) : status;
}

static const option_spec options[] = {
    HEADING("Comparing"),
    GATE_OPTIONS,
    FLAG_OPTION(0, "force", force, "compare even results that were not measured alike"),

    SAVE_COUNTS_OPTIONS,

    HEADING("Other options"),
    TOP_OPTION,
    FLAG_OPTION(0, "lines", profile.lines, "of two profiles, list the lines that changed"),
};

const command diff_command = {
    .name = "diff",
    .summary = "Compare saved results",
    .usages = {"[options] OLD.json NEW.json"},
    .about =
        "Compares saved commands, regions and benchmarks by name, and lists those added or gone. "
        "For two profiles it lists the functions that grew and shrank; simulated ones also get "
        "verdicts, and the causes of a change. "
        "Saved runs were not interleaved, so times and cycles get a change but no verdict; "
        "`hwtally compare` gives those one, and with --benchmarks does so for each benchmark.",
    .exit_status = GATE_EXIT_STATUS ", or the results were not measured alike.",
    .options = options,
    .option_count = HWT_LENGTH(options),
    .examples = {{"Fail CI if any part runs 1% more instructions",
                  "hwtally diff --fail-if 'instructions>1%' main.json branch.json"},
                 {"A table for the pull request",
                  "hwtally diff --markdown - main.json branch.json"}},
    .operands = OPERANDS_FILES,
    .run = run_diff,
};
