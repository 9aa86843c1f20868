#include "kperf.h"

#include <string.h>

#include "kpc.h"
#include "recount.h"
#include "trace.h"

void kperf_reset(void)
{
    struct kperf *kperf = &machine->kperf;
    *kperf = (struct kperf){
        .action_count = kperf->action_count,
        .timer_count = kperf->timer_count,
        .pet_timer = 999,
        .pet_idle_rate = 15,
    };
    for (unsigned i = 0; i < MAX_ACTIONS; i++)
        kperf->actions[i] = ACTION_AT_REST;
}

static bool trigger_matches(uint32_t debugid)
{
    static const uint32_t masks[16] = {0xff000000, 0xff000003, 0xffff0000,
                                       0xffff0003, 0xfffffffc, 0xffffffff};
    const struct kperf *kperf = &machine->kperf;
    if (debugid >> 24 == PERF_SAMPLE >> 24)
        return false;
    for (unsigned i = 0; i < kperf->trigger_id_count; i++) {
        unsigned type = (unsigned)kperf->trigger.types[i / 2] >> (i % 2 * 4) & 0xf;
        if ((debugid & masks[type]) == kperf->trigger.ids[i])
            return true;
    }
    return false;
}

/* Four values to a record. A lone record has only the start bit. */
static void log_values(struct thread *thread, uint32_t id, uint64_t *values, unsigned count)
{
    for (unsigned i = count; i % 4; i++)
        values[i] = UINT64_C(0xdeadbeef00000000) + i;
    for (unsigned i = 0; i < count; i += 4) {
        uint32_t function = i == 0 ? FUNCTION_START : i + 4 >= count ? FUNCTION_END : 0;
        trace_write(thread, id | function, values[i], values[i + 1], values[i + 2], values[i + 3]);
    }
}

/* Counts down to the one sample that a fault is waiting for. */
static bool fault_is_due(uint32_t *countdown)
{
    return *countdown && --*countdown == 0;
}

static void log_thread_counters(struct thread *thread, bool exiting)
{
    uint64_t values[MAX_VALUES] = {0};
    unsigned count;
    if (kpc_read_thread(thread, values, &count) != 0)
        count = is_intel() ? 32 : kpc_counter_count(KPC_FIXED) + machine->platform.config_count + 1;
    if (exiting && process_of(thread)->real) {
        if (fault_is_due(&machine->faults.zero_exit_sample))
            memset(values, 0, sizeof values);
        if (fault_is_due(&machine->faults.drop_exit_sample))
            return;
    }
    log_values(thread, PERF_THREAD_COUNTERS, values, count);
}

static void log_cpu_counters(struct thread *thread)
{
    uint64_t values[MAX_VALUES];
    unsigned count = kpc_read_cpu(&machine->cpus[thread->cpu], kpc_counting(), values);
    log_values(thread, PERF_CPU_COUNTERS, values, count);
}

static void log_instructions_and_cycles(struct thread *thread)
{
    struct usage all = recount_total(thread->usage);
    struct usage fast = recount_visible(thread->usage[0]);
    trace_write(thread, PERF_INSTRUCTIONS_CYCLES, all.instructions, all.cycles, fast.instructions,
                fast.cycles);
}

void kperf_trigger(struct thread *thread, uint32_t debugid)
{
    uint32_t action_id = machine->kperf.trigger_action;
    if (action_id == 0 || !trigger_matches(debugid))
        return;
    const struct action *action = &machine->kperf.actions[action_id - 1];
    int pid = process_of(thread)->pid;
    if (!action->samplers || (action->pid != -1 && action->pid != pid))
        return;

    trace_write(thread, PERF_SAMPLE | FUNCTION_START, action->samplers, action_id,
                action->userdata ? action->userdata : action_id, 0);
    if (action->samplers & SAMPLER_THREAD_INFO)
        trace_write(thread, PERF_THREAD_INFO, (uint64_t)pid, thread->id, 0, 1);
    if (action->samplers & SAMPLER_INSTRUCTIONS_CYCLES)
        log_instructions_and_cycles(thread);
    if (action->samplers & SAMPLER_PMC_THREAD)
        log_thread_counters(thread, debugid == TRACE_THREAD_EXIT);
    if (action->samplers & SAMPLER_PMC_CPU)
        log_cpu_counters(thread);
    trace_write(thread, PERF_SAMPLE | FUNCTION_END, action->samplers, 0, 0, 0);
}
