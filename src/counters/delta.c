/* From two snapshots to values. */
#include "counters/handle.h"

static int verify_snapshot(const hwtally_counters *counters, const hwtally_snapshot *snapshot,
                           hwtally_error *err)
{
    if (!snapshot)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "pass one that hwtally_read has filled",
                        "a snapshot is NULL");
    if (snapshot->opaque[HWT_SNAPSHOT_HANDLE] != counters->id)
        return hwt_fail(err, HWTALLY_ERR_WRONG_SNAPSHOT,
                        "fill both snapshots with hwtally_read on this handle",
                        "a snapshot is from another handle, or was never filled");
    return hwt_snapshot_failure(snapshot, err);
}

static int verify_pair(hwtally_counters *counters, const hwtally_snapshot *before,
                       const hwtally_snapshot *after, hwtally_error *err)
{
    int code = verify_snapshot(counters, before, err);
    if (!code)
        code = verify_snapshot(counters, after, err);
    if (code)
        return code;
    uint64_t start = before->opaque[HWT_SNAPSHOT_START];
    if ((after->opaque[HWT_SNAPSHOT_START] ^ start) >> HWT_SNAPSHOT_CPU_SHIFT)
        return hwt_fail(err, HWTALLY_ERR_WRONG_SNAPSHOT,
                        "pair a CPU's snapshot with another of the same CPU",
                        "the snapshots are of different CPUs, or of a CPU and a thread");
    if (after->opaque[HWT_SNAPSHOT_START] != start)
        return hwt_fail(err, HWTALLY_ERR_WRONG_SNAPSHOT,
                        "keep the handle running from the first snapshot to the second",
                        "the handle was stopped and started again between the two");
    if (before->opaque[HWT_SNAPSHOT_SEQUENCE] > after->opaque[HWT_SNAPSHOT_SEQUENCE])
        return hwt_fail(err, HWTALLY_ERR_WRONG_SNAPSHOT, "pass the earlier one first",
                        "the snapshots are swapped");
    start &= (UINT64_C(1) << HWT_SNAPSHOT_CPU_SHIFT) - 1;
    if (counters->running && start == counters->start_number)
        code = hwt_handle_check(counters, err);
    if (!code && start >= counters->first_disturbed && start <= counters->last_disturbed)
        return hwt_fail(err, HWTALLY_ERR_DISTURBED, "close other profilers and measure again",
                        "the counters were reprogrammed while the handle was running");
    return code;
}

static int compute(hwtally_counters *counters, const hwtally_snapshot *before,
                   const hwtally_snapshot *after, hwtally_value *values, size_t capacity,
                   hwtally_error *err)
{
    int code = hwt_handle_check_caller(counters, err);
    if (code)
        return code;
    size_t count = counters->events.count;
    if (!values || capacity < count)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "pass one hwtally_value for each event",
                        "there is room for %zu values, but the handle has %zu events",
                        values ? capacity : 0, count);
    code = verify_pair(counters, before, after, err);
    if (code)
        return code;
    bool is_of_cpu = before->opaque[HWT_SNAPSHOT_START] >> HWT_SNAPSHOT_CPU_SHIFT;
    for (size_t i = 0; i < count; i++) {
        values[i] = hwt_event_value(&counters->events.items[i], 0);
        if (is_of_cpu)
            hwt_value_degrade(&values[i], HWTALLY_UNAVAILABLE, "this is not kept for a whole CPU",
                              "use hwtally_read");
    }
    for (size_t i = 0; i < counters->source_count; i++) {
        const hwt_source *source = counters->sources[i];
        if (!is_of_cpu || source->ops->read_cpus)
            source->ops->delta(source, before->opaque + source->offset,
                               after->opaque + source->offset, values);
    }
    return HWTALLY_OK;
}

__attribute__((noinline)) static int general_delta(hwtally_counters *counters,
                                                   const hwtally_snapshot *before,
                                                   const hwtally_snapshot *after,
                                                   hwtally_value *values, size_t capacity,
                                                   hwtally_error *err)
{
    int code = compute(counters, before, after, values, capacity, err);
    size_t filled = code ? 0 : counters->events.count;
    for (size_t i = filled; values && i < capacity; i++)
        values[i] = code ? (hwtally_value){.reason = "the measurement failed",
                                           .remedy = "see the error that the call returned"}
                         : (hwtally_value){0};
    return code;
}

/* Whether verify_pair would find no fault, and both are from the present start. */
static inline bool is_current_pair(const hwtally_counters *counters, const uint64_t *before,
                                   const uint64_t *after)
{
    uint64_t id = counters->id, start = counters->start_number;
    uint64_t faults = (before[HWT_SNAPSHOT_HANDLE] ^ id) | (before[HWT_SNAPSHOT_START] ^ start) |
                      (after[HWT_SNAPSHOT_HANDLE] ^ id) | (after[HWT_SNAPSHOT_START] ^ start) |
                      before[HWT_SNAPSHOT_FAILURE] | after[HWT_SNAPSHOT_FAILURE];
    return before[HWT_SNAPSHOT_SEQUENCE] <= after[HWT_SNAPSHOT_SEQUENCE] && !faults;
}

static inline bool may_be_exact(const hwtally_counters *counters, const hwtally_snapshot *before,
                                const hwtally_snapshot *after, const hwtally_value *values,
                                size_t capacity)
{
    return counters && before && after && values && hwt_is_running_here(counters) &&
           counters->exact_delta && capacity >= counters->events.count &&
           is_current_pair(counters, before->opaque, after->opaque);
}

int hwtally_delta(hwtally_counters *counters, const hwtally_snapshot *before,
                  const hwtally_snapshot *after, hwtally_value *values, size_t capacity,
                  hwtally_error *err)
{
    if (may_be_exact(counters, before, after, values, capacity) &&
        counters->exact_delta(counters->read_source, before, after, values)) {
        for (size_t i = counters->events.count; i < capacity; i++)
            values[i] = (hwtally_value){0};
        return HWTALLY_OK;
    }
    return general_delta(counters, before, after, values, capacity, err);
}

int hwtally_totals(hwtally_counters *counters, const hwtally_snapshot *snapshot,
                   hwtally_value *values, size_t capacity, hwtally_error *err)
{
    /* A handle that was never started has no baseline; the snapshot's own failure explains why. */
    bool has_baseline =
        hwt_handle_check_caller(counters, NULL) == HWTALLY_OK && counters->start_number;
    return hwtally_delta(counters, has_baseline ? &counters->baseline : snapshot, snapshot, values,
                         capacity, err);
}
