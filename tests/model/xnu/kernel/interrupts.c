#include "interrupts.h"

#include <string.h>

#include "kpc.h"
#include "samplers.h"
#include "trace.h"
#include "waiting.h"

enum { PC_IN_KERNEL = 1, COUNTS_KERNEL = 2, COUNTS_USER = 4, PC_IS_EXACT = 8 };

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* ---- Timers ---- */

void interrupts_restart_timers(void)
{
    for (unsigned cpu = 0; cpu < CPU_COUNT; cpu++)
        machine->cpus[cpu].sampled_ns = 0;
}

static bool timer_runs(unsigned id)
{
    const struct kperf *kperf = &machine->kperf;
    return kperf->sampling && id < kperf->timer_count && kperf->timers[id].period &&
           kperf->timers[id].action && !waiting_is_pet_timer(id);
}

static uint64_t ns_until_timer(const struct cpu *cpu, unsigned id)
{
    uint64_t period = machine->kperf.timers[id].period;
    uint64_t deadline = (ticks_from_ns(cpu->sampled_ns) / period + 1) * period;
    return ns_from_ticks(deadline) - cpu->sampled_ns;
}

static void fire_timer(struct thread *thread, unsigned id)
{
    const struct timer *timer = &machine->kperf.timers[id];
    trace_write(thread, PERF_TIMER_FIRE, id, id == machine->kperf.pet_timer, timer->period,
                timer->action);
    trace_write(thread, PERF_TIMER_HANDLER | FUNCTION_START, 0, 0, 0, 0);
    samplers_run(thread, timer->action, SAMPLE_DEFERS_USER | SAMPLE_OF_SYSTEM, false);
}

static void advance_timers(struct thread *thread, uint64_t ns)
{
    struct cpu *cpu = &machine->cpus[thread->cpu];
    for (unsigned id = 0; id < MAX_TIMERS; id++)
        if (timer_runs(id) && ns_until_timer(cpu, id) == ns)
            fire_timer(thread, id);
    cpu->sampled_ns += ns;
}

/* ---- Overflows ---- */

void interrupts_load_periods(void)
{
    memcpy(machine->kpc.live_period, machine->kpc.period, sizeof machine->kpc.period);
    for (struct cpu *cpu = machine->cpus; cpu < machine->cpus + CPU_COUNT; cpu++)
        memset(cpu->since_overflow, 0, sizeof cpu->since_overflow);
}

static bool can_overflow(struct movement moving, unsigned counter)
{
    unsigned fixed = machine->platform.fixed_count;
    if (!(moving.counters >> counter & 1) || !machine->kpc.live_period[counter])
        return false;
    /* On Intel a config written after the start clears the bit that asks for interrupts. */
    return counter < fixed || !is_intel() || machine->kpc.live[counter - fixed] & X86_INTERRUPT;
}

static bool can_capture(unsigned counter)
{
    unsigned fixed = machine->platform.fixed_count;
    struct event event;
    return counter >= fixed &&
           events_find_selector((uint16_t)machine->kpc.live[counter - fixed], &event) &&
           events_capturing_counters(&event) >> counter & 1;
}

static uint64_t describe_counter(unsigned counter, enum mode mode, bool is_exact)
{
    unsigned fixed = machine->platform.fixed_count;
    uint64_t selector = 0;
    uint64_t flags = COUNTS_USER | COUNTS_KERNEL;
    if (counter >= fixed) {
        selector = machine->kpc.live[counter - fixed] & 0xffff;
        flags = (kpc_selected(counter - fixed, USER_MODE) != NONE ? COUNTS_USER : 0) |
                (kpc_selected(counter - fixed, KERNEL_MODE) != NONE ? COUNTS_KERNEL : 0);
    }
    flags |= mode == KERNEL_MODE ? PC_IN_KERNEL : 0;
    flags |= is_exact ? PC_IS_EXACT : 0;
    return selector | (uint64_t)counter << 32 | flags << 48;
}

/* One register holds the captured address, so of overflows that coincide only one has it. */
static void advance_counter(struct thread *thread, unsigned counter, uint64_t amount,
                            enum mode mode, bool *has_captured)
{
    struct cpu *cpu = &machine->cpus[thread->cpu];
    uint32_t action = machine->kpc.actionid[counter];
    cpu->since_overflow[counter] += amount;
    if (cpu->since_overflow[counter] < machine->kpc.live_period[counter])
        return;
    cpu->since_overflow[counter] = 0;
    cpu->at_reload[counter] = cpu->counter[counter];
    if (!action)
        return;
    bool is_exact = !*has_captured && can_capture(counter);
    *has_captured |= is_exact;
    uint64_t pc = is_exact && thread->cause ? thread->cause : thread->stack[0];
    trace_write(thread, PERF_OVERFLOW | FUNCTION_START, describe_counter(counter, mode, is_exact),
                cpu->counter[counter], mode == KERNEL_MODE ? XNU_KERNEL_PC : pc, 0);
    samplers_run(thread, action, SAMPLE_DEFERS_USER, false);
}

/* ---- Both ---- */

uint64_t interrupts_limit(const struct cpu *cpu, struct movement moving, uint64_t amount)
{
    for (unsigned id = 0; moving.time && id < MAX_TIMERS; id++)
        if (timer_runs(id))
            amount = smaller(amount, ns_until_timer(cpu, id));
    for (unsigned counter = 0; counter < XNU_MAX_COUNTERS; counter++)
        if (can_overflow(moving, counter))
            amount =
                smaller(amount, machine->kpc.live_period[counter] - cpu->since_overflow[counter]);
    return amount;
}

void interrupts_advance(struct thread *thread, struct movement moving, uint64_t amount,
                        enum mode mode)
{
    bool has_captured = false;
    machine->kdebug.in_interrupt = true;
    for (unsigned counter = 0; counter < XNU_MAX_COUNTERS; counter++)
        if (can_overflow(moving, counter))
            advance_counter(thread, counter, amount, mode, &has_captured);
    if (moving.time)
        advance_timers(thread, amount);
    machine->kdebug.in_interrupt = false;
    if (mode == USER_MODE)
        samplers_return_to_user(thread);
}
