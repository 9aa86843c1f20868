#include "measure/compare/lockstep.h"

#include "events/names.h"
#include "process/process_tree.h"
#include "process/signals.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/select.h>

enum { NS_PER_S = 1000000000, GRACE_NS = NS_PER_S };

/* Linux wakes even an idle thread to stop it, and again to continue it. On a VM that took 4 to 15
 * us. */
enum { THREAD_STOP_NS = 20000 };

typedef struct sliced_run {
    sliced_command *command;
    process_groups *groups;
    uint64_t next_poll_ns;
    enum { NOT_STARTED, STARTED, ENDED } state;
} sliced_run;

bool is_falsified_by_lockstep(const char *event)
{
    hwt_portable_id id = hwt_portable_of_name(event);
    return id == HWT_WALL_TIME || id == HWT_CONTEXT_SWITCHES || id == HWT_CPU_MIGRATIONS;
}

void lockstep_leave_events(schedule *s)
{
    hwt_event_list *events = &s->passes->events;
    for (size_t i = 0; i < events->count; i++)
        if (is_falsified_by_lockstep(events->items[i].base))
            hwt_event_leave_unsupported(&events->items[i],
                                        "in lockstep this would count the turns of the commands",
                                        "compare task-clock, or leave out --lockstep");
}

/*
 * On the commands' CPU, hwtally often could not end a slice before the scheduler's next tick. The
 * commands would then refill their caches an unequal number of times.
 */
static void choose_cpus(sliced_command *commands, size_t count)
{
    int cpu = system_current_cpu();
    for (size_t i = 0; i < count; i++)
        cpu = commands[i].seen == SERIAL ? cpu : ANY_CPU;
    for (size_t i = 0; i < count; i++)
        commands[i].was_pinned =
            system_pin(launcher_pid(commands[i].runner->subject.launcher), cpu) && cpu != ANY_CPU;
    system_avoid_cpu(cpu);
}

/* Whichever has had the least of its expected length; of equals, the first. */
static sliced_run *next_in_turn(sliced_run *runs, size_t count)
{
    sliced_run *next = NULL;
    double least = 0;
    for (sliced_run *run = runs; run < runs + count; run++) {
        const sliced_command *c = run->command;
        double progress = (double)c->given_ns / (c->length > 0 ? c->length : 1);
        if (run->state != ENDED && (!next || progress < least)) {
            next = run;
            least = progress;
        }
    }
    return next;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion" /* in musl's FD_SET */
/* Returns whether the command has ended. A signal to hwtally ends the wait early. */
static bool wait_for_end(const runner *r, uint64_t ns)
{
    int launcher = launcher_fd(r->subject.launcher), signals = signals_fd();
    fd_set fds;
    FD_ZERO(&fds);
    FD_SET(launcher, &fds);
    FD_SET(signals, &fds);
    struct timespec time = {(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
    if (pselect((launcher > signals ? launcher : signals) + 1, &fds, NULL, NULL, &time, NULL) <= 0)
        return false;
    if (FD_ISSET(signals, &fds))
        signals_pass_on(0);
    return FD_ISSET(launcher, &fds);
}
#pragma GCC diagnostic pop

static int finish(sliced_run *run, hwtally_error *err)
{
    run->state = ENDED;
    int code = runner_finish(run->command->runner, err);
    /* A launcher that was killed has not cleaned up. */
    if (code)
        groups_signal(run->groups, SIGKILL);
    return code;
}

/* The commands get a second to deal with the signal. */
static int end_early(sliced_run *runs, size_t count, int number, hwtally_error *err)
{
    uint64_t deadline = hwt_os_now() + GRACE_NS;
    int code = HWTALLY_OK;
    launcher_set_deadline(deadline);
    for (sliced_run *run = runs; run < runs + count; run++) {
        if (run->state != STARTED)
            continue;
        groups_signal(run->groups, number);
        groups_signal(run->groups, SIGCONT);
    }
    for (sliced_run *run = runs; run < runs + count; run++) {
        if (run->state != STARTED)
            continue;
        const runner *r = run->command->runner;
        uint64_t now = hwt_os_now();
        while (now < deadline && !wait_for_end(r, deadline - now))
            now = hwt_os_now();
        if (now >= deadline) {
            process_tree_signal(launcher_pid(r->subject.launcher), SIGKILL);
            groups_signal(run->groups, SIGKILL);
        }
        int finish_code = finish(run, code ? NULL : err);
        code = code ? code : finish_code;
    }
    launcher_set_deadline(0);
    return code;
}

static int start_or_continue(sliced_run *run, hwtally_error *err)
{
    runner *r = run->command->runner;
    if (run->state == STARTED) {
        groups_signal(run->groups, SIGCONT);
        return HWTALLY_OK;
    }
    int code = runner_start(r, run->command->program, 0, err);
    run->groups = launcher_groups(r->subject.launcher);
    run->state = code ? ENDED : STARTED;
    return code;
}

/* A command that has the next slice too is still stopped, so each pays the same for its time. */
static int run_slice(sliced_run *run, uint64_t slice_ns, hwtally_error *err)
{
    sliced_command *c = run->command;
    runner *r = c->runner;
    /* The command may take hwtally's CPU as soon as it is woken. */
    uint64_t start = hwt_os_now();
    int code = start_or_continue(run, err);
    if (code)
        return code;
    bool has_ended = wait_for_end(r, slice_ns);
    if (!has_ended)
        groups_stop(run->groups, launcher_pid(r->subject.launcher));
    uint64_t now = hwt_os_now();
    c->given_ns += now - start;
    if (has_ended)
        return finish(run, err);
    c->seen = c->seen == PARALLEL || run->groups->is_parallel ? PARALLEL : SERIAL;
    c->has_too_many_groups |= run->groups->has_left_some_out;
    c->stopping_ns += run->groups->woken_threads * THREAD_STOP_NS;
    if (r->meter->poll_ns && now >= run->next_poll_ns) {
        r->meter->ops->poll(r->meter);
        run->next_poll_ns = now + r->meter->poll_ns;
    }
    r->timed_out = r->timeout_ns && c->given_ns >= r->timeout_ns;
    return r->timed_out ? end_early(run, 1, SIGTERM, err) : HWTALLY_OK;
}

int lockstep_run(sliced_command *commands, size_t count, uint64_t slice_ns, hwtally_error *err)
{
    sliced_run *runs = calloc(count + 1, sizeof *runs), *next;
    if (!runs)
        return hwt_fail_no_memory(err);
    for (size_t i = 0; i < count; i++) {
        runs[i].command = &commands[i];
        commands[i].given_ns = commands[i].stopping_ns = 0;
    }
    int code = HWTALLY_OK;
    choose_cpus(commands, count);
    system_wake_promptly(true);
    signals_delay_suspension(true);
    while (!code && !signals_stop_request() && !signals_want_suspension() &&
           (next = next_in_turn(runs, count)))
        code = run_slice(next, slice_ns, err);
    int end_code = end_early(runs, count, signals_stop_request() ? signals_stop_request() : SIGTERM,
                             code ? NULL : err);
    signals_delay_suspension(false);
    system_wake_promptly(false);
    system_avoid_cpu(ANY_CPU);
    free(runs);
    return code ? code : end_code;
}
