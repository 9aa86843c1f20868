#include "regions/counters.h"

#include "counters/cores.h"
#include "regions/simulated.h"
#include "regions/suspend.h"

#include <errno.h>
#include <string.h>

static int open_and_start(hwt_region_thread *thread, const hwtally_options *options,
                          hwtally_error *err)
{
    int code = hwt_handle_open(&thread->counters, thread->process->setup->events, options, err);
    if (!code)
        code = hwt_handle_start(thread->counters, err);
    if (code) {
        hwt_handle_close(thread->counters);
        thread->counters = NULL;
    }
    return code;
}

/* An event that no thread can count keeps its own reason. */
static void fall_back_to_system(hwt_region_thread *thread, hwtally_options options)
{
    options.backend = HWTALLY_BACKEND_SYSTEM;
    options.flags |= HWTALLY_ALLOW_MISSING;
    if (open_and_start(thread, &options, NULL))
        return;
    hwt_event_list *events = &thread->counters->events;
    for (size_t i = 0; i < events->count; i++) {
        const hwtally_error *known = &thread->process->setup->event_list.items[i].why_not;
        if (!events->items[i].backend)
            events->items[i].why_not = known->code ? *known : thread->no_counters;
    }
    hwt_region_warn(thread->process,
                    "file descriptors ran short, so some threads counted with the clocks and "
                    "getrusage alone; raise the limit with `ulimit -n`");
}

/* Events that take turns cannot be pinned and are slower to read, so that is the second choice. */
static void open_counters(hwt_region_thread *thread)
{
    hwtally_options options = thread->process->setup->options;
    options.flags |= HWT_FALLS_BACK_TO_SYSTEM;
    hwtally_options pinned = options;
    pinned.flags &= ~(uint32_t)HWTALLY_ALLOW_MULTIPLEX;
    hwtally_error *err = &thread->no_counters;
    int code = open_and_start(thread, &pinned, err);
    if (code == HWTALLY_ERR_TOO_MANY && pinned.flags != options.flags)
        code = open_and_start(thread, &options, err);
    if (code == HWTALLY_ERR_LIMIT && (err->system_error == EMFILE || err->system_error == ENFILE))
        fall_back_to_system(thread, options);
}

static int read_nothing(hwt_source *source, hwtally_snapshot *snapshot)
{
    (void)source, (void)snapshot;
    return HWTALLY_OK;
}

static int read_closed(hwt_source *source, hwtally_snapshot *snapshot)
{
    (void)source;
    return hwt_snapshot_fail(snapshot, HWTALLY_ERR_DISTURBED, EBADF);
}

/* A report on another thread may be looking at the handle. */
static int restart_counters(void *context)
{
    hwt_region_thread *thread = context;
    pthread_mutex_lock(&thread->process->lock);
    hwt_handle_stop(thread->counters, NULL);
    int code = hwt_handle_start(thread->counters, NULL);
    pthread_mutex_unlock(&thread->process->lock);
    return code;
}

/* The new events start from 0, so the calls that are open count from here, and lack the rest. */
__attribute__((noinline, cold)) static int reopen_and_read(hwt_region_thread *thread,
                                                           hwtally_snapshot *snapshot)
{
    /* Inside the library's own work, the lock may be held. */
    if (hwt_regions_are_suspended())
        return HWTALLY_ERR_DISTURBED;
    if (hwt_work_unmarked(restart_counters, thread)) {
        thread->read = read_closed;
        return HWTALLY_ERR_DISTURBED;
    }
    const hwtally_counters *counters = thread->counters;
    size_t offset = counters->sources[0]->offset;
    size_t size = counters->sources[0]->words * sizeof(uint64_t);
    const uint64_t *restart = counters->baseline.opaque + offset;
    memcpy(thread->now.opaque + offset, restart, size);
    for (hwt_node *node = hwt_innermost_node(thread); node->parent; node = node->parent) {
        if ((void *)node->words == snapshot)
            continue;
        memcpy(node->words + offset, restart, size);
        node->lost_descriptors = true;
    }
    snapshot->opaque[HWT_SNAPSHOT_FAILURE] = 0;
    return counters->read(counters->read_source, snapshot);
}

static int read_or_reopen(hwt_source *source, hwtally_snapshot *snapshot)
{
    hwt_region_thread *thread = (hwt_region_thread *)(void *)source;
    int code = thread->counters->read(thread->counters->read_source, snapshot);
    return code == HWTALLY_ERR_DISTURBED ? reopen_and_read(thread, snapshot) : code;
}

/* Direct reads go through mappings, which outlast the descriptors. */
static bool reads_descriptors(const hwt_event_list *events)
{
    for (size_t i = 0; i < events->count; i++)
        if (events->items[i].backend == HWTALLY_BACKEND_PERF_EVENT &&
            events->items[i].read_method == HWTALLY_READ_SYSCALL)
            return true;
    return false;
}

void hwt_open_thread_counters(hwt_region_thread *thread)
{
    hwt_region_process *process = thread->process;
    thread->read = read_nothing;
    thread->first_word = HWT_SNAPSHOT_HEADER;
    thread->word_count = HWT_SNAPSHOT_HEADER + 1;
    if (process->setup->is_under_callgrind) {
        hwt_simulate_thread(thread);
        return;
    }
    /* Each trial of an event holds one of the program's descriptors, so threads take turns. */
    bool takes_turns = hwt_platform.backends[0].backend == HWTALLY_BACKEND_PERF_EVENT;
    if (takes_turns)
        pthread_mutex_lock(&process->opening);
    open_counters(thread);
    if (takes_turns)
        pthread_mutex_unlock(&process->opening);

    const hwtally_counters *counters = thread->counters;
    if (!counters)
        return;
    const hwt_source *last = counters->sources[counters->source_count - 1];
    bool may_reopen = reads_descriptors(&counters->events);
    thread->read = may_reopen ? read_or_reopen : counters->read;
    thread->source = may_reopen ? (hwt_source *)(void *)thread : counters->read_source;
    thread->first_word += counters->sources[0]->idle_words;
    thread->word_count = last->offset + last->words;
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
