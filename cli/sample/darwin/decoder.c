#include "sample/darwin/decoder.h"

#include "base/number.h"
#include "base/text.h"
#include "measure/darwin/thread_ids.h"
#include "os/darwin.h"

#include <stdlib.h>
#include <string.h>

enum { STACK_IS_VALID = 1, OVERFLOW_IN_KERNEL = 1 };

/* arm64e signs return addresses in the bits above these. */
#define ADDRESS_BITS ((UINT64_C(1) << 47) - 1)

typedef struct traced_process {
    uint64_t pid, unique_id; /* the latter is 0 until a record gives it */
    size_t thread_count;
    bool is_member, is_launcher;
    char name[64];
} traced_process;

typedef struct traced_thread {
    uint64_t id; /* 0 once the kernel has freed it */
    size_t process;
    uint64_t waiting, waiting_in_kernel; /* samples that have asked for a stack */
    uint64_t sampled_ticks;              /* of the latest of those */
    bool has_overflowed_in_kernel;
    uint64_t *frames; /* of a stack that is arriving, or NULL */
    size_t arrived, own_count;
} traced_thread;

static traced_process *member(const decoder *d, uint64_t pid)
{
    size_t index = hwt_map_get(&d->process_by_pid, pid);
    return index != HWT_ABSENT && d->processes[index].is_member ? &d->processes[index] : NULL;
}

static traced_thread *thread_of(const decoder *d, uint64_t id)
{
    size_t index = hwt_map_get(&d->thread_by_id, id);
    return index == HWT_ABSENT || !d->threads[index].id ? NULL : &d->threads[index];
}

/* A pid that is used again takes its old entry, once that has no threads. */
static traced_process *add_process(decoder *d, uint64_t pid, uint64_t parent_pid)
{
    hwt_arena *arena = d->sink->arena;
    size_t index = hwt_map_get(&d->process_by_pid, pid);
    if (index == HWT_ABSENT || d->processes[index].thread_count) {
        index = d->process_count;
        traced_process *all = hwt_arena_grow(arena, d->processes, index, sizeof *all);
        arena->failed |= !all || !hwt_map_put(&d->process_by_pid, pid, index);
        if (!all || arena->failed)
            return NULL;
        d->processes = all;
        d->process_count++;
    }
    d->processes[index] = (traced_process){.pid = pid, .is_member = true};
    spaces_add(&d->sink->symbols.spaces, pid, parent_pid);
    return &d->processes[index];
}

/* Drops the freed threads if they are many, so that a long run takes no more memory. */
static bool make_room_for_thread(decoder *d)
{
    if (d->thread_count < d->thread_room)
        return true;
    if (d->freed_count <= d->thread_count / 2) {
        size_t room = 2 * d->thread_room + 16;
        traced_thread *all = realloc(d->threads, room * sizeof *all);
        if (all) {
            d->threads = all;
            d->thread_room = room;
        }
        return all != NULL;
    }
    hwt_map_free(&d->thread_by_id);
    d->thread_by_id = (hwt_map){0};
    size_t kept = 0;
    bool is_indexed = true;
    for (size_t i = 0; i < d->thread_count; i++)
        if (d->threads[i].id) {
            is_indexed &= hwt_map_put(&d->thread_by_id, d->threads[i].id, kept);
            d->threads[kept++] = d->threads[i];
        }
    d->thread_count = kept;
    d->freed_count = 0;
    return is_indexed;
}

static traced_thread *add_thread(decoder *d, uint64_t id, traced_process *process)
{
    if (!make_room_for_thread(d) || !hwt_map_put(&d->thread_by_id, id, d->thread_count)) {
        d->sink->arena->failed = true;
        return NULL;
    }
    /* If the record of its start was lost, its process may have been taken for dead. */
    if (process->thread_count++ == 0 && !spaces_find(&d->sink->symbols.spaces, process->pid))
        spaces_add(&d->sink->symbols.spaces, process->pid, 0);
    d->threads[d->thread_count] =
        (traced_thread){.id = id, .process = (size_t)(process - d->processes)};
    return &d->threads[d->thread_count++];
}

void decoder_follow(decoder *d, pid_t pid, bool is_running)
{
    traced_process *root = add_process(d, (uint64_t)pid, 0);
    if (!root)
        return;
    root->is_launcher = !is_running;
    uint64_t unused;
    hwt_os_unique_ids(pid, &root->unique_id, &unused);
    /* A child is known by the thread that made it, so those that exist already must be. */
    size_t count;
    uint64_t *ids = list_thread_ids(pid, &count);
    d->sink->arena->failed |= !ids;
    for (size_t i = 0; ids && i < count; i++)
        add_thread(d, ids[i], root);
    free(ids);
}

/* Unique ids only rise, so a new thread of an older process, such as the kernel, is no child. */
static void note_new_thread(decoder *d, const kdebug_record *r)
{
    uint64_t id = r->arguments[0], pid = r->arguments[1], unique_id = r->arguments[3];
    traced_process *process = member(d, pid);
    if (process && process->unique_id && process->unique_id != unique_id) {
        process->is_member = false;
        process = NULL;
    }
    const traced_thread *creator = thread_of(d, r->thread);
    if (!process && creator && pid != 0 && unique_id > d->processes[creator->process].unique_id)
        process = add_process(d, pid, d->processes[creator->process].pid);
    if (!process)
        return;
    process->unique_id = unique_id;
    if (!thread_of(d, id))
        add_thread(d, id, process);
}

static void note_exec(decoder *d, uint64_t pid)
{
    traced_process *process = member(d, pid);
    if (!process)
        return;
    sink_note_exec(d->sink, pid);
    for (size_t i = 0; i < HWT_LENGTH(d->misses); i++)
        if (d->misses[i].pid == pid)
            d->misses[i].until_ticks = 0;
    process->is_launcher = false;
    process->name[0] = '\0';
}

static void add_waiting(decoder *d, traced_thread *thread, raw_sample sample)
{
    traced_process *process = &d->processes[thread->process];
    if (!thread->waiting)
        return;
    if (!*process->name &&
        hwt_os_process_name((pid_t)process->pid, process->name, sizeof process->name))
        process->name[0] = '\0';
    sample.thread = (thread_info){process->pid, thread->id, process->name};
    if (d->tick_denominator)
        sample.time_ns = hwt_scale(thread->sampled_ticks, d->tick_numerator, d->tick_denominator);
    const uint64_t counts[] = {thread->waiting - thread->waiting_in_kernel,
                               thread->waiting_in_kernel};
    for (size_t in_kernel = 0; in_kernel < HWT_LENGTH(counts) && !process->is_launcher;
         in_kernel++) {
        sample.is_in_kernel = in_kernel || sample.depth == 0;
        sample.count = counts[in_kernel];
        sample.value = sample.count * d->period;
        if (sample.count)
            sink_add(d->sink, &sample);
    }
    thread->waiting = thread->waiting_in_kernel = 0;
}

static bool has_exec_ahead(const kdebug_record *r, const kdebug_record *end, uint64_t pid)
{
    for (; r < end; r++)
        if (r->id == KDEBUG_EXEC && r->arguments[0] == pid)
            return true;
    return false;
}

/* Where an address of a sample comes from, in the order of how surely it is code. */
typedef enum address_role { AS_HINT, AS_CALLER, AS_LEAF } address_role;

typedef enum look_up_result { IS_CODE, IS_NOT_CODE, CANNOT_ASK } look_up_result;

/* A hint is often any number at all, and must not hide a caller in code that was loaded later. */
static bool is_known_miss(const decoder *d, uint64_t pid, uint64_t address, address_role role,
                          uint64_t ticks)
{
    for (size_t i = 0; role != AS_LEAF && i < HWT_LENGTH(d->misses); i++) {
        const struct miss *miss = &d->misses[i];
        if (miss->pid == pid && address >= miss->range.start && address < miss->range.end &&
            ticks < miss->until_ticks && (role == AS_HINT || miss->was_a_caller))
            return true;
    }
    return false;
}

/*
 * The kernel describes the present, so after an exec the mappings would be another program's. Each
 * question walks a region's pages under the subject's locks, so answers are kept.
 */
static look_up_result look_up(decoder *d, space *s, uint64_t address, address_role role,
                              const kdebug_record *r, const kdebug_record *end)
{
    if (space_look_up(s, address))
        return IS_CODE;
    if (s && (!address || is_known_miss(d, s->pid, address, role, r->ticks)))
        return IS_NOT_CODE;
    if (!s || has_exec_ahead(r, end, s->pid))
        return CANNOT_ASK;
    struct miss miss = {
        .pid = s->pid, .until_ticks = r->ticks + d->miss_ticks, .was_a_caller = role == AS_CALLER};
    bool has_answer = mappings_look_up(&d->sink->symbols, s, address, &miss.range);
    if (space_look_up(s, address))
        return IS_CODE;
    d->misses[d->miss_count++ % HWT_LENGTH(d->misses)] = miss;
    return has_answer ? IS_NOT_CODE : CANNOT_ASK;
}

/* The last frame of a thread's own is a hint. */
static void finish_stack(decoder *d, traced_thread *thread, const kdebug_record *r,
                         const kdebug_record *end)
{
    const traced_process *process = &d->processes[thread->process];
    space *s = spaces_find(&d->sink->symbols.spaces, process->pid);
    uint64_t *frames = thread->frames;
    size_t depth = thread->own_count - 1;
    for (size_t i = 0; i <= depth; i++)
        frames[i] &= ADDRESS_BITS;
    look_up_result leaf = look_up(d, s, frames[0], AS_LEAF, r, end);
    if (leaf != IS_CODE && !process->is_launcher)
        *(leaf == CANNOT_ASK ? &d->too_late : &d->unloaded) += thread->waiting;
    /* The sink ends a stack at the first caller that is not code, so asking further is waste. */
    for (size_t i = 1; i < depth; i++)
        if (look_up(d, s, frames[i], AS_CALLER, r, end) != IS_CODE)
            break;
    bool has_link =
        d->has_link_register && look_up(d, s, frames[depth], AS_HINT, r, end) == IS_CODE;
    add_waiting(d, thread,
                (raw_sample){.space = s,
                             .addresses = frames,
                             .depth = depth,
                             .link_register = has_link ? frames[depth] : 0});
    free(thread->frames);
    thread->frames = NULL;
}

/* Flags, the number of frames, and where and how many frames of Swift's async stack follow. */
static void begin_stack(decoder *d, traced_thread *thread, const uint64_t *arguments)
{
    free(thread->frames);
    thread->frames = NULL;
    uint64_t count = arguments[1];
    if (!(arguments[0] & STACK_IS_VALID) || count < 2 || count > MAX_RAW_DEPTH) {
        add_waiting(d, thread, (raw_sample){0});
        return;
    }
    thread->own_count = count;
    thread->arrived = 0;
    thread->frames = calloc(count + 4, sizeof *thread->frames);
    d->sink->arena->failed |= !thread->frames;
}

static void note_trigger(traced_thread *thread, const kdebug_record *r)
{
    thread->sampled_ticks = r->ticks;
    thread->waiting++;
    thread->waiting_in_kernel += thread->has_overflowed_in_kernel;
    thread->has_overflowed_in_kernel = false;
}

static void read_own_record(decoder *d, traced_thread *thread, const kdebug_record *r,
                            const kdebug_record *end)
{
    switch (r->id) {
    case KDEBUG_OVERFLOW | KDEBUG_START:
        thread->has_overflowed_in_kernel = r->arguments[0] >> 48 & OVERFLOW_IN_KERNEL;
        break;
    case KDEBUG_SAMPLE | KDEBUG_START:
        /* The sample that later brings the stack has no flags. */
        if (r->arguments[3])
            note_trigger(thread, r);
        break;
    case KDEBUG_STACK_HEADER:
        begin_stack(d, thread, r->arguments);
        break;
    case KDEBUG_STACK_FRAMES:
        if (!thread->frames)
            break;
        memcpy(thread->frames + thread->arrived, r->arguments, sizeof r->arguments);
        thread->arrived += HWT_LENGTH(r->arguments);
        if (thread->arrived >= thread->own_count)
            finish_stack(d, thread, r, end);
        break;
    case KDEBUG_THREAD_EXIT:
        add_waiting(d, thread, (raw_sample){0});
        break;
    default:
        break;
    }
}

static void note_freed(decoder *d, traced_thread *thread)
{
    if (!thread)
        return;
    add_waiting(d, thread, (raw_sample){0});
    traced_process *process = &d->processes[thread->process];
    space *s = spaces_find(&d->sink->symbols.spaces, process->pid);
    if (--process->thread_count == 0 && process->is_member && s)
        spaces_remove(s);
    free(thread->frames);
    *thread = (traced_thread){0};
    d->freed_count++;
}

/* What is half read may belong with records that are gone, and an exec may be among those. */
static void note_loss(decoder *d)
{
    sink_event(d->sink, 0)->lost++;
    for (traced_thread *thread = d->threads; thread && thread < d->threads + d->thread_count;
         thread++) {
        free(thread->frames);
        *thread = (traced_thread){.id = thread->id, .process = thread->process};
    }
    for (size_t i = 0; i < d->process_count; i++) {
        traced_process *process = &d->processes[i];
        char name[sizeof process->name];
        process->is_launcher = false;
        /* The dead keep their mappings, which could not be asked for again. */
        if (process->is_member && process->thread_count &&
            !hwt_os_process_name((pid_t)process->pid, name, sizeof name))
            note_exec(d, process->pid);
    }
}

void decoder_add(const kdebug_record *records, size_t count, void *context)
{
    decoder *d = context;
    for (const kdebug_record *r = records; r < records + count && !d->sink->arena->failed; r++) {
        traced_thread *thread = thread_of(d, r->thread);
        if (r->id == KDEBUG_LOST || r->id == KDEBUG_OUT_OF_ORDER)
            note_loss(d);
        else if (r->id == KDEBUG_NEW_THREAD)
            note_new_thread(d, r);
        else if (r->id == KDEBUG_EXEC)
            note_exec(d, r->arguments[0]);
        else if (r->id == KDEBUG_THREAD_FREED)
            note_freed(d, thread_of(d, r->arguments[0]));
        else if (thread)
            read_own_record(d, thread, r, records + count);
        else if (r->id == KDEBUG_THREAD_INFO && member(d, r->arguments[0]) &&
                 (thread = add_thread(d, r->thread, member(d, r->arguments[0]))))
            note_trigger(thread, r);
    }
}

void decoder_finish(decoder *d)
{
    for (size_t i = 0; i < d->thread_count; i++)
        if (d->threads[i].waiting)
            add_waiting(d, &d->threads[i], (raw_sample){0});
}

void decoder_free(decoder *d)
{
    for (size_t i = 0; i < d->thread_count; i++)
        free(d->threads[i].frames);
    free(d->threads);
    hwt_map_free(&d->process_by_pid);
    hwt_map_free(&d->thread_by_id);
    *d = (decoder){0};
}
