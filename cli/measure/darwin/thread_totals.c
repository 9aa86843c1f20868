#include "measure/darwin/thread_totals.h"

#include <stdlib.h>
#include <string.h>

enum { VALUES_PER_RECORD = 4 };

/* A thread with this many instructions on its fixed counter has surely been in user mode. */
enum { LONG_LIFE = 1000000 };

typedef struct thread_samples {
    hwt_kpc_counts arriving, latest, counted;
    uint32_t arrived; /* values of the sample under way */
    bool is_arriving, has_latest, has_counted;
} samples;

/* Times are places in the order of the records. */
typedef struct traced_process {
    size_t parent; /* as a thread's process */
    uint32_t program;
    uint64_t last_exec;
    uint64_t last_exit; /* of a thread; the kernel then tears the process down */
    uint64_t end;       /* when that was done and a parent could collect its usage; or 0 */
} traced_process;

static traced_thread *find(const thread_totals *totals, uint64_t id)
{
    size_t index = hwt_map_get(&totals->by_id, id);
    return index == HWT_ABSENT ? NULL : &totals->threads[index];
}

static traced_thread *add_thread(thread_totals *totals, traced_thread thread)
{
    traced_thread *threads =
        hwt_arena_grow(&totals->arena, totals->threads, totals->thread_count, sizeof *threads);
    if (!threads || !hwt_map_put(&totals->by_id, thread.id, totals->thread_count)) {
        totals->is_out_of_memory = true;
        return NULL;
    }
    totals->threads = threads;
    totals->threads[totals->thread_count] = thread;
    return &totals->threads[totals->thread_count++];
}

/*
 * A process is ours if one of our threads made its first thread. Later threads belong to the
 * process that they name, whoever made them. A system call can make kernel threads: pid 0.
 */
static size_t process_of(thread_totals *totals, pid_t pid, uint64_t unique_id,
                         const traced_thread *creator)
{
    size_t known = hwt_map_get(&totals->process_by_id, unique_id);
    if (pid == 0 || known != HWT_ABSENT)
        return pid ? known : 0;
    bool is_first = !totals->first_process && pid == totals->pid;
    if (is_first)
        totals->first_process = unique_id;
    if (!totals->first_process || unique_id < totals->first_process)
        return 0;
    size_t place = 0;
    traced_process *all = is_first || creator ? hwt_arena_grow(&totals->arena, totals->processes,
                                                               totals->process_count, sizeof *all)
                                              : NULL;
    if (all) {
        totals->processes = all;
        all[totals->process_count] = (traced_process){.parent = creator ? creator->process : 0};
        place = ++totals->process_count;
    }
    totals->is_out_of_memory |=
        totals->arena.failed || !hwt_map_put(&totals->process_by_id, unique_id, place);
    return place;
}

/* Fills in the thread's process, and returns whether it is one of the subject's. */
static bool is_ours(thread_totals *totals, traced_thread *thread, uint64_t unique_id,
                    const traced_thread *creator)
{
    if (totals->is_attached)
        return thread->pid == totals->pid;
    thread->process = process_of(totals, thread->pid, unique_id, creator);
    if (thread->process)
        thread->program = totals->processes[thread->process - 1].program + thread->is_for_exec;
    return thread->process != 0;
}

/* If its birth was lost, the launcher's thread is still known by making the first exec. */
static void note_launcher(thread_totals *totals, uint64_t id)
{
    traced_thread *thread = find(totals, id);
    if (!thread)
        thread = add_thread(totals, (traced_thread){.id = id, .pid = totals->pid});
    if (thread)
        thread->is_launchers = totals->has_launcher = true;
}

static void note_birth(thread_totals *totals, const kdebug_record *record)
{
    traced_thread thread = {.id = record->arguments[0],
                            .pid = (pid_t)record->arguments[1],
                            .is_for_exec = record->arguments[2] != 0};
    thread.is_launchers = !totals->is_attached && !totals->first_process && !totals->lost_records;
    if (!is_ours(totals, &thread, record->arguments[3], find(totals, record->thread)) ||
        find(totals, thread.id))
        return;
    add_thread(totals, thread);
    totals->has_launcher |= thread.is_launchers;
    if (thread.is_for_exec && thread.pid == totals->pid && !totals->is_attached &&
        !totals->has_launcher)
        note_launcher(totals, record->thread);
}

/* NULL for a thread that called exec, which may exit long after the program that replaced it. */
static traced_process *current_process(const thread_totals *totals, const traced_thread *thread)
{
    traced_process *process =
        thread && thread->process ? &totals->processes[thread->process - 1] : NULL;
    return process && process->program == thread->program ? process : NULL;
}

static void note_process_end(thread_totals *totals, const kdebug_record *record)
{
    traced_process *process = current_process(totals, find(totals, record->thread));
    if (process)
        process->end = totals->record_count;
}

static void note_exit(thread_totals *totals, const kdebug_record *record)
{
    traced_thread *thread = find(totals, record->thread);
    traced_thread unseen = {
        .id = record->thread, .pid = (pid_t)record->arguments[0], .is_older = totals->is_attached};
    /* Its birth was before the trace, or among the records that were lost. */
    if (!thread && (totals->is_attached || totals->lost_records) &&
        is_ours(totals, &unseen, record->arguments[1], NULL))
        thread = add_thread(totals, unseen);
    if (!thread)
        return;
    thread->has_exited = true;
    traced_process *process = current_process(totals, thread);
    if (process)
        process->last_exit = totals->record_count;
}

/* posix_spawn writes this record too, for a first thread that replaces nothing. */
static void note_exec(thread_totals *totals, traced_thread *thread)
{
    thread->has_exec = true;
    if (!thread->process || !thread->is_for_exec)
        return;
    totals->processes[thread->process - 1].program = thread->program;
    totals->processes[thread->process - 1].last_exec = totals->record_count;
}

static void add_sample(thread_totals *totals, traced_thread *thread)
{
    samples *s = thread->samples;
    /* No thread gets to run for 0 cycles: these are what one with no buffer logs. */
    bool is_blank = s->arriving[0] == 0 && s->arriving[1] == 0;
    if (is_blank && !thread->is_older)
        return;
    bool is_zero_point = thread->is_older && !s->has_latest;
    for (uint32_t i = 0; i < totals->counter_count && !is_zero_point; i++) {
        if ((int64_t)(s->arriving[i] - s->latest[i]) < 0) {
            totals->has_bad_sample = true;
            return;
        }
    }
    for (uint32_t i = 0; i < totals->counter_count && !is_zero_point; i++) {
        uint64_t delta = s->arriving[i] - s->latest[i];
        s->counted[i] += delta;
        totals->total[i] += thread->is_launchers ? 0 : delta;
        totals->first_process_fixed += i < 2 && thread->pid == totals->pid ? delta : 0;
    }
    memcpy(s->latest, s->arriving, sizeof s->latest);
    bool is_long = thread->has_exited && !thread->is_launchers && s->counted[1] >= LONG_LIFE;
    for (uint32_t i = 0; is_long && i < totals->counter_count; i++)
        totals->stalled_counters |= (uint32_t)(s->counted[i] == 0) << i;
    s->has_latest = true;
    s->has_counted |= !is_zero_point && !is_blank;
    totals->has_counts |= s->has_counted && !thread->is_launchers;
    thread->has_final_sample = thread->has_exited;
    if (thread->has_final_sample && !totals->keeps_threads) {
        free(s);
        thread->samples = NULL;
    }
}

/* A sample is spread over several records, and other CPUs' records come between them. */
static void note_counters(thread_totals *totals, const kdebug_record *record)
{
    traced_thread *thread = find(totals, record->thread);
    /* When attached, the kernel samples no other process. */
    if (!thread && totals->is_attached)
        thread = add_thread(
            totals, (traced_thread){.id = record->thread, .pid = totals->pid, .is_older = true});
    if (!thread || thread->has_final_sample)
        return;
    if (!thread->samples)
        thread->samples = calloc(1, sizeof *thread->samples);
    samples *s = thread->samples;
    totals->is_out_of_memory |= !s;
    if (s && (record->id & KDEBUG_START)) {
        s->is_arriving = true;
        s->arrived = 0;
    }
    if (!s || !s->is_arriving)
        return;
    memcpy(s->arriving + s->arrived, record->arguments, sizeof record->arguments);
    s->arrived += VALUES_PER_RECORD;
    s->is_arriving = s->arrived < totals->counter_count && !(record->id & KDEBUG_END);
    if (s->arrived >= totals->counter_count)
        add_sample(totals, thread);
}

/* The rest of a sample that was under way would be another sample's. */
static void note_loss(thread_totals *totals)
{
    totals->lost_records = true;
    for (size_t i = 0; totals->threads && i < totals->thread_count; i++)
        if (totals->threads[i].samples)
            totals->threads[i].samples->is_arriving = false;
}

void thread_totals_add(const kdebug_record *records, size_t count, void *context)
{
    thread_totals *totals = context;
    for (const kdebug_record *record = records; record < records + count; record++) {
        uint32_t id = record->id & ~(uint32_t)KDEBUG_FUNCTION_BITS;
        traced_thread *thread;
        totals->record_count++;
        if (id == KDEBUG_NEW_THREAD)
            note_birth(totals, record);
        else if (id == KDEBUG_THREAD_EXIT)
            note_exit(totals, record);
        else if (record->id == (KDEBUG_PROCESS_EXIT | KDEBUG_END))
            note_process_end(totals, record);
        else if (id == KDEBUG_THREAD_COUNTERS)
            note_counters(totals, record);
        else if (id == KDEBUG_LOST || id == KDEBUG_OUT_OF_ORDER)
            note_loss(totals);
        else if (id == KDEBUG_EXEC && (thread = find(totals, record->thread)))
            note_exec(totals, thread);
    }
}

trace_gaps thread_totals_find_gaps(const thread_totals *totals)
{
    trace_gaps gaps = {0};
    for (size_t i = 0; i < totals->thread_count; i++) {
        const traced_thread *thread = &totals->threads[i];
        /* Each exec that fails leaves a thread that never ran and logs no exit. */
        if (thread->has_final_sample || (thread->is_for_exec && !thread->has_exec))
            continue;
        if (thread->is_launchers) {
            gaps.lacks_launcher = true;
            continue;
        }
        bool is_gone = thread->has_exited || thread->pid == totals->pid;
        gaps.unsampled += is_gone;
        gaps.running += !is_gone;
        gaps.running_pid = is_gone ? gaps.running_pid : thread->pid;
    }
    for (size_t i = 0; i < totals->process_count; i++) {
        const traced_process *child = &totals->processes[i];
        if (!child->parent)
            continue;
        const traced_process *parent = &totals->processes[child->parent - 1];
        gaps.orphans += !child->end || child->end > parent->last_exit;
        gaps.forgotten += child->last_exit < parent->last_exec;
    }
    return gaps;
}

bool thread_totals_of(const thread_totals *totals, uint64_t id, hwt_kpc_counts counts,
                      bool *is_whole_life)
{
    const traced_thread *thread = find(totals, id);
    if (!thread || !thread->samples || !thread->samples->has_counted)
        return false;
    memcpy(counts, thread->samples->counted, sizeof(hwt_kpc_counts));
    *is_whole_life = thread->has_final_sample && !thread->is_older;
    return true;
}

void thread_totals_free(thread_totals *totals)
{
    for (size_t i = 0; i < totals->thread_count; i++)
        free(totals->threads[i].samples);
    hwt_map_free(&totals->by_id);
    hwt_map_free(&totals->process_by_id);
    hwt_arena_free(&totals->arena);
    *totals = (thread_totals){0};
}
