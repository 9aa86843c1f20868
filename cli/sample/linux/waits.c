#include "sample/linux/waits.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_MISSED_LOOKS = 8 };

static waiting_thread *find_thread(const wait_log *log, uint64_t id)
{
    size_t index = hwt_map_get(&log->by_id, id);
    return index != HWT_ABSENT && id && log->threads[index].thread.id == id ? &log->threads[index]
                                                                            : NULL;
}

/* NULL if memory ran out. */
static waiting_thread *add_thread(wait_log *log, thread_info thread)
{
    waiting_thread *known = find_thread(log, thread.id);
    size_t index = known ? (size_t)(known - log->threads) : 0;
    while (!known && index < log->count && log->threads[index].thread.id)
        index++;
    if (index == log->count) {
        waiting_thread *all = hwt_arena_grow(log->sink->arena, log->threads, index, sizeof *all);
        if (!all)
            return NULL;
        log->threads = all;
        all[log->count++] = (waiting_thread){0};
    }
    log->sink->arena->failed |= !known && !hwt_map_put(&log->by_id, thread.id, index);
    log->threads[index].thread = thread;
    return &log->threads[index];
}

static void drop_stack(waiting_thread *t)
{
    free(t->addresses);
    t->addresses = NULL;
    t->depth = 0;
    t->link_register = 0;
}

static void add_wait(wait_log *log, const waiting_thread *t, uint64_t end_ns, uint64_t length_ns)
{
    if (length_ns == 0)
        return;
    uint64_t kept_ns = sink_add_wait(
        log->sink,
        &(raw_sample){t->thread, spaces_find(&log->sink->symbols.spaces, t->thread.pid),
                      t->addresses, t->depth, t->link_register, .value = length_ns,
                      .time_ns = end_ns - length_ns, .event = log->event, .is_off_cpu = true,
                      .placeholder = t->is_preempted ? PREEMPTED_MODULE
                                     : t->depth      ? NULL
                                                     : WAITING_MODULE});
    log->total_ns += kept_ns;
    log->stackless_ns += t->depth || t->is_preempted ? 0 : kept_ns;
}

static void add_unseen(wait_log *log, waiting_thread *t, uint64_t end_ns)
{
    add_wait(log, &(waiting_thread){.thread = t->thread}, end_ns, t->unseen_ns);
    t->unseen_ns = 0;
}

void waits_begin(wait_log *log, thread_info thread, uint64_t time_ns, bool is_preempted)
{
    waiting_thread *t = add_thread(log, thread);
    if (!t)
        return;
    t->since_ns = time_ns;
    t->is_preempted = is_preempted;
    t->is_unreadable = false;
}

/*
 * A look finds a short wait with a chance in proportion to its length, so the stack that it finds
 * also stands for the short waits that were missed. It finds every long one.
 */
void waits_end(wait_log *log, uint64_t thread, uint64_t time_ns)
{
    waiting_thread *t = find_thread(log, thread);
    if (!t)
        return;
    uint64_t length_ns = t->since_ns && time_ns > t->since_ns ? time_ns - t->since_ns : 0;
    if (t->is_preempted || (t->depth && length_ns > 2 * log->look_ns)) {
        add_wait(log, t, time_ns, length_ns);
    } else if (t->depth) {
        add_wait(log, t, time_ns, length_ns + t->unseen_ns);
        t->unseen_ns = 0;
    } else if ((t->unseen_ns += length_ns) > MOST_MISSED_LOOKS * log->look_ns) {
        add_unseen(log, t, time_ns);
    }
    t->since_ns = 0;
    drop_stack(t);
}

void waits_note_stack(wait_log *log, const raw_sample *sample)
{
    waiting_thread *t = sample->depth ? add_thread(log, sample->thread) : NULL;
    if (!t)
        return;
    drop_stack(t);
    size_t size = sample->depth * sizeof *t->addresses;
    log->sink->arena->failed |= !(t->addresses = malloc(size));
    if (!t->addresses)
        return;
    memcpy(t->addresses, sample->addresses, size);
    t->depth = sample->depth;
    t->link_register = sample->link_register;
}

bool waits_lack_stack(const wait_log *log, uint64_t thread, uint64_t time_ns)
{
    const waiting_thread *t = find_thread(log, thread);
    return t && t->since_ns && t->since_ns <= time_ns && !t->is_preempted && !t->depth;
}

bool waits_want_look(const wait_log *log, const waiting_thread *t, uint64_t now_ns)
{
    bool is_long_wait = t->since_ns && t->since_ns + MOST_MISSED_LOOKS * log->look_ns < now_ns;
    return !t->is_unreadable &&
           (waits_lack_stack(log, t->thread.id, now_ns) || (t->unseen_ns && !is_long_wait));
}

void waits_note_exit(wait_log *log, uint64_t thread, uint64_t time_ns)
{
    waiting_thread *t = find_thread(log, thread);
    if (!t)
        return;
    waits_end(log, thread, time_ns);
    add_unseen(log, t, time_ns);
    *t = (waiting_thread){0};
}

void waits_forget(wait_log *log)
{
    for (size_t i = 0; i < log->count; i++) {
        log->threads[i].since_ns = 0;
        drop_stack(&log->threads[i]);
    }
}

void waits_finish(wait_log *log, uint64_t time_ns)
{
    for (size_t i = 0; i < log->count; i++)
        waits_note_exit(log, log->threads[i].thread.id, time_ns);
}

void waits_free(wait_log *log)
{
    waits_forget(log);
    hwt_map_free(&log->by_id);
    *log = (wait_log){0};
}
