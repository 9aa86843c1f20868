#include "recount.h"

#include <string.h>

#include "process.h"
#include "regions.h"
#include "scheduler.h"

enum { ENTRY_FIELDS = 5 };

enum {
    PIDINFO_REGION = 8,
    PIDINFO_UNIQUE_ID = 17,
    PIDINFO_THREAD_IDS = 28,
    PIDINFO_THREAD_COUNTS = 34
};

/* Byte offsets in rusage_info_v6. */
enum {
    RI_USER_TIME = 16,
    RI_SYSTEM_TIME = 24,
    RI_START = 80,
    RI_EXIT = 88,
    RI_CHILD_USER_TIME = 96,
    RI_CHILD_SYSTEM_TIME = 104,
    RI_CHILD_ELAPSED = 136,
    RI_INSTRUCTIONS = 248,
    RI_CYCLES = 256,
    RI_BILLED_ENERGY = 264,
    RI_SERVICED_ENERGY = 272,
    RI_RUNNABLE_TIME = 288,
    RI_USER_PTIME = 304,
    RI_SYSTEM_PTIME = 312,
    RI_PINSTRUCTIONS = 320,
    RI_PCYCLES = 328,
    RI_ENERGY = 336,
    RI_PENERGY = 344,
    RI_SIZE = 464,
};

static bool has_recount(void)
{
    return machine->platform.macos >= 13;
}

static bool built_without_counters(void)
{
    return machine->platform.guest && !is_intel();
}

struct usage recount_visible(struct usage usage)
{
    if (machine->platform.guest || machine->faults.zero_counts)
        usage.instructions = usage.cycles = usage.energy_nj = 0;
    return usage;
}

void recount_add(struct usage *sum, struct usage amount)
{
    sum->instructions += amount.instructions;
    sum->cycles += amount.cycles;
    sum->user_ns += amount.user_ns;
    sum->system_ns += amount.system_ns;
    sum->energy_nj += amount.energy_nj;
}

struct usage recount_total(const struct usage levels[MAX_LEVELS])
{
    struct usage total = {0};
    for (unsigned level = 0; level < MAX_LEVELS; level++)
        recount_add(&total, levels[level]);
    return recount_visible(total);
}

/* Writes the first `field_count` fields of an entry, and returns where the next begins. */
static uint64_t *put_entry(uint64_t *destination, struct usage usage, size_t field_count)
{
    const uint64_t fields[ENTRY_FIELDS] = {usage.instructions, usage.cycles,
                                           ticks_from_ns(usage.user_ns),
                                           ticks_from_ns(usage.system_ns), usage.energy_nj};
    memcpy(destination, fields, field_count * sizeof *fields);
    return destination + field_count;
}

static uint64_t *put_levels(uint64_t *destination, const struct thread *thread, size_t field_count)
{
    for (unsigned level = 0; level < machine->platform.levels; level++)
        destination = put_entry(destination, recount_visible(thread->usage[level]), field_count);
    return destination;
}

/* Cuts the data short, without a word, if it does not fit. */
static int copy_out(void *buffer, size_t *size, const uint64_t *begin, const uint64_t *end)
{
    size_t whole = (size_t)(end - begin) * sizeof *begin;
    if (*size > whole)
        *size = whole;
    if (!buffer)
        return *size ? XNU_EFAULT : 0;
    memcpy(buffer, begin, *size);
    return 0;
}

static void pay_for_first_read(struct thread *caller, const struct usage levels[MAX_LEVELS])
{
    for (unsigned level = 0; level < MAX_LEVELS; level++)
        if (levels[level].cycles)
            return;
    scheduler_spend_cycle(caller);
}

int recount_self(struct thread *caller, uint32_t kind, void *buffer, size_t size)
{
    static const size_t field_counts[] = {2, 4, 5};
    uint64_t data[MAX_LEVELS * ENTRY_FIELDS];
    if (built_without_counters())
        return XNU_ENOTSUP;
    if (!has_recount() && kind != 1)
        return XNU_EINVAL;
    if (kind < 1 || kind > 6)
        return XNU_ENOTSUP;
    pay_for_first_read(caller, caller->usage);
    size_t field_count = field_counts[(kind - 1) / 2];
    const uint64_t *end = kind % 2 ? put_entry(data, recount_total(caller->usage), field_count)
                                   : put_levels(data, caller, field_count);
    return copy_out(buffer, &size, data, end);
}

/* There are two users, root and everyone else. */
static bool may_inspect(const struct thread *caller, const struct process *target)
{
    return process_is_root(process_of(caller)) || !process_is_root(target);
}

int recount_rusage(struct thread *caller, int pid, int flavor, void *buffer)
{
    static const size_t sizes[] = {96, 144, 160, 232, 296, 304, RI_SIZE};
    const struct process *process = process_find(pid);
    if (!process)
        return XNU_ESRCH;
    if (!may_inspect(caller, process))
        return XNU_EPERM;
    if (flavor < 0 || flavor > (has_recount() ? 6 : 5))
        return XNU_EINVAL;
    if (!buffer)
        return XNU_EFAULT;
    if (process == process_of(caller))
        pay_for_first_read(caller, process->usage);

    struct usage all = recount_total(process->usage);
    struct usage fast = {0};
    if (!is_intel())
        fast = recount_visible(process->usage[0]);
    const uint64_t fields[RI_SIZE / 8] = {
        [RI_USER_TIME / 8] = ticks_from_ns(all.user_ns),
        [RI_SYSTEM_TIME / 8] = ticks_from_ns(all.system_ns),
        [RI_START / 8] = process->start_ticks,
        [RI_EXIT / 8] = process->exit_ticks,
        [RI_CHILD_USER_TIME / 8] = ticks_from_ns(process->child_user_ns),
        [RI_CHILD_SYSTEM_TIME / 8] = ticks_from_ns(process->child_system_ns),
        [RI_CHILD_ELAPSED / 8] = process->child_elapsed_ticks,
        [RI_INSTRUCTIONS / 8] = all.instructions,
        [RI_CYCLES / 8] = all.cycles,
        /* Not CPU energy. They are not 0, so that taking them for it shows. */
        [RI_BILLED_ENERGY / 8] = 7777,
        [RI_SERVICED_ENERGY / 8] = 3333,
        [RI_RUNNABLE_TIME / 8] = ticks_from_ns(all.user_ns + all.system_ns),
        [RI_USER_PTIME / 8] = ticks_from_ns(fast.user_ns),
        [RI_SYSTEM_PTIME / 8] = ticks_from_ns(fast.system_ns),
        [RI_PINSTRUCTIONS / 8] = fast.instructions,
        [RI_PCYCLES / 8] = fast.cycles,
        [RI_ENERGY / 8] = all.energy_nj,
        [RI_PENERGY / 8] = fast.energy_nj,
    };
    memcpy(buffer, fields, sizes[flavor]);
    return 0;
}

static int thread_counts(const struct process *process, uint64_t id, void *buffer, size_t *size)
{
    uint64_t data[1 + MAX_LEVELS * ENTRY_FIELDS] = {machine->platform.levels};
    if (built_without_counters())
        return XNU_ENOTSUP;
    for (int slot = 0; slot < machine->thread_limit; slot++) {
        const struct thread *thread = &machine->threads[slot];
        if (id && thread->id == id && process_of(thread) == process)
            return copy_out(buffer, size, data, put_levels(data + 1, thread, ENTRY_FIELDS));
    }
    return XNU_ESRCH;
}

static int thread_ids(const struct process *process, char *buffer, size_t *size)
{
    size_t used = 0;
    if (*size < sizeof(uint64_t))
        return XNU_ENOMEM;
    if (!buffer)
        return XNU_EFAULT;
    for (int slot = 0; slot < machine->thread_limit; slot++) {
        const struct thread *thread = &machine->threads[slot];
        if (thread->id && process_of(thread) == process && *size - used >= sizeof thread->id) {
            memcpy(buffer + used, &thread->id, sizeof thread->id);
            used += sizeof thread->id;
        }
    }
    *size = used;
    return 0;
}

static int unique_ids(const struct process *process, void *buffer, size_t *size)
{
    const uint64_t data[7] = {[2] = process->unique_id, [3] = process->parent_id};
    return *size < sizeof data ? XNU_ENOMEM : copy_out(buffer, size, data, data + LENGTH(data));
}

int recount_pidinfo(const struct thread *caller, int pid, int flavor, uint64_t argument,
                    void *buffer, size_t *size)
{
    const struct process *process = process_find(pid);
    if (flavor != PIDINFO_REGION && flavor != PIDINFO_UNIQUE_ID && flavor != PIDINFO_THREAD_IDS &&
        (flavor != PIDINFO_THREAD_COUNTS || !has_recount()))
        return XNU_EINVAL;
    if (!process)
        return XNU_ESRCH;
    if (flavor == PIDINFO_UNIQUE_ID)
        return unique_ids(process, buffer, size);
    if (process->state != PROCESS_ALIVE)
        return XNU_ESRCH;
    if (!may_inspect(caller, process))
        return XNU_EPERM;
    if (flavor == PIDINFO_REGION)
        return regions_describe(process, argument, buffer, size);
    return flavor == PIDINFO_THREAD_IDS ? thread_ids(process, buffer, size)
                                        : thread_counts(process, argument, buffer, size);
}
