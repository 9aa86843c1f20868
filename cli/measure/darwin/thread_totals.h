/*
 * What the trace of one run says: which threads are the subject's, and what each has counted. A
 * thread born while the counters run starts from zero, so its sample at exit is its whole life.
 */
#ifndef CLI_MEASURE_DARWIN_THREAD_TOTALS_H
#define CLI_MEASURE_DARWIN_THREAD_TOTALS_H

#include "base/arena.h"
#include "base/map.h"
#include "measure/darwin/kdebug.h"

#include <hwtally/apple.h>

#include <sys/types.h>

typedef uint64_t hwt_kpc_counts[HWTALLY_KPC_MAX_COUNTERS];

typedef struct traced_thread {
    uint64_t id;
    struct thread_samples *samples; /* NULL before the first, and once folded into the total */
    pid_t pid;
    size_t process;    /* its index in processes, plus 1; 0 if that is not known */
    uint32_t program;  /* how many execs its process had made when it began to run */
    bool is_launchers; /* the launcher's thread, which ends at the command's exec */
    bool is_older;     /* than the trace, so it counts from its first sample */
    bool is_for_exec, has_exec, has_exited, has_final_sample;
} traced_thread;

/* Start from {.pid, .counter_count}, and set is_attached and keeps_threads as needed. */
typedef struct thread_totals {
    pid_t pid;
    uint32_t counter_count;
    bool is_attached;   /* to a process that was running already; its children are not followed */
    bool keeps_threads; /* each thread's counts stay to be asked for */

    traced_thread *threads;
    size_t thread_count;
    hwt_map by_id;
    struct traced_process *processes;
    size_t process_count;
    /* By unique id, which exec keeps and which only rises: an index plus 1, or 0 if not ours. */
    hwt_map process_by_id;
    hwt_arena arena;
    uint64_t record_count;
    uint64_t first_process;
    hwt_kpc_counts total;
    uint64_t first_process_fixed; /* its cycles plus its instructions, the launcher's included */
    uint32_t stalled_counters;    /* bit n: counter n stayed at 0 through some thread's long life */
    bool has_launcher, has_counts, lost_records, has_bad_sample, is_out_of_memory;
} thread_totals;

/* A trace_visitor, whose context is the thread_totals. */
void thread_totals_add(const kdebug_record *records, size_t count, void *context);

typedef struct trace_gaps {
    size_t unsampled;    /* threads that have gone with no sample at exit */
    size_t running;      /* threads of other processes that have not exited */
    bool lacks_launcher; /* its sample matters only to first_process_fixed */
    /* A parent adds a child's usage to its own, but not in these two cases. */
    size_t orphans;    /* processes that ended after their parent */
    size_t forgotten;  /* processes that ended before their parent's last exec */
    pid_t running_pid; /* of one of the running threads */
} trace_gaps;

/* For when the command has ended. */
trace_gaps thread_totals_find_gaps(const thread_totals *totals);

/* Returns false if nothing is known of the thread's counts. */
bool thread_totals_of(const thread_totals *totals, uint64_t id, hwt_kpc_counts counts,
                      bool *is_whole_life);

void thread_totals_free(thread_totals *totals);

#endif
