#include "apple/kpc_source.h"

#include "apple/kpc_plan.h"
#include "apple/machine.h"
#include "os/posix.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Each snapshot has a copy of share.slots, because the next start may get other counters. */
enum { MAP_WORDS = HWTALLY_KPC_MAX_COUNTERS / sizeof(uint64_t) };

/* The framework does not say how many counts it wrote, so the last is preset to this. */
#define UNWRITTEN UINT64_C(0xdeadc0de5eed1e55)

typedef struct kpc_source {
    hwt_source base;
    int (*get_thread_counters)(uint32_t zero, uint32_t count, uint64_t *counts);
    uint32_t counter_count;
    hwt_lease_share share;
    hwt_kpc_plan plan;
} kpc_source;

__attribute__((cold)) static int fail_read(hwtally_snapshot *snapshot, int error)
{
    /* More or fewer counts than expected, or none, mean that the thread classes were changed. */
    if (error == 0 || error == ENOMEM || error == EINVAL)
        return hwt_snapshot_fail(snapshot, HWTALLY_ERR_DISTURBED, error);
    return hwt_snapshot_fail(snapshot, error == EPERM ? HWTALLY_ERR_PERMISSION : HWTALLY_ERR_SYSTEM,
                             error);
}

static int kpc_read(hwt_source *base, hwtally_snapshot *snapshot)
{
    const kpc_source *source = (const kpc_source *)base;
    uint64_t *words = snapshot->opaque + base->offset;
    uint64_t *counts = words + MAP_WORDS, *last = counts + source->counter_count - 1;
    memcpy(words, source->share.slots, sizeof source->share.slots);
    *last = UNWRITTEN;
    if (source->get_thread_counters(0, source->counter_count, counts) != 0)
        return fail_read(snapshot, errno);
    return *last == UNWRITTEN ? fail_read(snapshot, 0) : HWTALLY_OK;
}

/* A thread older than the lease gets its kernel buffer of counts only at a context switch. */
static void wait_for_thread_buffer(const kpc_source *source)
{
    enum { ATTEMPTS = 200, RETRY_NS = 100000 };
    uint64_t counts[HWTALLY_KPC_MAX_COUNTERS];
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (source->get_thread_counters(0, HWTALLY_KPC_MAX_COUNTERS, counts) == 0 ||
            errno != EINVAL)
            return;
        hwt_os_sleep(RETRY_NS);
    }
}

/* The handle's baseline read comes next and absorbs any stale counts, so no wait is needed. */
static int kpc_start(hwt_source *base, hwtally_error *err)
{
    kpc_source *source = (kpc_source *)base;
    int code = hwt_kpc_plan_start(&source->plan, &source->share, err);
    if (code)
        return code;
    source->counter_count = source->share.kpc.fixed_count + source->share.kpc.configurable_count;
    wait_for_thread_buffer(source);
    return HWTALLY_OK;
}

static int kpc_check(hwt_source *base, hwtally_error *err)
{
    return hwt_lease_check(&((kpc_source *)base)->share, err);
}

static int kpc_stop(hwt_source *base, hwtally_error *err)
{
    return hwt_lease_leave(&((kpc_source *)base)->share, err);
}

/* A real read is never all zeros: it takes cycles, and the fixed counters never stop. */
static bool is_blank(const kpc_source *source, const uint64_t *counts)
{
    uint64_t bits = 0;
    for (uint32_t i = 0; i < source->counter_count; i++)
        bits |= counts[i];
    return bits == 0;
}

static void kpc_delta(const hwt_source *base, const uint64_t *before, const uint64_t *after,
                      hwtally_value *values)
{
    const kpc_source *source = (const kpc_source *)base;
    bool is_of_cpu = (before - base->offset)[HWT_SNAPSHOT_START] >> HWT_SNAPSHOT_CPU_SHIFT;
    bool has_counts = !is_blank(source, before + MAP_WORDS) && !is_blank(source, after + MAP_WORDS);
    hwt_kpc_values(&source->plan, (const uint8_t *)before, before + MAP_WORDS, after + MAP_WORDS,
                   !is_of_cpu, values);
    for (size_t i = 0; i < source->plan.events->count && !has_counts; i++)
        if (source->plan.counter_of[i] >= 0)
            values[i] = (hwtally_value){.reason = HWT_ONLY_ZEROS, .remedy = HWT_REPORT_BUG};
}

static int kpc_read_cpus(hwt_source *base, hwtally_snapshot *snapshots, size_t capacity,
                         size_t *cpu_count, hwtally_error *err)
{
    const kpc_source *source = (const kpc_source *)base;
    uint32_t cpus;
    int error = hwt_sysctl_u32("hw.ncpu", &cpus);
    if (error)
        return hwt_kpc_explain(error, "count the CPUs", err);
    *cpu_count = cpus;
    if (capacity < cpus)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "pass one for each of hwtally_cpu.cpu_count",
                        "there is room for %zu snapshots, but there are %u CPUs", capacity, cpus);
    uint64_t *counts = calloc(cpus, HWTALLY_KPC_MAX_COUNTERS * sizeof *counts);
    if (!counts)
        return hwt_fail_no_memory(err);
    if (source->plan.handles.kperf->kpc_get_cpu_counters(true, HWT_KPC_CLASSES, NULL, counts) != 0)
        error = errno ? errno : EIO;
    for (size_t cpu = 0; cpu < cpus; cpu++) {
        uint64_t *words = snapshots[cpu].opaque + base->offset;
        memcpy(words, source->share.slots, sizeof source->share.slots);
        memcpy(words + MAP_WORDS, counts + cpu * source->counter_count,
               source->counter_count * sizeof *counts);
    }
    free(counts);
    return error ? hwt_kpc_explain_read(error, err) : HWTALLY_OK;
}

static hwt_apple_handles *kpc_handles(hwt_source *base)
{
    return &((kpc_source *)base)->plan.handles;
}

static void kpc_close(hwt_source *base, bool forked)
{
    (void)forked;
    hwt_kpc_plan_free(&((kpc_source *)base)->plan);
    free(base);
}

int hwt_kpc_source_open(hwt_event_list *events, const hwtally_options *options, hwt_source **result,
                        hwtally_error *err)
{
    static const hwt_source_ops ops = {.start = kpc_start,
                                       .check = kpc_check,
                                       .stop = kpc_stop,
                                       .delta = kpc_delta,
                                       .close = kpc_close,
                                       .read_cpus = kpc_read_cpus,
                                       .apple_handles = kpc_handles};
    kpc_source *source = calloc(1, sizeof *source);
    if (!source)
        return hwt_fail_no_memory(err);
    int code = hwt_kpc_plan_make(&source->plan, events, options, err);
    if (code || !source->plan.request.counters) {
        kpc_close(&source->base, false);
        return code;
    }
    source->get_thread_counters = source->plan.handles.kperf->kpc_get_thread_counters;
    source->base = (hwt_source){.read = kpc_read,
                                .words = MAP_WORDS + HWTALLY_KPC_MAX_COUNTERS,
                                .ops = &ops,
                                .backend = HWTALLY_BACKEND_KPC};
    *result = &source->base;
    return HWTALLY_OK;
}
