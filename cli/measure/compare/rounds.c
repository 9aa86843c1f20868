#include "measure/compare/rounds.h"

#include "measure/compare/by_benchmark.h"
#include "measure/compare/lockstep.h"
#include "measure/compare/warnings.h"
#include "process/signals.h"
#include "results/compare.h"
#include "stats/shuffle.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/invoker.h"
#include "text/quantity.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FEWEST_SIMULATED_PAIRS = 2, FEWEST_PAIRS = 6, MOST_DEFAULT_PAIRS = 2000 };
enum { BENCHMARKS_IN_BUDGET = 3 };
#define DEFAULT_BUDGET_NS UINT64_C(5000000000)
#define SIMULATED_BUDGET_NS UINT64_C(15000000000)
#define EXTENDED_BUDGET_NS UINT64_C(60000000000)

static int run_helper(pairing *c, program *helper, const char *option, hwtally_error *err)
{
    if (helper->arguments.count == 0)
        return HWTALLY_OK;
    runner *r = &c->runner;
    uint64_t timeout_ns = r->timeout_ns;
    helper->path = helper->arguments.items[0];
    helper->is_unmeasured = true;
    r->timeout_ns = 0;
    int code = runner_run(r, helper, r->pass, err);
    r->timeout_ns = timeout_ns;
    if (code || !r->end.exit_status || signals_stop_request())
        return code;
    char how[64];
    describe_end(how, sizeof how, &r->end);
    return hwt_fail(err, HWTALLY_ERR_SYSTEM, "--show-output shows what it prints",
                    "the %s command '%.300s' %s", option, helper->arguments.items[2], how);
}

static bool same_helper(const program *a, const program *b)
{
    return a->arguments.count && b->arguments.count && a->folder == b->folder &&
           strcmp(a->arguments.items[2], b->arguments.items[2]) == 0;
}

/* Every set-up comes before any clean-up, so a shared `mkdir` or `rmdir` would fail if repeated. */
static void drop_repeated_helpers(const variants *all)
{
    for (size_t i = 0; i < all->count; i++) {
        variant *one = &all->items[i];
        for (const variant *earlier = all->items; earlier < one; earlier++) {
            if (same_helper(&earlier->setup, &one->setup))
                one->setup.arguments.count = 0;
            if (same_helper(&earlier->cleanup, &one->cleanup))
                one->cleanup.arguments.count = 0;
        }
    }
}

static int check_input(const char *path, hwtally_error *err)
{
    struct stat about = {0};
    invoker_become();
    bool is_readable = faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) == 0 && stat(path, &about) == 0;
    int error = !is_readable ? errno : S_ISDIR(about.st_mode) ? EISDIR : 0;
    invoker_leave();
    if (error)
        return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, "check the path after --input",
                              "cannot read %.400s", path);
    if (S_ISFIFO(about.st_mode))
        return fail_usage(err, "save the input to a file first",
                          "%.400s is a pipe, so only the first run would get the input", path);
    return HWTALLY_OK;
}

static int check_output(const variants *all, const char *path, hwtally_error *err)
{
    struct stat about;
    bool is_input = false;
    invoker_become();
    bool exists = stat(path, &about) == 0;
    for (size_t i = 0; exists && S_ISREG(about.st_mode) && i < all->count; i++)
        is_input |= outputs_collide(path, all->items[i].program.input_path);
    invoker_leave();
    if (is_input)
        return fail_usage(err, "give --stdout another file",
                          "%.400s is also the --input, which each run would empty", path);
    if (hwt_output_descriptor(path) >= 0 || (exists && S_ISFIFO(about.st_mode)))
        return fail_usage(err, "give --stdout a file, or `pipe`, or - to see the output",
                          "%.400s cannot be emptied before each run", path);
    return file_check(path, HWT_OVERWRITE_AT_ONCE, err);
}

static int set_up(pairing *c, variant *one, hwtally_error *err)
{
    one->is_set_up = true;
    int code = run_helper(c, &one->setup, "--setup", err), unused_status;
    if (!code && !signals_stop_request())
        code = program_find(&one->program, &c->results.arena, &unused_status, err);
    if (code && one->tree)
        hwt_prefix_cause(err, one->name);
    if (code || signals_stop_request())
        return code;
    if (one->program.output == OUTPUT_FILE)
        code = check_output(&c->variants, one->program.output_path, err);
    return code ? code : check_input(one->program.input_path, err);
}

runner *runner_of(pairing *c, const variant *one)
{
    return c->lanes ? &c->lanes[(size_t)(one - c->variants.items) - one->baseline].runner
                    : &c->runner;
}

static void note_failure(pairing *c, variant *one)
{
    const runner *r = runner_of(c, one);
    char how[96], why[768];
    describe_end(how, sizeof how, &r->end);
    if (r->timed_out)
        hwt_format(how, sizeof how, "timed out after %s",
                   hwt_brief_quantity((double)r->timeout_ns, HWT_UNIT_NS).number);
    hwt_format(why, sizeof why, "'%.300s' %s", one->name, how);
    if (one->running_benchmark)
        hwt_append(why, sizeof why, " in the benchmark '%.300s'", one->running_benchmark);
    one->result.timed_out |= r->timed_out;
    if (!one->why_incomparable)
        one->why_incomparable = hwt_arena_copy(&c->results.arena, why);
    if (!c->failure && !c->given.ignore_failure)
        c->failure = one->why_incomparable;
}

static bool is_dropped(const pairing *c, const variant *one)
{
    return one->why_incomparable && !c->given.ignore_failure;
}

static void note_pass(pairing *c, variant *one)
{
    const runner *r = runner_of(c, one);
    int status = r->end.exit_status;
    bool succeeded = status == 0 || (status == one->result.ok_status && !r->end.signal);
    if (!succeeded || r->timed_out)
        note_failure(c, one);
    one->round_status = one->round_status && succeeded ? one->round_status : status;
    series_note_pass(&one->series);
}

/* The run that fails is finished and kept, so that the saved results show the failure. */
void pairing_enter_round(const pairing *c, variant *one)
{
    one->round_status = 0;
    one->is_in_round = !is_dropped(c, one);
}

int pairing_run_once(pairing *c, variant *one, size_t pass, hwtally_error *err)
{
    int code = run_helper(c, &one->prepare, "--prepare", err);
    if (!code && !signals_stop_request())
        code = runner_run(&c->runner, &one->program, pass, err);
    if (!code && !signals_stop_request())
        note_pass(c, one);
    return code;
}

static int run_variant(pairing *c, variant *one, size_t pass_count, hwtally_error *err)
{
    int code = HWTALLY_OK;
    pairing_enter_round(c, one);
    c->runner.meter->listener = c->planned_rounds && !c->finished_rounds ? one->listener : NULL;
    for (size_t pass = 0; pass < pass_count && !code && one->is_in_round; pass++) {
        code = pairing_run_once(c, one, pass, err);
        if (code || signals_stop_request())
            break;
        /* The simulator keeps only the latest run's counts, so the regions are collected now. */
        if (c->runner.subject.has_regions && c->planned_rounds)
            collector_take_run(&one->collector, c->runner.meter);
    }
    return code;
}

/* Runs the variants that have this baseline, in the round's order. */
static int run_in_lockstep(pairing *c, size_t baseline, const size_t *order, hwtally_error *err)
{
    variant *members[MAX_IN_LOCKSTEP];
    sliced_command commands[MAX_IN_LOCKSTEP];
    size_t count = 0;
    int code = HWTALLY_OK;
    for (size_t i = 0; i < c->variants.count && !code && !signals_stop_request(); i++) {
        variant *one = &c->variants.items[order[i]];
        if (one->baseline != baseline)
            continue;
        pairing_enter_round(c, one);
        if (!one->is_in_round)
            continue;
        members[count] = one;
        commands[count++] = (sliced_command){runner_of(c, one), &one->program,
                                             .length = (double)one->given_ns, .seen = one->seen};
        code = run_helper(c, &one->prepare, "--prepare", err);
    }
    if (!code)
        code = lockstep_run(commands, count,
                            c->given.slice_ns ? c->given.slice_ns : DEFAULT_SLICE_NS, err);
    for (size_t i = 0; i < count && !code && !signals_stop_request() && !signals_want_suspension();
         i++) {
        const hwt_os_usage *usage = &commands[i].runner->end.usage;
        members[i]->given_ns += commands[i].given_ns;
        members[i]->stopping_ns += commands[i].stopping_ns;
        members[i]->cpu_ns += usage->user_ns + usage->system_ns;
        /* A parent may work beside its one child. The margin is for the time between slices. */
        bool overlaps = members[i]->cpu_ns > members[i]->given_ns + members[i]->given_ns / 4;
        c->results.was_pinned |= commands[i].was_pinned;
        members[i]->seen = overlaps ? PARALLEL : commands[i].seen;
        if (commands[i].has_too_many_groups)
            warn_of_unstopped_groups(&c->results);
        note_pass(c, members[i]);
    }
    return code;
}

/* In lockstep, what Ctrl-Z cuts short is run again afterwards. */
static int run_round(pairing *c, const size_t *order, size_t pass_count, hwtally_error *err)
{
    if (c->benchmark_count)
        return by_benchmark_run_round(c, order, err);
    int code = HWTALLY_OK;
    for (size_t i = 0; i < c->variants.count && !code;) {
        if (!c->lanes)
            code = run_variant(c, &c->variants.items[order[i]], pass_count, err);
        else if (c->variants.items[i].baseline == i)
            code = run_in_lockstep(c, i, order, err);
        if (signals_want_suspension())
            signals_suspend();
        else
            i++;
    }
    return code;
}

/* Returns false after a stop request, or once failures have left no pair to compare. */
static bool should_continue(const pairing *c)
{
    bool has_pair = false;
    for (size_t i = 0; i < c->variants.count; i++) {
        const variant *one = &c->variants.items[i];
        has_pair |= one->baseline != i && !is_dropped(c, one) &&
                    !is_dropped(c, &c->variants.items[one->baseline]);
    }
    return has_pair && !signals_stop_request();
}

/* The number of rounds is fixed before any measured run, so the results cannot bias it. */
static uint64_t rounds_within_budget(const pairing *c, uint64_t round_ns)
{
    const run_options *given = &c->given;
    bool is_simulated = c->runner.subject.is_simulated;
    if (given->runs || is_simulated)
        return given->runs ? given->runs : FEWEST_SIMULATED_PAIRS;
    uint64_t shares = c->benchmark_count ? (c->benchmark_count - 1) / BENCHMARKS_IN_BUDGET + 1 : 1;
    uint64_t budget = given->budget_ns ? given->budget_ns : shares * DEFAULT_BUDGET_NS;
    uint64_t extended = shares * EXTENDED_BUDGET_NS;
    uint64_t rounds = budget / (round_ns + 1);
    uint64_t fewest = hwt_pairs_needed(variants_per_baseline(&c->variants));
    fewest += fewest % 2;
    if (!given->budget_ns && rounds < fewest)
        rounds = extended / round_ns < fewest ? extended / round_ns : fewest;
    if (!given->budget_ns && rounds > MOST_DEFAULT_PAIRS)
        rounds = MOST_DEFAULT_PAIRS;
    return rounds < 2 ? 1 : rounds > MAX_RUNS ? MAX_RUNS : rounds - rounds % 2;
}

/*
 * Simulated runs go on until it is known whether their counts repeat. That depends on how each
 * command's runs differ from each other, and never on the change between commands.
 */
static uint64_t simulated_rounds(const pairing *c, uint64_t round_ns)
{
    bool is_sure = true, is_noisy = false;
    for (size_t i = 0; i < c->variants.count; i++) {
        const variant *one = &c->variants.items[i];
        const hwt_tally *main_tally = series_main_simulated_tally(&one->series);
        is_noisy |= main_tally && !hwt_is_steady(main_tally);
        is_sure &= !hwt_may_vary(&one->result);
        for (size_t event = 0; event < one->series.by_pass->event_count; event++)
            is_sure &= hwt_is_steady(&one->series.by_pass->events[event]);
    }
    uint64_t affordable =
        (c->given.budget_ns ? c->given.budget_ns : SIMULATED_BUDGET_NS) / round_ns;
    affordable = affordable < MOST_DEFAULT_PAIRS ? affordable - affordable % 2 : MOST_DEFAULT_PAIRS;
    return is_sure                                 ? FEWEST_SIMULATED_PAIRS
           : is_noisy && affordable > FEWEST_PAIRS ? affordable
                                                   : FEWEST_PAIRS;
}

/* Returns the time of the fastest round in *round_ns. */
static int warm_up(pairing *c, size_t *order, uint64_t *round_ns, hwtally_error *err)
{
    const run_options *given = &c->given;
    bool is_simulated = c->runner.subject.is_simulated;
    bool needs_pilot = !given->runs && !is_simulated;
    uint64_t rounds = given->has_warmup ? given->warmup_runs : !is_simulated;
    int code = HWTALLY_OK;
    *round_ns = UINT64_MAX / MAX_EVENTS;
    for (size_t i = 0; i < c->variants.count; i++)
        order[i] = i;
    for (uint64_t round = 0;
         (round < rounds || (round == 0 && needs_pilot)) && !code && should_continue(c); round++) {
        uint64_t start = hwt_os_now();
        code = run_round(c, order, 1, err);
        uint64_t took = hwt_os_now() - start;
        *round_ns = took < *round_ns ? took : *round_ns;
    }
    for (size_t i = 0; i < c->variants.count; i++)
        collector_discard_run(&c->variants.items[i].collector);
    return code;
}

static int run_rounds(pairing *c, size_t *order, hwtally_error *err)
{
    uint64_t round_ns;
    int code = warm_up(c, order, &round_ns, err);
    c->planned_rounds = rounds_within_budget(c, round_ns * c->schedule.pass_count);
    c->bar = progress_begin();
    for (; c->finished_rounds < c->planned_rounds && !code && should_continue(c);
         c->finished_rounds++) {
        progress_draw(&c->bar, c->finished_rounds, c->planned_rounds);
        uint64_t start = hwt_os_now();
        hwt_balanced_order(order, c->variants.count, c->finished_rounds, c->planned_rounds,
                           c->results.seed);
        code = run_round(c, order, c->schedule.pass_count, err);
        if (code || signals_stop_request())
            break;
        for (size_t i = 0; i < c->variants.count; i++)
            if (c->variants.items[i].is_in_round)
                series_commit_run(&c->variants.items[i].series, c->variants.items[i].round_status);
        if (c->runner.subject.is_simulated && !c->given.runs &&
            c->finished_rounds + 1 == c->planned_rounds && c->planned_rounds <= FEWEST_PAIRS) {
            uint64_t needed = simulated_rounds(c, hwt_os_now() - start + 1);
            c->planned_rounds = needed > c->planned_rounds ? needed : c->planned_rounds;
        }
    }
    progress_end(&c->bar);
    return code;
}

int pairing_run(pairing *c, hwtally_error *err)
{
    size_t *order = hwt_arena_array(&c->results.arena, c->variants.count, sizeof *order);
    int code = order ? HWTALLY_OK : hwt_fail_no_memory(err);
    drop_repeated_helpers(&c->variants);
    for (size_t i = 0; i < c->variants.count && !code && !signals_stop_request(); i++)
        code = set_up(c, &c->variants.items[i], err);
    if (!code && c->variants.items->collector.kind == HWT_BENCHMARK &&
        !c->runner.subject.is_simulated)
        code = by_benchmark_plan(c, err);
    if (!code && !signals_stop_request())
        code = run_rounds(c, order, err);
    for (size_t i = 0; i < c->variants.count && c->variants.items[i].is_set_up; i++) {
        c->variants.items[i].cleanup.runs_after_stop = true;
        int cleanup_code =
            run_helper(c, &c->variants.items[i].cleanup, "--cleanup", code ? NULL : err);
        code = code ? code : cleanup_code;
    }
    return code;
}
