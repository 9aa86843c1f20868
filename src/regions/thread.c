#include "regions/thread.h"

#include "os/exit_hook.h"
#include "os/process_mark.h"
#include "regions/collect.h"
#include "regions/counters.h"
#include "regions/process.h"
#include "regions/suspend.h"
#include "regions/tree.h"

#include <stdlib.h>

static pthread_key_t exit_key;
static _Atomic bool has_exit_key;

static void join_process(hwt_region_thread *thread, const hwt_marks *marks)
{
    hwt_region_process *process = thread->process;
    pthread_mutex_lock(&process->lock);
    const hwt_event_list *events =
        thread->counters ? &thread->counters->events : &process->setup->event_list;
    if ((thread->counters || process->setup->is_under_callgrind) && !process->is_calibrated &&
        hwt_measurement_set_events(&process->regions.results.arena, &process->blank, events)) {
        process->is_calibrated = hwt_measure_empty_region(thread, marks, &process->blank);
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

static hwt_region_thread *create_thread(hwt_region_process *process, const hwt_marks *marks)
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
    thread->first_from_end = (ptrdiff_t)thread->first_word - (ptrdiff_t)thread->word_count;
    thread->end_of_now = &thread->now.opaque[thread->word_count];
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
    join_process(thread, marks);
    return thread;
}

/* The parent's thread is left in memory: its other threads may have been changing the lists. */
static size_t leave_parents_thread(hwt_region_thread *parents)
{
    hwt_handle_close(parents->counters);
    parents->counters = NULL;
    pthread_setspecific(exit_key, NULL);
    return hwt_innermost_node(parents)->depth + parents->skipped_depth + parents->inherited_depth;
}

typedef struct attach_call {
    hwt_region_thread *thread;
    const hwt_marks *marks;
} attach_call;

/* Replaces the call's thread, which is NULL or a parent process's, with a new one or NULL. */
static int replace_thread(void *context)
{
    attach_call *call = context;
    hwt_region_thread **thread = &call->thread;
    size_t inherited_depth = *thread ? leave_parents_thread(*thread) : 0;
    hwt_region_process *process = hwt_region_process_get();
    *thread = process && !process->setup->refusal.code ? create_thread(process, call->marks) : NULL;
    if (*thread)
        (*thread)->inherited_depth = inherited_depth;
    else if (process && !process->setup->refusal.code)
        hwt_region_warn(process, "memory ran out, so some of a thread's regions are missing");
    return 0;
}

hwt_region_thread *hwt_attach_thread(const hwt_marks *marks)
{
    if (!hwt_regions_are_suspended() && hwt_stop_late_marks())
        return NULL;
    /* In a key's destructor, macOS has already freed the thread's variables. */
    if (!hwt_regions_are_suspended() && !hwt_own_regions && has_exit_key)
        hwt_own_regions = pthread_getspecific(exit_key);
    if (hwt_regions_are_suspended() || hwt_is_usable(hwt_own_regions))
        return hwt_own_regions;
    attach_call call = {hwt_own_regions, marks};
    if (hwt_regions_have_setup())
        hwt_work_unmarked(replace_thread, &call);
    hwt_own_regions = call.thread;
    return call.thread;
}
