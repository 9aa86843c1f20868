/* The inside of a hwtally_counters. */
#ifndef HWT_COUNTERS_HANDLE_H
#define HWT_COUNTERS_HANDLE_H

#include "events/platform.h"
#include "os/posix.h"

#include <stdatomic.h>

struct hwtally_counters {
    /*
     * The fast path of a read runs if the process's mark (hwt_process_mark) plus the thread's
     * number equals fast_read_key. That one comparison excludes other threads, forked children and
     * stopped handles. A process-scope handle never matches, and takes the slow path.
     */
    _Atomic uint64_t fast_read_key;
    const _Atomic uint64_t *mark_word;
    uint64_t id, start_number;
    hwt_source_reader *read;
    hwt_source *read_source;
    uint64_t sequence;
    hwt_exact_delta *exact_delta; /* read_source's */

    hwt_source all_sources; /* the read_source when there are several */
    hwt_source *sources[HWT_MAX_BACKENDS];
    size_t source_count;
    hwt_event_list events;
    hwtally_options options; /* with NULL for its paths */

    uint64_t owner_mark, owner_thread;
    _Atomic bool running;
    _Atomic uint64_t shared_sequence;
    /* The range of start numbers that may have been disturbed; empty while last_disturbed is 0. */
    _Atomic uint64_t first_disturbed, last_disturbed;
    hwtally_snapshot baseline;
};

/* 0 in each new thread, so a thread that reuses an id inherits no handle. */
extern HWT_THREAD_LOCAL uint64_t hwt_thread_number;

/* Whether the handle is running, counts the calling thread, and was opened in this process. */
static inline bool hwt_is_running_here(const hwtally_counters *counters)
{
    return __builtin_expect(
        atomic_load_explicit(counters->mark_word, memory_order_relaxed) + hwt_thread_number ==
            atomic_load_explicit(&counters->fast_read_key, memory_order_relaxed),
        1);
}

/*
 * Like the public calls, but options must be validated and the stack must have room. Code that
 * looks inside a handle uses these, since a public name may resolve to another copy of the library.
 */
int hwt_handle_open(hwtally_counters **result, const char *events, const hwtally_options *options,
                    hwtally_error *err);
int hwt_handle_start(hwtally_counters *counters, hwtally_error *err);
int hwt_handle_stop(hwtally_counters *counters, hwtally_error *err);
void hwt_handle_close(hwtally_counters *counters);

/* Fails for a NULL handle, in a forked child, and in a thread that does not own the handle. */
int hwt_handle_check_caller(const hwtally_counters *counters, hwtally_error *err);

/* Checks whether a running handle's sources were disturbed, and if so extends last_disturbed. */
int hwt_handle_check(hwtally_counters *counters, hwtally_error *err);

/* Returns the failure recorded in the snapshot and describes it in err; or HWTALLY_OK. */
int hwt_snapshot_failure(const hwtally_snapshot *snapshot, hwtally_error *err);

/* Returns the calling thread's number, which no other thread has had or will have. */
uint64_t hwt_claim_thread_number(void);

/* Chooses the read function for the started sources, and reads the baseline. */
int hwt_handle_begin_reading(hwtally_counters *counters, hwtally_error *err);

#endif
