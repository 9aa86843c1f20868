/* The read path, and its checks of the calling thread and process. */
#include "counters/handle.h"
#include "os/posix.h"

#include <errno.h>

HWT_THREAD_LOCAL uint64_t hwt_thread_number;

uint64_t hwt_claim_thread_number(void)
{
    if (!hwt_thread_number)
        hwt_thread_number = hwt_os_unused_thread_number();
    return hwt_thread_number;
}

static int caller_error(const hwtally_counters *counters)
{
    if (!counters)
        return HWTALLY_ERR_ARGUMENT;
    if (atomic_load_explicit(counters->mark_word, memory_order_relaxed) != counters->owner_mark)
        return HWTALLY_ERR_FORKED;
    if (counters->options.scope == HWTALLY_SCOPE_THREAD &&
        hwt_claim_thread_number() != counters->owner_thread)
        return HWTALLY_ERR_WRONG_THREAD;
    return HWTALLY_OK;
}

static int explain_failed_read(int code, int system_error, hwtally_error *err)
{
    switch (code) {
    case HWTALLY_OK:
        return HWTALLY_OK;
    case HWTALLY_ERR_ARGUMENT:
        return hwt_fail(err, code, "check the result of hwtally_open", "the handle is NULL");
    case HWTALLY_ERR_FORKED:
        return hwt_fail(err, code, "close it and open a new one in this process",
                        "the handle was used in a child forked after it was opened");
    case HWTALLY_ERR_WRONG_THREAD:
        return hwt_fail(err, code, "open a handle in each thread, or use HWTALLY_SCOPE_PROCESS",
                        "the handle was used by a thread other than the one that opened it");
    case HWTALLY_ERR_NOT_RUNNING:
        return hwt_fail(err, code, "call hwtally_start before hwtally_read",
                        "the handle was read while it was stopped");
    case HWTALLY_ERR_BUSY:
        return hwt_fail(err, code,
                        "count fewer events at once, stop other users of the counters, or pass "
                        "HWTALLY_ALLOW_MULTIPLEX",
                        "the kernel has given the counters to something else");
    case HWTALLY_ERR_DISTURBED:
        if (system_error == EBADF)
            return hwt_fail(err, code,
                            "close them before counting begins, or stop and start the handle after",
                            "the program has closed the counters' file descriptors");
        return hwt_fail(err, code, "close other profilers, then stop and start the handle",
                        "another process changed which counters the kernel keeps for threads");
    case HWTALLY_ERR_PERMISSION:
        return hwt_fail_errno(err, code, system_error, "keep root until the handle is stopped",
                              "the counters could not be read");
    default:
        return hwt_fail_errno(err, code, system_error, HWT_REPORT_BUG,
                              "the counters could not be read");
    }
}

int hwt_handle_check_caller(const hwtally_counters *counters, hwtally_error *err)
{
    return explain_failed_read(caller_error(counters), 0, err);
}

int hwt_snapshot_failure(const hwtally_snapshot *snapshot, hwtally_error *err)
{
    uint64_t failure = snapshot->opaque[HWT_SNAPSHOT_FAILURE];
    return explain_failed_read((int)(uint32_t)failure, (int)(failure >> 32), err);
}

static inline int read_sources(hwtally_counters *counters, hwtally_snapshot *snapshot,
                               uint64_t sequence)
{
    uint64_t id = counters->id, start_number = counters->start_number;
    hwt_source_reader *read = counters->read;
    hwt_source *source = counters->read_source;
    snapshot->opaque[HWT_SNAPSHOT_HANDLE] = id;
    snapshot->opaque[HWT_SNAPSHOT_START] = start_number;
    snapshot->opaque[HWT_SNAPSHOT_SEQUENCE] = sequence;
    snapshot->opaque[HWT_SNAPSHOT_FAILURE] = 0;
    return read(source, snapshot);
}

__attribute__((noinline)) static int read_slow_path(hwtally_counters *counters,
                                                    hwtally_snapshot *snapshot)
{
    if (!snapshot)
        return HWTALLY_ERR_ARGUMENT;
    int code = caller_error(counters);
    if (!code && !atomic_load(&counters->running))
        code = HWTALLY_ERR_NOT_RUNNING;
    if (!code && counters->options.scope == HWTALLY_SCOPE_THREAD)
        return read_sources(counters, snapshot, ++counters->sequence);
    if (!code)
        return read_sources(counters, snapshot, atomic_fetch_add(&counters->shared_sequence, 1));
    snapshot->opaque[HWT_SNAPSHOT_HANDLE] = counters ? counters->id : UINT64_MAX;
    return hwt_snapshot_fail(snapshot, code, 0);
}

int hwtally_read(hwtally_counters *counters, hwtally_snapshot *snapshot)
{
    if (__builtin_expect(!counters || !snapshot, 0) || !hwt_is_running_here(counters))
        return read_slow_path(counters, snapshot);
    return read_sources(counters, snapshot, ++counters->sequence);
}

static int read_all_sources(hwt_source *all_sources, hwtally_snapshot *snapshot)
{
    hwtally_counters *counters =
        (hwtally_counters *)((char *)all_sources - offsetof(hwtally_counters, all_sources));
    for (size_t i = 0; i < counters->source_count; i++) {
        int code = counters->sources[i]->read(counters->sources[i], snapshot);
        if (code)
            return code;
    }
    return HWTALLY_OK;
}

int hwt_handle_begin_reading(hwtally_counters *counters, hwtally_error *err)
{
    counters->all_sources.read = read_all_sources;
    counters->read_source =
        counters->source_count == 1 ? counters->sources[0] : &counters->all_sources;
    counters->read = counters->read_source->read;
    counters->exact_delta = counters->read_source->exact_delta;
    counters->start_number++;
    /* The baseline also binds every lazy symbol and touches every page that later reads need. */
    read_sources(counters, &counters->baseline, 0);
    return hwt_snapshot_failure(&counters->baseline, err);
}
