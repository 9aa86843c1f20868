#include "samplers.h"

#include <string.h>

#include "kpc.h"
#include "recount.h"
#include "trace.h"

enum { STACK_VALID = 0x01, STACK_64_BIT = 0x04, STACK_TRUNCATED = 0x10, STACK_OF_WORDS = 0x40 };
enum { STACK_WILL_FOLLOW = 0x02 };

/* Running and runnable, or waiting; with the inverse in the upper half. */
#define RUN_STATE UINT64_C(0xfffc0003)
#define WAIT_STATE UINT64_C(0xfffb0004)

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

static void log_times(struct thread *thread)
{
    struct usage all = recount_total(thread->usage);
    uint64_t user = ticks_from_ns(all.user_ns), system = ticks_from_ns(all.system_ns);
    trace_write(thread, PERF_THREAD_TIMES, user, system, 0, 0);
    trace_write(thread, PERF_THREAD_RUNNABLE_TIME, user + system + ticks_from_ns(thread->ready_ns),
                0, 0, 0);
}

static void log_thread_info(struct thread *writer, const struct thread *thread)
{
    trace_write(writer, PERF_THREAD_INFO, (uint64_t)process_of(thread)->pid, thread->id, 0,
                thread->blocked_since ? WAIT_STATE : RUN_STATE);
}

/* The hint takes one place of `depth`. A stack that just fills the rest counts as truncated. */
static void log_user_stack(struct thread *writer, const struct thread *thread, uint32_t depth)
{
    uint64_t frames[MAX_USER_DEPTH + 3] = {0};
    uint32_t count = thread->stack_depth ? thread->stack_depth : 1;
    uint64_t flags = STACK_VALID | STACK_64_BIT | STACK_OF_WORDS;
    if (count >= depth - 1) {
        count = depth - 1;
        flags |= STACK_TRUNCATED;
    }
    memcpy(frames, thread->stack, count * sizeof *frames);
    frames[count++] = thread->stack_hint;
    trace_write(writer, PERF_USER_STACK_HEADER, flags, count, 0, 0);
    for (const uint64_t *four = frames; four < frames + count; four += 4)
        trace_write(writer, PERF_USER_STACK_DATA, four[0], four[1], four[2], four[3]);
}

/*
 * XNU keeps the depth just above the action's id, in one word, and wipes both when it stores the
 * id. So the depth is lost, and a repeated request passes for a new one unless the depth is 256,
 * which does not fit its 8 bits. Returns whether the request counts as new.
 */
static bool defer_user_stack(struct thread *thread, uint32_t action_id, uint32_t depth)
{
    bool is_new = thread->stack_action != action_id || depth != MAX_USER_DEPTH;
    thread->stack_action = action_id;
    thread->stack_limit = machine->faults.keep_stack_depth ? depth : MAX_USER_DEPTH;
    return is_new;
}

void samplers_return_to_user(struct thread *thread)
{
    const uint32_t samplers = SAMPLER_USER_STACK | SAMPLER_THREAD_INFO;
    uint32_t action_id = thread->stack_action;
    if (!action_id)
        return;
    thread->stack_action = 0;
    trace_write(thread, PERF_SAMPLE | FUNCTION_START, samplers, action_id, 0, 0);
    log_user_stack(thread, thread, thread->stack_limit);
    log_thread_info(thread, thread);
    trace_write(thread, PERF_SAMPLE | FUNCTION_END, samplers, 0, 0, 0);
}

void samplers_inspect(struct thread *writer, const struct thread *thread, uint32_t action_id,
                      bool has_stack)
{
    enum { OF_IDLE_THREADS = 0x02, WITHOUT_STACKS = 0x04, OF_THREAD_ONLY = 0x100 };
    if (action_id > machine->kperf.action_count)
        return;
    const struct action *action = &machine->kperf.actions[action_id - 1];
    uint32_t samplers =
        action->samplers & (SAMPLER_THREAD_INFO | (has_stack ? SAMPLER_USER_STACK : 0));
    if (!samplers)
        return;
    if (action->pid == -1 || action->pid == process_of(thread)->pid) {
        trace_write(writer, PERF_SAMPLE | FUNCTION_START, samplers, action_id, action->userdata,
                    OF_IDLE_THREADS | OF_THREAD_ONLY | (has_stack ? 0 : WITHOUT_STACKS));
        if (samplers & SAMPLER_THREAD_INFO)
            log_thread_info(writer, thread);
        trace_write(writer, PERF_SAMPLE | FUNCTION_END, samplers, 0, 0, 0);
    }
    trace_write(writer, PERF_SAMPLE | FUNCTION_START, samplers, action_id, 0, 0);
    if (samplers & SAMPLER_USER_STACK)
        log_user_stack(writer, thread, action->user_depth);
    if (samplers & SAMPLER_THREAD_INFO)
        log_thread_info(writer, thread);
    trace_write(writer, PERF_SAMPLE | FUNCTION_END, samplers, 0, 0, 0);
}

void samplers_run(struct thread *thread, uint32_t action_id, uint32_t flags, bool exiting)
{
    if (action_id == 0 || action_id > machine->kperf.action_count)
        return;
    const struct action *action = &machine->kperf.actions[action_id - 1];
    int pid = process_of(thread)->pid;
    if (action->pid != -1 && action->pid != pid)
        return;
    bool stack_follows = action->samplers & SAMPLER_USER_STACK && pid != 0 &&
                         defer_user_stack(thread, action_id, action->user_depth);
    if (!(action->samplers & ~(uint32_t)SAMPLER_USER_STACK))
        return;

    trace_write(thread, PERF_SAMPLE | FUNCTION_START, action->samplers, action_id, action->userdata,
                flags);
    if (action->samplers & SAMPLER_THREAD_INFO)
        log_thread_info(thread, thread);
    if (action->samplers & SAMPLER_SCHEDULING)
        log_times(thread);
    if (action->samplers & SAMPLER_INSTRUCTIONS_CYCLES)
        log_instructions_and_cycles(thread);
    if (action->samplers & SAMPLER_PMC_THREAD)
        log_thread_counters(thread, exiting);
    if (action->samplers & SAMPLER_PMC_CPU)
        log_cpu_counters(thread);
    trace_write(thread, PERF_SAMPLE | FUNCTION_END, action->samplers,
                stack_follows ? STACK_WILL_FOLLOW : 0, 0, 0);
}
