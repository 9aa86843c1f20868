#include "profile/darwin/decoder.h"

#include "base/text.h"
#include "os/darwin.h"
#include "profile/darwin/regions.h"

#include <stdlib.h>
#include <string.h>

enum { STACK_IS_VALID = 1, OVERFLOW_IN_KERNEL = 1, LIST_THREAD_IDS = 28, MOST_THREADS = 1 << 15 };

/* arm64e signs return addresses in the bits above these. */
#define ADDRESS_BITS ((UINT64_C(1) << 47) - 1)

typedef struct traced_process {
    uint64_t pid, unique_id; /* the latter is 0 until a record gives it */
    bool is_member, is_launcher;
    char name[64];
} traced_process;

typedef struct traced_thread {
    uint64_t id;
    size_t process;
    uint64_t waiting, waiting_in_kernel; /* samples that have asked for a stack */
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
    return index == HWT_ABSENT ? NULL : &d->threads[index];
}

static traced_process *add_process(decoder *d, uint64_t pid, uint64_t parent_pid)
{
    hwt_arena *arena = &d->store->arena;
    traced_process *all = hwt_arena_grow(arena, d->processes, d->process_count, sizeof *all);
    arena->failed |= all && !hwt_map_put(&d->process_by_pid, pid, d->process_count);
    if (arena->failed)
        return NULL;
    d->processes = all;
    all[d->process_count] = (traced_process){.pid = pid, .is_member = true};
    spaces_add(&d->store->spaces, pid, parent_pid);
    return &all[d->process_count++];
}

static traced_thread *add_thread(decoder *d, uint64_t id, const traced_process *process)
{
    hwt_arena *arena = &d->store->arena;
    traced_thread *all = hwt_arena_grow(arena, d->threads, d->thread_count, sizeof *all);
    arena->failed |= all && !hwt_map_put(&d->thread_by_id, id, d->thread_count);
    if (arena->failed)
        return NULL;
    d->threads = all;
    all[d->thread_count] = (traced_thread){.id = id, .process = (size_t)(process - d->processes)};
    return &all[d->thread_count++];
}

void decoder_follow(decoder *d, pid_t pid, bool is_running)
{
    traced_process *root = add_process(d, (uint64_t)pid, 0);
    size_t size = MOST_THREADS * sizeof(uint64_t);
    uint64_t *ids = root ? malloc(size) : NULL;
    if (root)
        root->is_launcher = !is_running;
    /* A child is known by the thread that made it, so those that exist already must be. */
    if (ids && hwt_os_process_info(pid, LIST_THREAD_IDS, 0, ids, &size) == 0)
        for (size_t i = 0; i < size / sizeof *ids; i++)
            add_thread(d, ids[i], root);
    free(ids);
}

/* Unique ids only rise, so a thread made for an older process, such as the kernel, admits nobody.
 */
static void note_birth(decoder *d, const hwt_kdebug_record *r)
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
    space *s = process ? spaces_find(&d->store->spaces, pid) : NULL;
    if (!s)
        return;
    space_clear(&d->store->spaces, s);
    process->is_launcher = false;
    process->name[0] = '\0';
}

static void book(decoder *d, traced_thread *thread, raw_sample sample)
{
    traced_process *process = &d->processes[thread->process];
    if (!*process->name &&
        hwt_os_process_name((pid_t)process->pid, process->name, sizeof process->name))
        process->name[0] = '\0';
    sample.thread = (hwt_sampled_thread){process->pid, thread->id, process->name};
    const uint64_t counts[] = {thread->waiting - thread->waiting_in_kernel,
                               thread->waiting_in_kernel};
    for (size_t in_kernel = 0; in_kernel < HWT_LENGTH(counts) && !process->is_launcher;
         in_kernel++) {
        sample.is_in_kernel = in_kernel || sample.depth == 0;
        sample.count = counts[in_kernel];
        sample.value = sample.count * d->period;
        if (sample.count)
            store_add(d->store, &sample);
    }
    thread->waiting = thread->waiting_in_kernel = 0;
}

static bool has_exec_ahead(const hwt_kdebug_record *r, const hwt_kdebug_record *end, uint64_t pid)
{
    for (; r < end; r++)
        if (r->id == HWT_KDEBUG_EXEC && r->arguments[0] == pid)
            return true;
    return false;
}

/* The last frame of a thread's own is a hint. After an exec, the mappings would be another's. */
static void finish_stack(decoder *d, traced_thread *thread, const hwt_kdebug_record *r,
                         const hwt_kdebug_record *end)
{
    uint64_t pid = d->processes[thread->process].pid;
    space *s = spaces_find(&d->store->spaces, pid);
    for (size_t i = 0; i < thread->own_count; i++) {
        thread->frames[i] &= ADDRESS_BITS;
        bool is_wanted = i + 1 < thread->own_count || d->has_link_register;
        if (s && is_wanted && thread->frames[i] && !space_look_up(s, thread->frames[i]) &&
            !has_exec_ahead(r, end, pid))
            regions_look_up(d->store, s, thread->frames[i]);
    }
    book(d, thread,
         (raw_sample){.space = s,
                      .addresses = thread->frames,
                      .depth = thread->own_count - 1,
                      .link_register =
                          d->has_link_register ? thread->frames[thread->own_count - 1] : 0});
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
        book(d, thread, (raw_sample){0});
        return;
    }
    thread->own_count = count;
    thread->arrived = 0;
    thread->frames = calloc(count + 4, sizeof *thread->frames);
    d->store->arena.failed |= !thread->frames;
}

static void note_trigger(traced_thread *thread)
{
    thread->waiting++;
    thread->waiting_in_kernel += thread->has_overflowed_in_kernel;
    thread->has_overflowed_in_kernel = false;
}

static void read_own_record(decoder *d, traced_thread *thread, const hwt_kdebug_record *r,
                            const hwt_kdebug_record *end)
{
    switch (r->id) {
    case HWT_KDEBUG_OVERFLOW | HWT_KDEBUG_START:
        thread->has_overflowed_in_kernel = r->arguments[0] >> 48 & OVERFLOW_IN_KERNEL;
        break;
    case HWT_KDEBUG_SAMPLE | HWT_KDEBUG_START:
        /* The sample that later brings the stack has no flags. */
        if (r->arguments[3])
            note_trigger(thread);
        break;
    case HWT_KDEBUG_STACK_HEADER:
        begin_stack(d, thread, r->arguments);
        break;
    case HWT_KDEBUG_STACK_FRAMES:
        if (!thread->frames)
            break;
        memcpy(thread->frames + thread->arrived, r->arguments, sizeof r->arguments);
        thread->arrived += HWT_LENGTH(r->arguments);
        if (thread->arrived >= thread->own_count)
            finish_stack(d, thread, r, end);
        break;
    case HWT_KDEBUG_THREAD_EXIT:
        book(d, thread, (raw_sample){0});
        break;
    default:
        break;
    }
}

/* What is half read may belong with records that are gone. */
static void note_loss(decoder *d)
{
    d->store->lost++;
    for (traced_thread *thread = d->threads; thread && thread < d->threads + d->thread_count;
         thread++) {
        free(thread->frames);
        *thread = (traced_thread){.id = thread->id, .process = thread->process};
    }
}

void decoder_add(const hwt_kdebug_record *records, size_t count, void *context)
{
    decoder *d = context;
    for (const hwt_kdebug_record *r = records; r < records + count && !d->store->arena.failed;
         r++) {
        traced_thread *thread = thread_of(d, r->thread);
        if (r->id == HWT_KDEBUG_LOST || r->id == HWT_KDEBUG_OUT_OF_ORDER)
            note_loss(d);
        else if (r->id == HWT_KDEBUG_NEW_THREAD)
            note_birth(d, r);
        else if (r->id == HWT_KDEBUG_EXEC)
            note_exec(d, r->arguments[0]);
        else if (thread)
            read_own_record(d, thread, r, records + count);
        else if (r->id == HWT_KDEBUG_THREAD_INFO && member(d, r->arguments[0]) &&
                 (thread = add_thread(d, r->thread, member(d, r->arguments[0]))))
            note_trigger(thread);
    }
}

void decoder_finish(decoder *d)
{
    for (size_t i = 0; i < d->thread_count; i++)
        if (d->threads[i].waiting)
            book(d, &d->threads[i], (raw_sample){0});
}

void decoder_free(decoder *d)
{
    for (size_t i = 0; i < d->thread_count; i++)
        free(d->threads[i].frames);
    hwt_map_free(&d->process_by_pid);
    hwt_map_free(&d->thread_by_id);
    *d = (decoder){0};
}
