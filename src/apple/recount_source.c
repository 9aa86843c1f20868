#include "apple/recount_source.h"

#include "apple/machine.h"
#include "apple/recount.h"
#include "os/darwin.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct recount_source {
    hwt_source base;
    hwt_recount recount;
    pid_t pid;
    const hwt_event_list *events;
} recount_source;

/* The source's words are the kernel's fields, for one kind of core after another. */
#define SIZE_OF_LEVELS(count) (sizeof(uint64_t) * HWT_RECOUNT_FIELDS * (count))

/* The kernel writes straight into the snapshot; recount_delta adds the levels up. */
static inline int read_thread(hwt_source *base, hwtally_snapshot *snapshot, size_t size)
{
    const recount_source *source = (const recount_source *)base;
    uint64_t *words = snapshot->opaque + base->offset;
    memset(words, 0, size);
    int error = hwt_os_thread_selfcounts((uint32_t)source->recount.kind, words, size);
    return error ? hwt_snapshot_fail(snapshot, HWTALLY_ERR_SYSTEM, error) : HWTALLY_OK;
}

/* Most Macs have two kinds of core, and a constant size saves the call to memset. */
static int read_thread_of_two_levels(hwt_source *base, hwtally_snapshot *snapshot)
{
    return read_thread(base, snapshot, SIZE_OF_LEVELS(2));
}

static int read_thread_of_any_levels(hwt_source *base, hwtally_snapshot *snapshot)
{
    return read_thread(base, snapshot, base->words * sizeof(uint64_t));
}

static int read_whole_process(hwt_source *base, hwtally_snapshot *snapshot)
{
    const recount_source *source = (const recount_source *)base;
    hwt_recount_reading reading;
    int error = hwt_recount_read_process(&source->recount, source->pid, &reading);
    memcpy(snapshot->opaque + base->offset, reading.levels, SIZE_OF_LEVELS(2));
    return error ? hwt_snapshot_fail(snapshot, HWTALLY_ERR_SYSTEM, error) : HWTALLY_OK;
}

static hwt_recount_reading reading_from(const recount_source *source, const uint64_t *words)
{
    hwt_recount_reading reading = {.level_count = source->base.words / HWT_RECOUNT_FIELDS};
    memcpy(reading.levels, words, SIZE_OF_LEVELS(reading.level_count));
    return reading;
}

static void recount_delta(const hwt_source *base, const uint64_t *before, const uint64_t *after,
                          hwtally_value *values)
{
    const recount_source *source = (const recount_source *)base;
    const hwt_recount_reading readings[] = {reading_from(source, before),
                                            reading_from(source, after)};
    hwt_recount_values(&source->recount, source->events, &readings[0], &readings[1], false, values);
    /* If the first read gave zeros, the difference would cover the thread's or process's life. */
    bool is_blank = hwt_recount_total(&readings[0], HWT_RECOUNT_CYCLES) == 0;
    for (size_t i = 0; i < source->events->count && is_blank; i++) {
        const hwt_event *event = &source->events->items[i];
        if (event->backend == HWTALLY_BACKEND_RECOUNT && !hwt_portable_is_cpu_time(event->portable))
            hwt_value_degrade(&values[i], HWTALLY_UNAVAILABLE, HWT_ONLY_ZEROS, HWT_REPORT_BUG);
    }
}

static void recount_split(const hwt_source *base, const uint64_t *before, const uint64_t *after,
                          size_t index, hwtally_core_split *split)
{
    const recount_source *source = (const recount_source *)base;
    const hwt_event *event = &source->events->items[index];
    const hwt_recount_reading readings[] = {reading_from(source, before),
                                            reading_from(source, after)};
    hwtally_value value = hwt_event_value(
        event, hwt_recount_count(&source->recount, event->portable, &readings[0], &readings[1]));
    hwt_recount_split(&source->recount, event->portable, &readings[0], &readings[1], &value, split);
}

static void recount_close(hwt_source *base, bool forked)
{
    (void)forked;
    free(base);
}

static bool has_work(const hwt_event_list *events)
{
    for (size_t i = 0; i < events->count; i++) {
        hwt_portable_id id = events->items[i].portable;
        if (!events->items[i].backend && (id == HWT_CYCLES || id == HWT_INSTRUCTIONS ||
                                          id == HWT_ENERGY || hwt_portable_is_cpu_time(id)))
            return true;
    }
    return false;
}

int hwt_recount_source_open(hwt_event_list *events, const hwtally_options *options,
                            hwt_source **result, hwtally_error *err)
{
    static const hwt_source_ops ops = {
        .delta = recount_delta, .split = recount_split, .close = recount_close};
    hwt_recount recount;
    if (!has_work(events))
        return HWTALLY_OK;
    int code = hwt_recount_probe(&recount, options->scope == HWTALLY_SCOPE_PROCESS, err);
    if (code || !hwt_recount_take(&recount, events, true))
        return code;
    recount_source *source = malloc(sizeof *source);
    if (!source)
        return hwt_fail_no_memory(err);
    size_t level_count = recount.for_process ? 2 : recount.level_count;
    *source = (recount_source){.base = {.read = recount.for_process ? read_whole_process
                                                : level_count == 2  ? read_thread_of_two_levels
                                                                    : read_thread_of_any_levels,
                                        .words = level_count * HWT_RECOUNT_FIELDS,
                                        .ops = &ops,
                                        .backend = HWTALLY_BACKEND_RECOUNT},
                               .recount = recount,
                               .pid = getpid(),
                               .events = events};
    *result = &source->base;
    return HWTALLY_OK;
}
