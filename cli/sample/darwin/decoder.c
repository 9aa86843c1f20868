/*
 * A trigger (a timer, an overflow or the end of a wait) only asks for the thread's stack, which
 * follows when the thread returns to user mode. Every trigger until then shares that one stack.
 */
#include "sample/darwin/decoder.h"

#include "base/number.h"
#include "base/text.h"
#include "os/darwin.h"

enum { OVERFLOW_IN_KERNEL = 1, ADDRESS_IS_EXACT = 8, THREAD_IS_WAITING = 4 };

static const user_stack no_stack;

static size_t event_count(const decoder *d)
{
    return d->tree.sink->builder.profile.event_count;
}

static uint64_t ns_of(const decoder *d, uint64_t ticks)
{
    return hwt_scale(ticks, d->tick_numerator, d->tick_denominator);
}

static uint64_t ticks_between(uint64_t start, uint64_t end)
{
    return end > start ? end - start : 0;
}

static traced_process *process_of(const decoder *d, const traced_thread *thread)
{
    return &d->tree.processes[thread->process];
}

static space *space_of(const decoder *d, const traced_thread *thread)
{
    return spaces_find(&d->tree.sink->symbols.spaces, process_of(d, thread)->pid);
}

/* ---- Into the sink ---- */

/* The launcher's are dropped. */
static void add_sample(decoder *d, const traced_thread *thread, const user_stack *stack,
                       raw_sample sample)
{
    traced_process *process = process_of(d, thread);
    if (process->is_launcher || thread->is_launcher || !sample.value)
        return;
    if (!*process->name &&
        hwt_os_process_name((pid_t)process->pid, process->name, sizeof process->name))
        process->name[0] = '\0';
    sample.thread = (thread_info){process->pid, thread->id, process->name};
    sample.space = space_of(d, thread);
    sample.addresses = stack->frames;
    sample.depth = stack->depth;
    sample.link_register = stack->link_register;
    sample.is_in_kernel |= stack->depth == 0 && !sample.is_off_cpu;
    if (!sample.is_off_cpu)
        sink_add(d->tree.sink, &sample);
    else if (!sink_add_wait(d->tree.sink, &sample))
        return;
    if (stack->leaf != IS_CODE)
        *(stack->leaf == CANNOT_ASK ? &d->too_late : &d->unloaded) +=
            sample.is_off_cpu ? 1 : sample.count;
    d->events[sample.event].exact_samples += sample.exact_address != 0;
}

static void add_wait(decoder *d, const traced_thread *thread, const user_stack *stack,
                     uint64_t start, uint64_t length, const char *placeholder)
{
    for (size_t i = 0; i < event_count(d); i++)
        if (d->events[i].has_waits)
            add_sample(d, thread, stack,
                       (raw_sample){.placeholder = placeholder,
                                    .value = ns_of(d, length),
                                    .time_ns = ns_of(d, start),
                                    .event = (uint16_t)i,
                                    .is_off_cpu = true});
}

static void add_pending(decoder *d, traced_thread *thread, uint16_t event, const user_stack *stack)
{
    pending_samples *p = &thread->pending[event];
    uint64_t exact = stack->depth && p->exact_address &&
                     find_instruction(&d->finder, space_of(d, thread), p->exact_address);
    const raw_sample kinds[] = {{.count = exact, .exact_address = p->exact_address},
                                {.count = p->count - p->count_in_kernel - exact},
                                {.count = p->count_in_kernel, .is_in_kernel = true}};
    for (size_t i = 0; i < HWT_LENGTH(kinds); i++) {
        raw_sample sample = kinds[i];
        sample.event = event;
        sample.value = sample.count * d->events[event].period;
        sample.time_ns = ns_of(d, p->ticks);
        add_sample(d, thread, stack, sample);
    }
    *p = (pending_samples){0};
}

static bool has_blocked_stack(const decoder *d, const traced_thread *thread)
{
    return thread->blocked.frames && thread->blocked_image == process_of(d, thread)->image;
}

/* A thread that is woken to die gives no stack, but PET may have seen where it waited. */
static void credit(decoder *d, traced_thread *thread, const user_stack *stack)
{
    for (size_t i = 0; i < event_count(d); i++)
        if (thread->pending[i].count)
            add_pending(d, thread, (uint16_t)i, stack);
    if (!stack->depth && has_blocked_stack(d, thread))
        stack = &thread->blocked;
    add_wait(d, thread, stack, thread->wait_start, thread->wait_ticks,
             stack->depth ? NULL : WAITING_MODULE);
    if (!stack->depth && !thread->is_launcher)
        d->stackless_ns += stretches_overlap(&d->tree.sink->kept, ns_of(d, thread->wait_start),
                                             ns_of(d, thread->wait_ticks));
    thread->wait_ticks = 0;
    stack_clear(&thread->blocked);
}

/* ---- Triggers ---- */

/* Of the timer's two samples, the one that later brings the stack has no flags. */
static bool is_trigger(const kdebug_record *r)
{
    return r->id == (KDEBUG_OVERFLOW | KDEBUG_START) ||
           (r->id == (KDEBUG_SAMPLE | KDEBUG_START) && r->arguments[1] == ACTION_OF_TIMER &&
            r->arguments[3]);
}

/* Events that are the same to the hardware share a counter. */
static void note_trigger(decoder *d, traced_thread *thread, const kdebug_record *r)
{
    bool is_overflow = r->id == (KDEBUG_OVERFLOW | KDEBUG_START);
    int counter = is_overflow ? (uint8_t)(r->arguments[0] >> 32) : BY_TIMER;
    uint64_t flags = is_overflow ? r->arguments[0] >> 48 : 0;
    thread->seen_ticks = r->ticks;
    if (!stretches_have(&d->tree.sink->kept, ns_of(d, r->ticks)))
        return;
    for (size_t i = 0; i < event_count(d); i++) {
        if (d->events[i].counter != counter)
            continue;
        pending_samples *p = &thread->pending[i];
        p->count++;
        p->ticks = r->ticks;
        /* In the kernel, XNU takes even a captured address for one of its own, and spoils it. */
        if (flags & OVERFLOW_IN_KERNEL)
            p->count_in_kernel++;
        else if (flags & ADDRESS_IS_EXACT)
            p->exact_address = r->arguments[2];
    }
}

/* Only the part since the thread has been followed counts. */
static void note_wait(traced_thread *thread, uint64_t length, uint64_t end)
{
    uint64_t longest = ticks_between(thread->since_ticks, end);
    thread->seen_ticks = end;
    /* When a thread first runs, XNU reports a wait since the boot. */
    if (length > longest)
        length = thread->was_born ? 0 : longest;
    if (!thread->wait_ticks)
        thread->wait_start = end - length;
    thread->wait_ticks += length;
}

/* XNU gives only a thread's running total of the time that it waited for a CPU, and no stack. */
static void note_runnable_time(decoder *d, traced_thread *thread, const kdebug_record *r)
{
    uint64_t ready = ticks_between(thread->cpu_ticks, r->arguments[0]);
    uint64_t length = ticks_between(thread->ready_ticks, ready);
    if ((thread->has_times || thread->was_born) && !thread->is_replaced)
        add_wait(d, thread, &no_stack, ticks_between(length, r->ticks), length, PREEMPTED_MODULE);
    thread->ready_ticks += length;
    thread->has_times = true;
}

/* ---- Totals ---- */

static void count_lifetime(decoder *d, const traced_thread *thread, uint64_t end)
{
    for (size_t i = 0; i < event_count(d); i++)
        if (d->events[i].has_waits && !thread->is_launcher)
            d->events[i].counted += ns_of(d, ticks_between(thread->since_ticks, end));
}

/* An exec copies a thread's times to its successor, but not its counters. */
static void count_times(decoder *d, const traced_thread *thread)
{
    for (size_t i = 0; i < event_count(d) && thread->has_exited && !thread->is_replaced; i++)
        if (d->events[i].counter == BY_TIMER && !d->events[i].has_waits)
            d->events[i].counted += ns_of(d, thread->cpu_ticks);
}

static void count_counters(decoder *d, traced_thread *thread, const kdebug_record *r)
{
    for (size_t i = 0; i < event_count(d) && !thread->is_launcher; i++) {
        size_t place = (size_t)d->events[i].counter - thread->counters_read;
        if (d->events[i].counter != BY_TIMER && place < HWT_LENGTH(r->arguments))
            d->events[i].counted += r->arguments[place];
    }
    thread->counters_read += HWT_LENGTH(r->arguments);
}

/* ---- Records ---- */

static void read_own_record(decoder *d, traced_thread *thread, const kdebug_record *r)
{
    switch (r->id) {
    case KDEBUG_WAIT:
        note_wait(thread, r->arguments[0], r->ticks);
        break;
    case KDEBUG_STACK_HEADER:
        if (!stack_begin(&thread->arriving, r, d->tree.sink->arena))
            credit(d, thread, &no_stack);
        break;
    case KDEBUG_STACK_FRAMES:
        if (!stack_add_frames(&thread->arriving, r))
            break;
        find_stack(&d->finder, space_of(d, thread), &thread->arriving);
        credit(d, thread, &thread->arriving);
        stack_clear(&thread->arriving);
        break;
    case KDEBUG_THREAD_EXIT:
        credit(d, thread, &no_stack);
        count_lifetime(d, thread, r->ticks);
        thread->has_exited = true;
        break;
    case KDEBUG_THREAD_TIMES:
        thread->cpu_ticks = r->arguments[0] + r->arguments[1];
        count_times(d, thread);
        break;
    case KDEBUG_THREAD_RUNNABLE:
        note_runnable_time(d, thread, r);
        break;
    case KDEBUG_THREAD_CYCLES:
        d->cycles += thread->is_replaced ? 0 : r->arguments[1];
        d->fastest_cycles += thread->is_replaced ? 0 : r->arguments[3];
        break;
    default:
        if ((r->id & ~(uint32_t)KDEBUG_FUNCTION_BITS) == KDEBUG_THREAD_COUNTERS)
            count_counters(d, thread, r);
    }
}

/* PET's thread writes another's information, and then that thread's stack. */
static void note_thread_info(decoder *d, const kdebug_record *r)
{
    traced_thread *found = tree_note_thread_info(&d->tree, r);
    if (found && found->id == d->stray_trigger.thread) {
        note_trigger(d, found, &d->stray_trigger);
        d->stray_trigger.thread = 0;
    }
    if (r->arguments[1] != r->thread) {
        d->inspector = r->thread;
        d->inspected = r->arguments[3] & THREAD_IS_WAITING ? r->arguments[1] : 0;
    }
}

static void read_inspectors_record(decoder *d, const kdebug_record *r)
{
    traced_thread *thread = tree_thread(&d->tree, d->inspected);
    if (thread && r->id == KDEBUG_STACK_HEADER)
        stack_begin(&d->inspected_stack, r, d->tree.sink->arena);
    if (!thread || r->id != KDEBUG_STACK_FRAMES || !stack_add_frames(&d->inspected_stack, r))
        return;
    find_stack(&d->finder, space_of(d, thread), &d->inspected_stack);
    stack_clear(&thread->blocked);
    thread->blocked = d->inspected_stack;
    thread->blocked_image = process_of(d, thread)->image;
    d->inspected_stack = no_stack;
}

static void note_exec(decoder *d, traced_process *process, traced_thread *successor)
{
    if (!process)
        return;
    tree_note_exec(&d->tree, process, successor);
    forget_misses(&d->finder, process->pid);
}

static void note_freed(decoder *d, traced_thread *thread)
{
    if (!thread)
        return;
    credit(d, thread, &no_stack);
    tree_remove_thread(&d->tree, thread);
}

/* What is half read may belong with records that are gone, and an exec may be among those. */
static void note_loss(decoder *d, uint64_t ticks)
{
    d->has_lost = true;
    d->inspected = d->stray_trigger.thread = 0;
    stack_clear(&d->inspected_stack);
    for (size_t i = 0; i < event_count(d); i++)
        sink_event(d->tree.sink, i)->lost++;
    for (size_t i = 0; i < d->tree.thread_count; i++) {
        traced_thread *thread = &d->tree.threads[i];
        stack_clear(&thread->arriving);
        stack_clear(&thread->blocked);
        for (size_t event = 0; thread->id && event < event_count(d); event++)
            thread->pending[event] = (pending_samples){0};
        thread->wait_ticks = thread->replaces = 0;
        thread->seen_ticks = ticks;
    }
    for (size_t i = 0; i < d->tree.process_count; i++) {
        traced_process *process = &d->tree.processes[i];
        char name[sizeof process->name];
        process->is_launcher = false;
        /* The dead keep their mappings, which could not be asked for again. */
        if (process->is_member && process->thread_count &&
            !hwt_os_process_name((pid_t)process->pid, name, sizeof name))
            note_exec(d, process, NULL);
    }
}

void decoder_add(const kdebug_record *records, size_t count, void *context)
{
    decoder *d = context;
    for (size_t i = 0; i < count && !d->tree.sink->arena->failed; i++) {
        const kdebug_record *r = &records[i];
        traced_thread *thread = tree_thread(&d->tree, r->thread);
        d->finder.now = r;
        d->finder.end = records + count;
        if (r->id == KDEBUG_LOST || r->id == KDEBUG_OUT_OF_ORDER)
            note_loss(d, r->ticks);
        else if (r->id == KDEBUG_NEW_THREAD)
            tree_note_new_thread(&d->tree, r);
        else if (r->id == KDEBUG_EXEC)
            note_exec(d, tree_process(&d->tree, r->arguments[0]), thread);
        else if (r->id == KDEBUG_THREAD_FREED)
            note_freed(d, tree_thread(&d->tree, r->arguments[0]));
        else if (r->id == KDEBUG_THREAD_INFO)
            note_thread_info(d, r);
        else if (is_trigger(r) && thread)
            note_trigger(d, thread, r);
        else if (is_trigger(r))
            d->stray_trigger = *r;
        else if (thread)
            read_own_record(d, thread, r);
        else if (r->thread == d->inspector)
            read_inspectors_record(d, r);
    }
}

/* One that has missed two of the timer's samples is off the CPU, unless its exit was lost. */
static bool is_waiting(const decoder *d, const traced_thread *thread, uint64_t silent_ticks)
{
    for (size_t i = 0; i < event_count(d); i++)
        if (d->events[i].has_waits)
            return has_blocked_stack(d, thread) ||
                   (!d->has_lost && ns_of(d, silent_ticks) > 2 * d->events[i].period);
    return false;
}

bool decoder_finish(decoder *d, uint64_t ticks)
{
    bool have_all_exited = true;
    for (size_t i = 0; i < d->tree.thread_count; i++) {
        traced_thread *thread = &d->tree.threads[i];
        bool is_running = thread->id && !thread->has_exited && !thread->is_launcher;
        /* The thread that called exec can exit late; one made for a failed exec never runs. */
        have_all_exited &= !is_running || thread->replaces;
        if (is_running && !thread->replaces && !thread->is_replaced) {
            uint64_t silent_ticks = ticks_between(thread->seen_ticks, ticks);
            if (is_waiting(d, thread, silent_ticks))
                note_wait(thread, silent_ticks, ticks);
            count_lifetime(d, thread, ticks);
        }
        if (thread->id)
            credit(d, thread, &no_stack);
    }
    return have_all_exited;
}

void decoder_free(decoder *d)
{
    tree_free(&d->tree);
    stack_clear(&d->inspected_stack);
    *d = (decoder){0};
}
