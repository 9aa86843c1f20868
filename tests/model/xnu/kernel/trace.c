#include "trace.h"

#include <string.h>

#include "kperf.h"
#include "process.h"
#include "scheduler.h"

_Static_assert(sizeof(struct record) == 64, "a record must have the size of kd_buf");

static struct record *unread_record(uint64_t index)
{
    return &machine->records[(machine->kdebug.oldest + index) % machine->kdebug.capacity];
}

static void remove_oldest(uint32_t count)
{
    struct kdebug *kdebug = &machine->kdebug;
    kdebug->unread -= count;
    /* Starting again at the front keeps the machine's file sparse. */
    kdebug->oldest = kdebug->unread ? (kdebug->oldest + count) % kdebug->capacity : 0;
}

void trace_discard(void)
{
    remove_oldest(machine->kdebug.unread);
}

static bool id_passes(uint32_t debugid)
{
    const struct kdebug *kdebug = &machine->kdebug;
    uint32_t type = debugid >> 16;
    if (kdebug->flags & TRACE_BY_TYPEFILTER)
        return kdebug->typefilter[type / 8] >> (type % 8) & 1;
    if (kdebug->flags & TRACE_BY_RANGE)
        return debugid >= kdebug->range[0] && debugid <= kdebug->range[1];
    if (!(kdebug->flags & TRACE_BY_EXACT_IDS))
        return true;
    for (size_t i = 0; i < LENGTH(kdebug->exact_ids); i++)
        if (kdebug->exact_ids[i] == (debugid & ~3U))
            return true;
    return false;
}

static bool process_passes(const struct thread *thread, uint32_t debugid)
{
    return !(machine->kdebug.flags & TRACE_BY_PROCESS) || process_of(thread)->traced ||
           machine->kdebug.in_interrupt || debugid >> 24 == TRACE_NEW_THREAD >> 24;
}

void trace_write(struct thread *thread, uint32_t debugid, uint64_t arg1, uint64_t arg2,
                 uint64_t arg3, uint64_t arg4)
{
    struct kdebug *kdebug = &machine->kdebug;
    if (!kdebug->enabled || !id_passes(debugid) || !process_passes(thread, debugid))
        return;
    scheduler_run(thread);
    if (kdebug->unread == kdebug->capacity) {
        remove_oldest(1);
        kdebug->wrapped = true;
    }
    *unread_record(kdebug->unread) = (struct record){
        .timestamp = ticks_now(),
        .arg = {arg1, arg2, arg3, arg4},
        .thread_id = thread->id,
        .debugid = debugid,
        .cpu = thread->cpu,
    };
    kdebug->unread++;
    kdebug->written++;
    kperf_trigger(thread, debugid);
}

void trace_write_process_end(const struct process *process)
{
    struct kdebug *kdebug = &machine->kdebug;
    uint64_t before = kdebug->written;
    trace_write(thread_of_kernel(), BSD_PROCESS_EXIT | FUNCTION_END, (uint64_t)process->pid, 0, 0,
                0);
    if (kdebug->written > before)
        unread_record(kdebug->unread - 1)->thread_id = process->last_thread_id;
}

void trace_write_name(struct thread *thread, uint32_t debugid, const struct process *process)
{
    uint64_t args[4] = {0};
    memcpy(args, process->name, strnlen(process->name, sizeof args));
    trace_write(thread, debugid, args[0], args[1], args[2], args[3]);
}

void trace_interleave(uint64_t first_count, uint64_t second_count)
{
    struct record runs[64];
    uint64_t total = first_count + second_count;
    if (total > LENGTH(runs) || total > machine->kdebug.unread)
        return;
    uint64_t start = machine->kdebug.unread - total;
    for (uint64_t i = 0; i < total; i++)
        runs[i] = *unread_record(start + i);

    uint64_t first = 0;
    uint64_t second = first_count;
    for (uint64_t i = 0; i < total; i++) {
        bool take_first = second == total || (first < first_count && i % 2 == 0);
        struct record *record = unread_record(start + i);
        *record = runs[take_first ? first++ : second++];
        record->timestamp = runs[i].timestamp;
    }
}

/* XNU does not wrap during a read, so a buffer that fills then stops the trace. */
static void fill_during_read(void)
{
    struct kdebug *kdebug = &machine->kdebug;
    machine->faults.trace_stop = false;
    kdebug->wrapped = true;
    if (!is_gen_b()) {
        kdebug->enabled = false;
        kdebug->stalled = true;
    }
}

size_t trace_read(char *destination, size_t room)
{
    struct kdebug *kdebug = &machine->kdebug;
    struct faults *faults = &machine->faults;
    size_t count = 0;
    process_end_lingerers();
    if (faults->trace_read_limit && room > faults->trace_read_limit)
        room = faults->trace_read_limit;
    if (faults->trace_overflow && kdebug->unread) {
        faults->trace_overflow = false;
        remove_oldest((kdebug->unread + 1) / 2);
        kdebug->wrapped = true;
    }
    if (kdebug->wrapped) {
        struct record lost = {
            .timestamp = kdebug->unread ? unread_record(0)->timestamp : ticks_now(),
            .debugid = TRACE_LOST_EVENTS,
        };
        memcpy(destination, &lost, sizeof lost);
        count++;
        kdebug->wrapped = false;
    }
    for (; count < room && kdebug->unread; count++) {
        memcpy(destination + count * sizeof(struct record), unread_record(0),
               sizeof(struct record));
        remove_oldest(1);
    }
    if (faults->trace_stop && kdebug->enabled)
        fill_during_read();
    return count;
}
