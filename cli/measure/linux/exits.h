/*
 * Each thread of a command, from the counts that the kernel reports as the thread exits. Where it
 * reports none, each thread is followed instead: it gets events of its own once it has been seen.
 */
#ifndef CLI_MEASURE_LINUX_EXITS_H
#define CLI_MEASURE_LINUX_EXITS_H

#include "base/map.h"
#include "linux/set.h"
#include "measure/linux/ring.h"

typedef struct exited_thread {
    pid_t id;
    pid_t creator; /* whose name it bears until it takes one; or 0 */
    char name[16];
    uint64_t *words; /* as hwt_perf_set_sum gives them; NULL until it has exited */
    size_t reports;
    hwt_perf_set follower;
    bool was_tried, has_exited;
} exited_thread;

/* A zeroed one is closed. */
typedef struct exit_log {
    const hwt_perf_plan *plan;
    hwt_perf_plan follower_plan; /* the same, for one thread; it owns no memory */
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
 * The set is on the launcher. With the style reports_exits it is there once for each CPU: only then
 * can an inherited event have a ring. Without it, threads are followed.
 */
int exit_log_open(exit_log *log, const hwt_perf_set *set, hwtally_error *err);

/* Corrects a sum over those CPUs, each of whose events was enabled for the whole time. */
void exit_log_merge_cpus(const exit_log *log, uint64_t *words);

void exit_log_drain(exit_log *log);

/*
 * At the end of a run: drains, and reads the threads that are still being followed. A launcher that
 * has taken over is the old one's child, but no part of the command, and is dropped.
 */
void exit_log_finish(exit_log *log, pid_t launcher_now);

void exit_log_close(exit_log *log);

/* Whether every event's report of the thread has come. */
bool exit_log_is_complete(const exit_log *log, const exited_thread *thread);

const char *exit_log_name(const exit_log *log, const exited_thread *thread);

#endif
