#include "measure/runner.h"

#include "counters/system.h"
#include "process/process_tree.h"
#include "process/signals.h"
#include "support/errors.h"

#include <poll.h>
#include <signal.h>

#define NEVER UINT64_MAX

enum { NS_PER_MS = 1000000, GRACE_NS = 1000 * NS_PER_MS };

static void take_system_events(hwt_event_list *events, const subject *what)
{
    bool is_command = what->kind == SUBJECT_COMMAND;
    const char *call = is_command && !what->is_switched ? "wait4" : NULL;
    for (size_t i = 0; i < events->count && !call; i++) {
        hwt_event *event = &events->items[i];
        if (event->backend || event->portable <= HWT_WALL_TIME || event->portable >= HWT_ENERGY)
            continue;
        if (!is_command)
            hwt_event_leave_unsupported(event, "this is known only for a command that hwtally runs",
                                        "leave it out with -p, -t, -a, -C and -G");
        else if (event->portable != HWT_CPU_MIGRATIONS)
            hwt_event_leave_unsupported(event, "this is known only for the whole of a run",
                                        "measure it without --delay and --control");
    }
    hwt_system_take(events, call, call);
}

int runner_set_switching(runner *r, const switching_options *given, hwtally_error *err)
{
    int code = switching_open(&r->switching, given, err);
    r->subject.is_switched = switching_is_used(&r->switching);
    r->subject.starts_off = r->switching.starts_off;
    r->subject.has_control = r->switching.control.is_open;
    return code;
}

int runner_open(runner *r, bool is_strict, hwtally_error *err)
{
    r->failure_status = EXIT_OWN_FAILURE;
    r->subject.in_intervals = r->interval_ns > 0;
    if (r->subject.variables.count && !r->subject.is_simulated)
        return fail_usage(err, "put `env NAME=VALUE` before the command instead",
                          "--env goes with --simulate");
    if (r->subject.simulator && !r->subject.is_simulated)
        return fail_usage(err, "add --simulate", "--simulator goes with --simulate");
    int code = r->subject.is_simulated ? simulator_open(&r->meter, r->schedule, &r->subject, err)
                                       : meter_open(&r->meter, r->schedule, &r->subject, err);
    if (code)
        return code;
    /* Times and faults would be Valgrind's own. */
    for (size_t i = 0; i < r->schedule->pass_count && !r->subject.is_simulated; i++)
        take_system_events(&r->schedule->passes[i].events, &r->subject);
    /* How long hwtally watched says nothing of a process or the machine. */
    return schedule_verify(r->schedule, is_strict, r->subject.kind == SUBJECT_COMMAND, err);
}

void runner_close(runner *r)
{
    if (r->meter)
        r->meter->ops->close(r->meter);
    r->meter = NULL;
}

/* A command's time is from its exec to its exit, both of which are known only at its end. */
static void advance_clock(runner *r)
{
    r->previous_take_ns = r->take_ns;
    r->take_ns = hwt_os_now();
    r->was_off = r->is_off;
    bool is_commands_end = r->has_ended && r->subject.kind == SUBJECT_COMMAND;
    uint64_t until = is_commands_end ? r->end.end_ns : r->take_ns;
    if (!r->is_off && until > r->previous_take_ns)
        r->on_ns += until - r->previous_take_ns;
    if (is_commands_end && !r->subject.starts_off && r->on_ns > r->end.start_ns - r->begun_ns)
        r->on_ns -= r->end.start_ns - r->begun_ns;
}

static int take(runner *r, hwtally_error *err)
{
    bool is_subject = r->subject.kind == SUBJECT_COMMAND;
    int code = r->meter->ops->take(r->meter, is_subject ? r->program : NULL,
                                   r->has_ended ? &r->end : NULL, err);
    advance_clock(r);
    if (!code && r->is_off && r->meter->ops->leave_out)
        r->meter->ops->leave_out(r->meter);
    return code;
}

static bool is_measured(const runner *r)
{
    return !r->program || !r->program->is_unmeasured;
}

static bool is_held(const runner *r)
{
    return is_measured(r) && r->meter->holds_child;
}

/* The state of one run while the runner waits for it. The three times are deadlines, or NEVER. */
typedef struct watch {
    runner *runner;
    uint64_t next_poll, next_interval, deadline;
    size_t switches_done; /* of the times of --delay */
    bool must_end;
    bool is_ending; /* the child has been told to stop */
    int code;
    hwtally_error *err;
} watch;

static uint64_t after(uint64_t now, uint64_t delay)
{
    return delay ? now + delay : NEVER;
}

static uint64_t sooner(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The first call sends SIGTERM, and the next, a second later, SIGKILL. */
static void end_child(const runner *r, watch *w, uint64_t now)
{
    int number = w->is_ending ? SIGKILL : SIGTERM;
    launcher_set_deadline(w->is_ending ? now : now + GRACE_NS);
    process_tree_signal(launcher_pid(r->subject.launcher), number);
    kill(r->child, number);
    w->deadline = w->is_ending ? NEVER : now + GRACE_NS;
    w->is_ending = true;
}

/* Intervals end at multiples of interval_ns, so that lateness does not add up. */
static bool end_interval(runner *r, watch *w)
{
    if (r->take_ns >= w->next_interval)
        w->next_interval += ((r->take_ns - w->next_interval) / r->interval_ns + 1) * r->interval_ns;
    return r->on_interval(r, r->context);
}

/* An interval ends at each switch, so that counting is on for all of it or for none. */
static void switch_counting(runner *r, watch *w, bool is_on)
{
    if (r->is_off != is_on || w->code || w->must_end)
        return;
    if (r->meter->ops->note_switch) {
        r->meter->ops->note_switch(r->meter, is_on);
        advance_clock(r);
    } else {
        w->code = take(r, w->err);
        w->must_end |= w->code || (r->interval_ns && !end_interval(r, w));
    }
    r->is_off = !is_on;
}

static void obey(control_command command, void *context)
{
    watch *w = context;
    if (command == CONTROL_ENABLE || command == CONTROL_DISABLE || command == CONTROL_STOP)
        switch_counting(w->runner, w, command == CONTROL_ENABLE);
    w->must_end |= command == CONTROL_STOP;
}

static uint64_t next_switch(const runner *r, const watch *w)
{
    const switching *s = &r->switching;
    return w->switches_done < s->time_count ? r->begun_ns + s->times_ns[w->switches_done] : NEVER;
}

/* Polls the meter and reports an interval, if their time has come. Returns false to end the run. */
static bool do_what_is_due(runner *r, watch *w, uint64_t now)
{
    while (now >= next_switch(r, w))
        switch_counting(r, w, w->switches_done++ % 2 == 0);
    if (w->must_end && !w->is_ending) {
        w->next_poll = w->next_interval = NEVER;
        return false;
    }
    bool goes_on = true;
    if (now >= w->next_poll) {
        /* A command that sets how long to count is not ours to kill when the process ends. */
        bool is_alive = r->meter->ops->poll(r->meter);
        goes_on = is_alive || r->child;
        w->next_poll = is_alive ? after(now, r->meter->poll_ns) : NEVER;
    }
    if (now >= w->deadline) {
        r->timed_out |= !w->is_ending;
        return false;
    }
    if (goes_on && now >= w->next_interval) {
        w->code = take(r, w->err);
        goes_on = !w->code && end_interval(r, w);
    }
    if (!goes_on)
        w->next_poll = w->next_interval = NEVER;
    return goes_on;
}

static void watch_until_end(runner *r, watch *w)
{
    w->next_poll = after(r->begun_ns, is_measured(r) ? r->meter->poll_ns : 0);
    w->next_interval = after(r->begun_ns, r->interval_ns);
    w->deadline = after(r->begun_ns, r->timeout_ns);
    while (r->child || !signals_stop_request()) {
        uint64_t now = hwt_os_now();
        if (!do_what_is_due(r, w, now)) {
            if (!r->child)
                return;
            end_child(r, w, now);
        }
        uint64_t next =
            sooner(sooner(w->next_poll, next_switch(r, w)), sooner(w->next_interval, w->deadline));
        uint64_t wait_ms = next > now ? (next - now - 1) / NS_PER_MS + 1 : 0;
        struct pollfd fds[3 + MAX_METER_FDS] = {
            {signals_fd(), POLLIN, 0},
            {r->child ? launcher_fd(r->subject.launcher) : -1, POLLIN, 0},
            {control_fd(&r->switching.control), POLLIN, 0}};
        size_t count = 3;
        for (size_t i = 0; is_measured(r) && i < r->meter->fd_count; i++)
            fds[count++] = (struct pollfd){r->meter->fds[i], POLLIN, 0};
        int ready = poll(fds, (nfds_t)count, next == NEVER ? -1 : (int)sooner(wait_ms, 60000));
        if (ready > 0 && count > 3)
            r->meter->ops->poll(r->meter);
        if (fds[2].revents)
            control_serve(&r->switching.control, obey, w);
        if (fds[1].revents)
            return;
        if (fds[0].revents)
            signals_pass_on(r->child);
    }
}

static int check_that_it_ran(runner *r, const program *p, hwtally_error *err)
{
    if (r->end.exec_error)
        return program_fail(p, r->end.exec_error, &r->failure_status, err);
    if (r->end.setup_error)
        return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, r->end.setup_error,
                              "check its input and output files; under sudo, try --keep-root",
                              "cannot set up the user and streams of '%.300s'", p->path);
    return HWTALLY_OK;
}

/* `failure` is the code of an earlier error, which is kept. */
static int wait_for_program(runner *r, int failure, hwtally_error *err)
{
    size_t launcher = r->subject.launcher;
    r->child = 0;
    int code = launcher_wait(launcher, &r->end, failure ? NULL : err);
    if (code)
        return failure ? failure : code;
    r->has_ended = true;
    if (!failure && is_measured(r))
        failure = take(r, err);
    if (is_held(r))
        code = launcher_reap(launcher, &r->end, failure ? NULL : err);
    return failure ? failure : code ? code : check_that_it_ran(r, r->program, err);
}

static int launch(runner *r, hwtally_error *err)
{
    meter *m = r->meter;
    int code =
        is_measured(r) && m->ops->wrap ? m->ops->wrap(m, r->program, &r->program, err) : HWTALLY_OK;
    if (!code)
        code = launcher_run(r->subject.launcher, r->program, is_held(r), &r->child, err);
    if (code || !is_held(r))
        return code;
    code = m->ops->attach(m, r->child, err);
    launcher_release(r->subject.launcher, !code);
    return code ? wait_for_program(r, code, err) : HWTALLY_OK;
}

int runner_start(runner *r, const program *p, size_t pass, hwtally_error *err)
{
    r->pass = pass;
    r->program = p;
    r->child = 0;
    r->end = (run_end){0};
    r->has_ended = r->timed_out = false;
    r->is_off = r->subject.starts_off;
    r->on_ns = 0;
    int code = is_measured(r) ? r->meter->ops->begin(r->meter, pass, err) : HWTALLY_OK;
    r->begun_ns = r->take_ns = hwt_os_now();
    return code || !p ? code : launch(r, err);
}

int runner_finish(runner *r, hwtally_error *err)
{
    return wait_for_program(r, HWTALLY_OK, err);
}

int runner_run(runner *r, const program *p, size_t pass, hwtally_error *err)
{
    if (!p)
        signals_catch_interrupt();
    int code = runner_start(r, p, pass, err);
    if (code)
        return code;
    /* A signal that came just before the fork never reached the child. */
    if (p && signals_stop_request()) {
        signals_pass_on(0);
        if (!p->runs_after_stop)
            kill(r->child, signals_stop_request());
    }
    watch w = {.runner = r, .err = err};
    watch_until_end(r, &w);
    if (p)
        return wait_for_program(r, w.code, err);
    r->has_ended = true;
    return w.code ? w.code : take(r, err);
}

static void qualify_usage(span since, size_t part, hwtally_value *value)
{
    if (part != WHOLE_SUBJECT)
        hwt_value_degrade(value, HWTALLY_UNAVAILABLE, NOT_KEPT_BY_PART, "see the total");
    else if (since == SINCE_LAST_TAKE)
        hwt_value_degrade(value, HWTALLY_UNAVAILABLE, "this is known only when the command ends",
                          "see the total");
}

/* The meter may already have found a process that the launcher cannot see. */
static void note_left_process(const runner *r, hwtally_value *values, meter_part *description)
{
    const hwt_event_list *events = &r->schedule->passes[r->pass].events;
    description->has_left_process |= r->end.left_processes;
    /* A simulated process has Valgrind's name. */
    if (*r->end.left_name && !r->subject.is_simulated)
        hwt_copy(description->left_name, sizeof description->left_name, r->end.left_name);
    for (size_t i = 0; description->has_left_process && i < events->count; i++)
        if (comes_from_wait4(&events->items[i]) ||
            (r->times_all_work && events->items[i].backend == HWTALLY_BACKEND_SYSTEM))
            hwt_value_degrade(&values[i], HWTALLY_PARTIAL, LEFT_PROCESSES_REASON,
                              LEFT_PROCESSES_REMEDY);
}

/* The meter's own reason for such a value, such as that no sample was taken, would mislead. */
static void withhold_values(const runner *r, span since, hwtally_value *values)
{
    const hwt_event_list *events = &r->schedule->passes[r->pass].events;
    hwtally_value off = {.reason = "counting was off in that interval",
                         .remedy = "see the total, or the intervals in which it was on"};
    if (since == SINCE_BEGIN && r->subject.has_control)
        off = (hwtally_value){.reason = "the run ended before counting was switched on",
                              .remedy = "write `enable` to --control's channel, and wait for ack"};
    else if (since == SINCE_BEGIN)
        off = (hwtally_value){.reason = "the run ended before the delay did",
                              .remedy = "give a shorter --delay"};
    for (size_t i = 0; i < events->count; i++)
        if (events->items[i].backend)
            values[i] = off;
}

void runner_values(const runner *r, span since, size_t part, hwtally_value *values,
                   meter_part *description)
{
    const hwt_event_list *events = &r->schedule->passes[r->pass].events;
    const hwt_os_usage *usage = &r->end.usage;
    uint64_t start = since == SINCE_BEGIN ? r->begun_ns : r->previous_take_ns;
    bool is_whole_command = r->subject.kind == SUBJECT_COMMAND && since == SINCE_BEGIN;
    hwt_system_reading before = {.wall_ns = is_whole_command ? r->end.start_ns : start};
    hwt_system_reading now = {.wall_ns = is_whole_command ? r->end.end_ns : r->take_ns,
                              .cpu_ns = usage->user_ns + usage->system_ns,
                              .usage = *usage};
    if (r->subject.is_switched && since == SINCE_BEGIN)
        now.wall_ns = before.wall_ns + r->on_ns;
    for (size_t i = 0; i < events->count; i++)
        values[i] = hwt_event_value(&events->items[i], 0);
    hwt_system_values(events, &before, &now, values);
    for (size_t i = 0; i < events->count; i++)
        if (comes_from_wait4(&events->items[i]))
            qualify_usage(since, part, &values[i]);
    *description = (meter_part){.elapsed_ns = now.wall_ns - before.wall_ns};
    r->meter->ops->values(r->meter, since, part, values, description);
    if (is_whole_command && part == WHOLE_SUBJECT)
        note_left_process(r, values, description);
    if (r->subject.is_switched && (since == SINCE_BEGIN ? !r->on_ns : r->was_off)) {
        withhold_values(r, since, values);
        description->elapsed_ns = description->active_ns = 0;
    }
    if (!description->active_ns && is_whole_command && part == WHOLE_SUBJECT &&
        !r->subject.is_switched)
        description->active_ns = now.cpu_ns;
}

void describe_end(char *out, size_t size, const run_end *end)
{
    if (end->signal)
        hwt_format(out, size, "was killed by %s", signal_name(end->signal));
    else
        hwt_format(out, size, "exited with status %d", end->exit_status);
}
