#include "measure/darwin/thread_totals.h"

#include <stdlib.h>
#include <string.h>

enum { VALUES_PER_RECORD = 4 };

/* A thread with this many instructions on its fixed counter has surely been in user mode. */
enum { LONG_LIFE = 1000000 };

typedef struct hwt_ledger_samples {
    hwt_kpc_counts arriving, latest, counted;
    uint32_t arrived; /* values of the sample under way */
    bool is_arriving, has_latest, has_counted;
} samples;

/* Times are places in the order of the records. */
typedef struct hwt_ledger_process {
    size_t parent; /* as a thread's process */
    uint32_t program;
    uint64_t last_exec, last_exit;
} hwt_ledger_process;

static hwt_ledger_thread *find(const hwt_ledger *ledger, uint64_t id)
{
    size_t index = hwt_map_get(&ledger->by_id, id);
    return index == HWT_ABSENT ? NULL : &ledger->threads[index];
}

static hwt_ledger_thread *admit(hwt_ledger *ledger, hwt_ledger_thread thread)
{
    if (ledger->thread_count == ledger->thread_capacity) {
        size_t capacity = ledger->thread_capacity ? 2 * ledger->thread_capacity : 16;
        hwt_ledger_thread *threads = realloc(ledger->threads, capacity * sizeof *threads);
        ledger->is_out_of_memory |= !threads;
        if (!threads)
            return NULL;
        ledger->threads = threads;
        ledger->thread_capacity = capacity;
    }
    if (!hwt_map_put(&ledger->by_id, thread.id, ledger->thread_count)) {
        ledger->is_out_of_memory = true;
        return NULL;
    }
    ledger->threads[ledger->thread_count] = thread;
    return &ledger->threads[ledger->thread_count++];
}

/*
 * A process is ours if one of our threads made its first thread. Later threads belong to the
 * process that they name, whoever made them. A system call can make kernel threads: pid 0.
 */
static size_t process_of(hwt_ledger *ledger, pid_t pid, uint64_t unique_id,
                         const hwt_ledger_thread *creator)
{
    size_t known = hwt_map_get(&ledger->process_by_id, unique_id);
    if (pid == 0 || known != HWT_ABSENT)
        return pid ? known : 0;
    bool is_first = !ledger->first_process && pid == ledger->pid;
    if (is_first)
        ledger->first_process = unique_id;
    if (!ledger->first_process || unique_id < ledger->first_process)
        return 0;
    size_t place = 0;
    hwt_ledger_process *all =
        is_first || creator
            ? hwt_arena_grow(&ledger->arena, ledger->processes, ledger->process_count, sizeof *all)
            : NULL;
    if (all) {
        ledger->processes = all;
        all[ledger->process_count] = (hwt_ledger_process){.parent = creator ? creator->process : 0};
        place = ++ledger->process_count;
    }
    ledger->is_out_of_memory |=
        ledger->arena.failed || !hwt_map_put(&ledger->process_by_id, unique_id, place);
    return place;
}

/* Fills in the thread's process, and returns whether it is one of the subject's. */
static bool is_ours(hwt_ledger *ledger, hwt_ledger_thread *thread, uint64_t unique_id,
                    const hwt_ledger_thread *creator)
{
    if (ledger->is_attached)
        return thread->pid == ledger->pid;
    thread->process = process_of(ledger, thread->pid, unique_id, creator);
    if (thread->process)
        thread->program = ledger->processes[thread->process - 1].program + thread->is_for_exec;
    return thread->process != 0;
}

/* If its birth was lost, the launcher's thread is still known by making the first exec. */
static void note_launcher(hwt_ledger *ledger, uint64_t id)
{
    hwt_ledger_thread *thread = find(ledger, id);
    if (!thread)
        thread = admit(ledger, (hwt_ledger_thread){.id = id, .pid = ledger->pid});
    if (thread)
        thread->is_launchers = ledger->has_launcher = true;
}

static void note_birth(hwt_ledger *ledger, const hwt_kdebug_record *record)
{
    hwt_ledger_thread thread = {.id = record->arguments[0],
                                .pid = (pid_t)record->arguments[1],
                                .is_for_exec = record->arguments[2] != 0};
    thread.is_launchers = !ledger->is_attached && !ledger->first_process && !ledger->lost_records;
    if (!is_ours(ledger, &thread, record->arguments[3], find(ledger, record->thread)) ||
        find(ledger, thread.id))
        return;
    admit(ledger, thread);
    ledger->has_launcher |= thread.is_launchers;
    if (thread.is_for_exec && thread.pid == ledger->pid && !ledger->is_attached &&
        !ledger->has_launcher)
        note_launcher(ledger, record->thread);
}

static void note_exit(hwt_ledger *ledger, const hwt_kdebug_record *record)
{
    hwt_ledger_thread *thread = find(ledger, record->thread);
    hwt_ledger_thread unseen = {
        .id = record->thread, .pid = (pid_t)record->arguments[0], .is_older = ledger->is_attached};
    /* Its birth was before the trace, or among the records that were lost. */
    if (!thread && (ledger->is_attached || ledger->lost_records) &&
        is_ours(ledger, &unseen, record->arguments[1], NULL))
        thread = admit(ledger, unseen);
    if (!thread)
        return;
    thread->has_exited = true;
    /* A thread that called exec may exit long after the program that replaced it. */
    if (thread->process && thread->program == ledger->processes[thread->process - 1].program)
        ledger->processes[thread->process - 1].last_exit = ledger->record_count;
}

/* posix_spawn writes this record too, for a first thread that replaces nothing. */
static void note_exec(hwt_ledger *ledger, hwt_ledger_thread *thread)
{
    thread->has_exec = true;
    if (!thread->process || !thread->is_for_exec)
        return;
    ledger->processes[thread->process - 1].program = thread->program;
    ledger->processes[thread->process - 1].last_exec = ledger->record_count;
}

static void book_sample(hwt_ledger *ledger, hwt_ledger_thread *thread)
{
    samples *s = thread->samples;
    /* No thread gets to run for 0 cycles: these are what one with no buffer logs. */
    bool is_blank = s->arriving[0] == 0 && s->arriving[1] == 0;
    if (is_blank && !thread->is_older)
        return;
    bool is_zero_point = thread->is_older && !s->has_latest;
    for (uint32_t i = 0; i < ledger->counter_count && !is_zero_point; i++) {
        if ((int64_t)(s->arriving[i] - s->latest[i]) < 0) {
            ledger->has_bad_sample = true;
            return;
        }
    }
    for (uint32_t i = 0; i < ledger->counter_count && !is_zero_point; i++) {
        uint64_t gain = s->arriving[i] - s->latest[i];
        s->counted[i] += gain;
        ledger->total[i] += thread->is_launchers ? 0 : gain;
        ledger->first_process_fixed += i < 2 && thread->pid == ledger->pid ? gain : 0;
    }
    memcpy(s->latest, s->arriving, sizeof s->latest);
    bool is_long = thread->has_exited && !thread->is_launchers && s->counted[1] >= LONG_LIFE;
    for (uint32_t i = 0; is_long && i < ledger->counter_count; i++)
        ledger->still_counters |= (uint32_t)(s->counted[i] == 0) << i;
    s->has_latest = true;
    s->has_counted |= !is_zero_point && !is_blank;
    ledger->has_counts |= s->has_counted && !thread->is_launchers;
    thread->has_final_sample = thread->has_exited;
    if (thread->has_final_sample && !ledger->keeps_threads) {
        free(s);
        thread->samples = NULL;
    }
}

/* A sample is spread over several records, and other CPUs' records come between them. */
static void note_counters(hwt_ledger *ledger, const hwt_kdebug_record *record)
{
    hwt_ledger_thread *thread = find(ledger, record->thread);
    /* When attached, the kernel samples no other process. */
    if (!thread && ledger->is_attached)
        thread =
            admit(ledger,
                  (hwt_ledger_thread){.id = record->thread, .pid = ledger->pid, .is_older = true});
    if (!thread || thread->has_final_sample)
        return;
    if (!thread->samples)
        thread->samples = calloc(1, sizeof *thread->samples);
    samples *s = thread->samples;
    ledger->is_out_of_memory |= !s;
    if (s && (record->id & HWT_KDEBUG_START)) {
        s->is_arriving = true;
        s->arrived = 0;
    }
    if (!s || !s->is_arriving)
        return;
    memcpy(s->arriving + s->arrived, record->arguments, sizeof record->arguments);
    s->arrived += VALUES_PER_RECORD;
    s->is_arriving = s->arrived < ledger->counter_count && !(record->id & HWT_KDEBUG_END);
    if (s->arrived >= ledger->counter_count)
        book_sample(ledger, thread);
}

/* The rest of a sample that was under way would be another sample's. */
static void note_loss(hwt_ledger *ledger)
{
    ledger->lost_records = true;
    for (size_t i = 0; ledger->threads && i < ledger->thread_count; i++)
        if (ledger->threads[i].samples)
            ledger->threads[i].samples->is_arriving = false;
}

void hwt_ledger_add(const hwt_kdebug_record *records, size_t count, void *context)
{
    hwt_ledger *ledger = context;
    for (const hwt_kdebug_record *record = records; record < records + count; record++) {
        uint32_t id = record->id & ~(uint32_t)HWT_KDEBUG_FUNCTION_BITS;
        hwt_ledger_thread *thread;
        ledger->record_count++;
        if (id == HWT_KDEBUG_NEW_THREAD)
            note_birth(ledger, record);
        else if (id == HWT_KDEBUG_THREAD_EXIT)
            note_exit(ledger, record);
        else if (id == HWT_KDEBUG_THREAD_COUNTERS)
            note_counters(ledger, record);
        else if (id == HWT_KDEBUG_LOST || id == HWT_KDEBUG_OUT_OF_ORDER)
            note_loss(ledger);
        else if (id == HWT_KDEBUG_EXEC && (thread = find(ledger, record->thread)))
            note_exec(ledger, thread);
    }
}

hwt_ledger_gaps hwt_ledger_find_gaps(const hwt_ledger *ledger)
{
    hwt_ledger_gaps gaps = {0};
    for (size_t i = 0; i < ledger->thread_count; i++) {
        const hwt_ledger_thread *thread = &ledger->threads[i];
        /* Each exec that fails leaves a thread that never ran and logs no exit. */
        if (thread->has_final_sample || (thread->is_for_exec && !thread->has_exec))
            continue;
        if (thread->is_launchers) {
            gaps.lacks_launcher = true;
            continue;
        }
        bool is_gone = thread->has_exited || thread->pid == ledger->pid;
        gaps.unsampled += is_gone;
        gaps.running += !is_gone;
    }
    for (size_t i = 0; i < ledger->process_count; i++) {
        const hwt_ledger_process *child = &ledger->processes[i];
        if (!child->parent)
            continue;
        gaps.orphans += child->last_exit > ledger->processes[child->parent - 1].last_exit;
        gaps.forgotten += child->last_exit < ledger->processes[child->parent - 1].last_exec;
    }
    return gaps;
}

bool hwt_ledger_thread_counts(const hwt_ledger *ledger, uint64_t id, hwt_kpc_counts counts,
                              bool *is_whole_life)
{
    const hwt_ledger_thread *thread = find(ledger, id);
    if (!thread || !thread->samples || !thread->samples->has_counted)
        return false;
    memcpy(counts, thread->samples->counted, sizeof(hwt_kpc_counts));
    *is_whole_life = thread->has_final_sample && !thread->is_older;
    return true;
}

void hwt_ledger_free(hwt_ledger *ledger)
{
    for (size_t i = 0; i < ledger->thread_count; i++)
        free(ledger->threads[i].samples);
    free(ledger->threads);
    hwt_map_free(&ledger->by_id);
    hwt_map_free(&ledger->process_by_id);
    hwt_arena_free(&ledger->arena);
    *ledger = (hwt_ledger){0};
}
