/* The inside of a hwtally_counters. */
#ifndef HWT_COUNTERS_HANDLE_H
#define HWT_COUNTERS_HANDLE_H

#include "events/platform.h"

#include <stdatomic.h>

struct hwtally_counters {
    /*
     * A read may go ahead if the process's mark plus the thread's number equals the gate. That one
     * comparison shuts out other threads, forked children and stopped handles. Process-scope
     * handles keep the gate shut and take the slower way.
     */
    _Atomic uint64_t gate;
    const _Atomic uint64_t *mark_word;
    uint64_t id, start_number;
    hwt_source_reader *read;
    hwt_source *read_source;
    uint64_t sequence;

    hwt_source all_sources; /* the read_source when there are several */
    hwt_source *sources[HWT_MAX_BACKENDS];
    size_t source_count;
    hwt_event_list events;
    hwtally_options options; /* its paths are not kept */

    uint64_t owner_mark, owner_thread;
    _Atomic bool running;
    _Atomic uint64_t shared_sequence;
    /* Starts in this range, which is empty while the last is 0, may have been disturbed. */
    _Atomic uint64_t first_disturbed, last_disturbed;
    hwtally_snapshot baseline;
};

/*
 * The public calls, for options that have been checked and a stack that has room. Code that looks
 * inside a handle uses these, since a public name may lead to another copy of the library.
 */
int hwt_handle_open(hwtally_counters **result, const char *events, const hwtally_options *options,
                    hwtally_error *err);
int hwt_handle_start(hwtally_counters *counters, hwtally_error *err);
int hwt_handle_stop(hwtally_counters *counters, hwtally_error *err);
void hwt_handle_close(hwtally_counters *counters);

/* Fails in a forked child, and in any thread that does not own the handle. */
int hwt_handle_guard(const hwtally_counters *counters, hwtally_error *err);

/* Asks the sources of a running handle whether they were disturbed, and remembers if so. */
int hwt_handle_check(hwtally_counters *counters, hwtally_error *err);

/* Turns the failure kept in a snapshot, if any, into an error. */
int hwt_snapshot_failure(const hwtally_snapshot *snapshot, hwtally_error *err);

/* Gives the calling thread a number that no other thread has had or will have. */
uint64_t hwt_claim_thread_number(void);

/* Chooses the shortest way to read the started sources, and takes the baseline. */
int hwt_handle_begin_reading(hwtally_counters *counters, hwtally_error *err);

#endif
