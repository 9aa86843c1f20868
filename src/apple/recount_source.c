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
    size_t raw_size;
    const hwt_event_list *events;
} recount_source;

/* A thread's counts on up to two kinds of core, as the kernel gives them. */
enum { RAW_LEVELS = 2, RAW_SIZE = sizeof(uint64_t) * RAW_LEVELS * HWT_RECOUNT_FIELDS };

/* The kernel writes into the snapshot, and the adding up is left to delta. */
static int recount_read_raw(hwt_source *base, hwtally_snapshot *snapshot)
{
    const recount_source *source = (const recount_source *)base;
    uint64_t *words = snapshot->opaque + base->offset;
    memset(words, 0, RAW_SIZE);
    int error = hwt_os_thread_selfcounts((uint32_t)source->recount.kind, words, source->raw_size);
    return error ? hwt_snapshot_fail(snapshot, HWTALLY_ERR_SYSTEM, error) : HWTALLY_OK;
}

static hwt_recount_reading reading_from(const recount_source *source, const uint64_t *words)
{
    hwt_recount_reading reading;
    if (source->base.read == recount_read_raw)
        hwt_recount_sum_levels(&source->recount, words, source->recount.level_count, &reading);
    else
        memcpy(&reading, words, sizeof reading);
    return reading;
}

static int recount_read(hwt_source *base, hwtally_snapshot *snapshot)
{
    const recount_source *source = (const recount_source *)base;
    hwt_recount_reading reading;
    int error = source->recount.for_process
                    ? hwt_recount_read_process(&source->recount, source->pid, &reading)
                    : hwt_recount_read_self(&source->recount, &reading);
    memcpy(snapshot->opaque + base->offset, &reading, sizeof reading);
    return error ? hwt_snapshot_fail(snapshot, HWTALLY_ERR_SYSTEM, error) : HWTALLY_OK;
}

static void recount_delta(const hwt_source *base, const uint64_t *before, const uint64_t *after,
                          hwtally_value *values)
{
    const recount_source *source = (const recount_source *)base;
    const hwt_recount_reading readings[] = {reading_from(source, before),
                                            reading_from(source, after)};
    hwt_recount_values(&source->recount, source->events, &readings[0], &readings[1], false, values);
    /* After a read of zeros, the difference would be the subject's whole life. */
    for (size_t i = 0; i < source->events->count && !readings[0].total[HWT_RECOUNT_CYCLES]; i++) {
        const hwt_event *event = &source->events->items[i];
        if (event->backend == HWTALLY_BACKEND_RECOUNT && !hwt_portable_is_cpu_time(event->portable))
            hwt_value_degrade(&values[i], HWTALLY_UNAVAILABLE, HWT_ONLY_ZEROS, HWT_REPORT_BUG);
    }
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
    static const hwt_source_ops ops = {.delta = recount_delta, .close = recount_close};
    hwt_recount recount;
    if (!has_work(events))
        return HWTALLY_OK;
    int code = hwt_recount_probe(&recount, options->scope == HWTALLY_SCOPE_PROCESS, err);
    if (code || !hwt_recount_take(&recount, events, true))
        return code;
    recount_source *source = malloc(sizeof *source);
    if (!source)
        return hwt_fail_no_memory(err);
    bool is_raw = !recount.for_process && recount.level_count <= RAW_LEVELS;
    *source = (recount_source){
        .base = {.read = is_raw ? recount_read_raw : recount_read,
                 .words = (is_raw ? RAW_SIZE : sizeof(hwt_recount_reading)) / sizeof(uint64_t),
                 .ops = &ops,
                 .backend = HWTALLY_BACKEND_RECOUNT},
        .recount = recount,
        .pid = getpid(),
        .raw_size = (size_t)recount.level_count * (RAW_SIZE / RAW_LEVELS),
        .events = events};
    *result = &source->base;
    return HWTALLY_OK;
}
