/* A thread's first mark, and its exit. */
#include "regions/regions.h"

#include "counters/cores.h"
#include "os/exit_hook.h"
#include "os/process_mark.h"
#include "os/side_stack.h"
#include "regions/simulated.h"
#include "stats/median.h"

#include <stdlib.h>
#include <string.h>

enum { CALIBRATION_CALLS = 25 };

static HWT_THREAD_LOCAL unsigned suspensions;
static pthread_key_t exit_key;
static _Atomic bool has_exit_key;

hwt_region_thread *hwt_suspend_regions(void)
{
    hwt_region_thread *thread = hwt_own_regions;
    hwt_own_regions = NULL;
    suspensions++;
    return thread;
}

void hwt_resume_regions(hwt_region_thread *thread)
{
    hwt_own_regions = thread;
    suspensions--;
}

bool hwt_regions_are_suspended(void)
{
    return suspensions > 0;
}

int hwt_work_unmarked(int (*work)(void *context), void *context)
{
    hwt_region_thread *thread = hwt_suspend_regions();
    int result = hwt_os_on_side_stack(work, context);
    hwt_resume_regions(thread);
    return result;
}

void hwt_node_values(const hwt_region_thread *thread, const uint64_t *sums, hwtally_value *values,
                     hwtally_core_split *splits)
{
    const hwt_event_list *events = &thread->process->setup->event_list;
    const hwtally_counters *counters = thread->counters;
    for (size_t i = 0; i < events->count; i++)
        values[i] = counters ? hwt_event_value(&counters->events.items[i], 0)
                             : (hwtally_value){.reason = thread->no_counters.cause,
                                               .remedy = thread->no_counters.remedy};
    if (!counters)
        return;
    /* Every word is a running total, so the calls add up to one stretch from the baseline. */
    const uint64_t *before = counters->baseline.opaque;
    hwtally_snapshot after;
    for (size_t word = 0; word < thread->word_count; word++)
        after.opaque[word] = before[word] + sums[word];
    for (size_t i = 0; i < counters->source_count; i++) {
        const hwt_source *source = counters->sources[i];
        source->ops->delta(source, before + source->offset, after.opaque + source->offset, values);
    }
    for (size_t i = 0; splits && i < events->count; i++)
        hwt_handle_split(counters, &counters->baseline, &after, i, &splits[i]);
    for (size_t i = 0; i < events->count; i++)
        if (events->items[i].portable == HWT_PEAK_RSS)
            hwt_value_degrade(&values[i], HWTALLY_UNAVAILABLE,
                              "peak memory belongs to a process, not to a region",
                              "count page-faults, which show growth");
}

/* Runs real marks on a node that no report lists. That also brings all their code into memory. */
static bool measure_empty_region(hwt_region_thread *thread, hwt_measurement *blank)
{
    static hwtally_region name = {.text = "empty"};
    name.packed = hwt_pack_name(name.text);
    hwt_node *node = hwt_new_node(thread);
    double *costs = calloc(blank->event_count, CALIBRATION_CALLS * sizeof *costs);
    if (!node || !costs) {
        free(costs);
        return false;
    }
    for (size_t call = 0; call < CALIBRATION_CALLS; call++) {
        uint64_t sums[HWT_LENGTH(thread->now.opaque)];
        hwtally_value values[HWTALLY_MAX_EVENTS] = {{0}};
        node->name = &name;
        node->region = HWT_SIMULATED_EMPTY_REGION;
        node->parent = thread->latest = thread->root;
        thread->root->successor = node;
        hwt_own_regions = thread;
        hwtally_begin(name.text);
        hwtally_end(name.text);
        hwt_own_regions = NULL;
        for (size_t word = 0; word < thread->word_count; word++)
            sums[word] = atomic_exchange(&hwt_node_sums(thread, node)[word], 0);
        hwt_node_values(thread, sums, values, NULL);
        for (size_t i = 0; i < blank->event_count; i++)
            costs[i * CALIBRATION_CALLS + call] = (double)values[i].count;
    }
    for (size_t i = 0; i < blank->event_count; i++)
        blank->events[i].empty_cost =
            (uint64_t)hwt_median_of(&costs[i * CALIBRATION_CALLS], CALIBRATION_CALLS).value;
    thread->latest = thread->root->successor = thread->root;
    free(costs);
    return true;
}

static void join_process(hwt_region_thread *thread)
{
    hwt_region_process *process = thread->process;
    pthread_mutex_lock(&process->lock);
    const hwt_event_list *events =
        thread->counters ? &thread->counters->events : &process->setup->event_list;
    if ((thread->counters || process->setup->is_simulated) && !process->is_calibrated &&
        hwt_measurement_set_events(&process->regions.results.arena, &process->blank, events)) {
        process->is_calibrated = measure_empty_region(thread, &process->blank);
        if (!process->is_calibrated)
            hwt_strings_add_once(
                &process->regions.results.arena, &process->regions.results.warnings,
                "memory ran out, so regions that are too short may not be flagged");
    }
    thread->next = process->threads;
    thread->link = &process->threads;
    if (thread->next)
        thread->next->link = &thread->next;
    process->threads = thread;
    pthread_mutex_unlock(&process->lock);
}

void hwt_free_thread(hwt_region_thread *thread)
{
    hwt_handle_close(thread->counters);
    hwt_map_free(&thread->by_parent_and_name);
    hwt_arena_free(&thread->arena);
    free(thread);
}

static int leave_process(void *context)
{
    hwt_region_thread *thread = context;
    hwt_region_process *process = thread->process;
    hwt_close_open_regions(thread, "its thread ended");
    pthread_mutex_lock(&process->lock);
    hwt_collect_thread(thread, &process->regions, false);
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    pthread_mutex_unlock(&process->lock);
    hwt_free_thread(thread);
    return 0;
}

/* macOS may have freed the thread's variables by now, so the thread comes from the key. */
static void on_thread_exit(void *thread)
{
    hwt_own_regions = NULL;
    if (hwt_is_usable(thread))
        hwt_work_unmarked(leave_process, thread);
}

static void make_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

/* A plug-in that holds this code may be unloaded before the threads that used it exit. */
HWT_LATE_DESTRUCTOR static void delete_exit_key(void)
{
    hwt_run_exit_hook();
    if (atomic_exchange(&has_exit_key, false))
        pthread_key_delete(exit_key);
}

static hwt_region_thread *create_thread(hwt_region_process *process)
{
    static pthread_once_t made = PTHREAD_ONCE_INIT;
    pthread_once(&made, make_exit_key);
    hwt_region_thread *thread = has_exit_key ? calloc(1, sizeof *thread) : NULL;
    if (!thread)
        return NULL;
    thread->mark_word = hwt_process_mark();
    thread->mark = process->mark;
    thread->process = process;
    thread->id = hwt_os_thread_id();
    pthread_getname_np(pthread_self(), thread->name, sizeof thread->name);
    hwt_open_thread_counters(thread);
    thread->root = hwt_new_node(thread);
    thread->skipping = hwt_new_node(thread);
    if (!thread->root || !thread->skipping || pthread_setspecific(exit_key, thread)) {
        hwt_free_thread(thread);
        return NULL;
    }
    thread->root->region = HWT_ABSENT;
    thread->current = thread->latest = thread->root;
    thread->read(thread->source, &thread->now);
    thread->read(thread->source, &thread->spare);
    join_process(thread);
    return thread;
}

/* The parent's thread is left in memory: its other threads may have been changing the lists. */
static size_t abandon(hwt_region_thread *parents)
{
    hwt_handle_close(parents->counters);
    parents->counters = NULL;
    pthread_setspecific(exit_key, NULL);
    return hwt_innermost_node(parents)->depth + parents->skipped_depth + parents->inherited_depth;
}

/* Replaces the thread at context, which is NULL or a parent process's, with a new one or NULL. */
static int replace_thread(void *context)
{
    hwt_region_thread **thread = context;
    size_t inherited_depth = *thread ? abandon(*thread) : 0;
    hwt_region_process *process = hwt_region_process_get();
    *thread = process && !process->setup->refusal.code ? create_thread(process) : NULL;
    if (*thread)
        (*thread)->inherited_depth = inherited_depth;
    else if (process && !process->setup->refusal.code)
        hwt_region_warn(process, "memory ran out, so some of a thread's regions are missing");
    return 0;
}

hwt_region_thread *hwt_attach_thread(void)
{
    if (!suspensions && hwt_stop_late_marks())
        return NULL;
    /* In a key's destructor, macOS has already freed the thread's variables. */
    if (!suspensions && !hwt_own_regions && has_exit_key)
        hwt_own_regions = pthread_getspecific(exit_key);
    if (suspensions || hwt_is_usable(hwt_own_regions))
        return hwt_own_regions;
    hwt_region_thread *thread = hwt_own_regions;
    if (hwt_regions_have_setup())
        hwt_work_unmarked(replace_thread, &thread);
    hwt_own_regions = thread;
    return thread;
}
