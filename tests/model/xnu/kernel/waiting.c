#include "waiting.h"

#include "process.h"
#include "recount.h"
#include "samplers.h"
#include "scheduler.h"
#include "trace.h"

void waiting_begin(struct thread *thread)
{
    scheduler_block(thread);
    thread->blocked_since = ticks_now();
}

/* The record of the wait comes before the action's pid filter. */
static void sample_wait(struct thread *thread, uint64_t ticks)
{
    const struct kperf *kperf = &machine->kperf;
    thread->is_clean = false;
    if (!kperf->lazy_wait_action || ticks <= kperf->lazy_wait_threshold)
        return;
    struct usage usage = recount_total(thread->usage);
    uint64_t running = ticks_from_ns(usage.user_ns + usage.system_ns);
    trace_write(thread, PERF_WAIT, ticks, running + ticks_from_ns(thread->ready_ns), running, 0);
    samplers_run(thread, kperf->lazy_wait_action, SAMPLE_DEFERS_USER | SAMPLE_OUTSIDE_INTERRUPT,
                 false);
}

void waiting_end(struct thread *thread, uint64_t ns)
{
    if (!thread->blocked_since)
        return;
    uint64_t ticks = ns ? ticks_from_ns(ns) : ticks_now() - thread->blocked_since;
    thread->blocked_since = 0;
    sample_wait(thread, ticks);
}

/* A new thread's last_run_time is 0, so it seems to have waited since the boot. */
void waiting_note_run(struct thread *thread)
{
    if (!thread->has_run)
        sample_wait(thread, ticks_now());
    thread->has_run = true;
}

bool waiting_is_pet_timer(unsigned id)
{
    return id == machine->kperf.pet_timer && !machine->kperf.lightweight_pet;
}

/* A thread that has not run since the last round gives its stack only once in pet_idle_rate. */
static void inspect(struct thread *thread, uint32_t action)
{
    uint32_t rate = machine->kperf.pet_idle_rate;
    bool has_stack = !thread->is_clean || !rate || thread->pet_rounds % rate == 0;
    thread->is_clean = thread->blocked_since != 0;
    thread->pet_rounds++;
    samplers_inspect(thread_of_kernel(), thread, action, has_stack);
}

void waiting_run_pet(void)
{
    struct kperf *kperf = &machine->kperf;
    unsigned id = kperf->pet_timer;
    if (!kperf->sampling || id >= kperf->timer_count || !waiting_is_pet_timer(id) ||
        machine->faults.pet_is_late)
        return;
    const struct timer *timer = &kperf->timers[id];
    if (!timer->period || !timer->action || ticks_now() < kperf->last_pet_ticks + timer->period)
        return;
    kperf->last_pet_ticks = ticks_now();
    for (struct cpu *cpu = machine->cpus; cpu < machine->cpus + CPU_COUNT; cpu++) {
        if (cpu->running == NONE || machine->threads[cpu->running].blocked_since)
            continue;
        struct thread *running = &machine->threads[cpu->running];
        samplers_run(running, timer->action, SAMPLE_DEFERS_USER, false);
        samplers_return_to_user(running);
    }
    for (int slot = 0; slot < machine->thread_limit; slot++) {
        struct thread *thread = &machine->threads[slot];
        if (thread->id && process_of(thread)->pid != 0)
            inspect(thread, timer->action);
    }
}
