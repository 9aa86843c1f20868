/*
 * Counts for each thread of a command, from the records that the kernel writes as a thread exits.
 * Where the kernel writes none, each thread is followed instead: it gets events of its own once it
 * has been seen.
 */
#ifndef CLI_MEASURE_LINUX_EXITS_H
#define CLI_MEASURE_LINUX_EXITS_H

#include "base/map.h"
#include "linux/set.h"
#include "measure/linux/ring.h"

typedef struct exited_thread {
    pid_t id;
    pid_t creator; /* the thread whose name it has until it sets one; or 0 */
    char name[16];
    uint64_t *words; /* as hwt_perf_set_sum gives them; NULL until it has exited */
    size_t reports;
    hwt_perf_set follower;
    bool was_tried, has_exited;
} exited_thread;

/* A zeroed exit_log is closed. */
typedef struct exit_log {
    const hwt_perf_plan *plan;
    hwt_perf_plan follower_plan; /* a shallow copy of plan, for one thread */
    pid_t launcher;
    struct exit_feed *feeds;
    size_t feed_count, count_feed_count;
    size_t *copies; /* by group: on how many CPUs it is open */
    exited_thread *threads;
    size_t thread_count;
    hwt_map by_id;
    bool lost_records;
    hwt_arena arena;
} exit_log;

/*
 * set must be open on the launcher. With the style reports_exits it must be open once for each CPU,
 * since only then can an inherited event have a ring; without it, threads are followed. Close the
 * log even after a failure.
 */
int exit_log_open(exit_log *log, const hwt_perf_set *set, hwtally_error *err);

/* Corrects the enabled times in words, a sum over CPUs that were each enabled throughout. */
void exit_log_merge_cpus(const exit_log *log, uint64_t *words);

/* Reads the records so far. Call it often during a run, or the rings overflow. */
void exit_log_drain(exit_log *log);

/*
 * Drains at the end of a run, and reads the threads that are still followed. A new launcher,
 * launcher_now, is the old one's child but no part of the command, so it is dropped.
 */
void exit_log_finish(exit_log *log, pid_t launcher_now);

void exit_log_close(exit_log *log);

/* Whether the thread's counts have arrived for every event. */
bool exit_log_is_complete(const exit_log *log, const exited_thread *thread);

const char *exit_log_name(const exit_log *log, const exited_thread *thread);

#endif
