/*
 * The threads of another process. Without the trace a thread can be read only while it lives, so
 * they are polled, and the last reading of each is kept.
 */
#ifndef CLI_MEASURE_DARWIN_THREADS_H
#define CLI_MEASURE_DARWIN_THREADS_H

#include "apple/recount.h"
#include "measure/darwin/thread_totals.h"

enum { AT_BEGIN, AT_PREVIOUS_TAKE, AT_TAKE, READING_COUNT };

/* The counts of a thread or of the whole subject, at the three moments that matter. */
typedef struct readings {
    hwt_recount_reading recount[READING_COUNT], polled;
    hwt_kpc_counts traced[READING_COUNT];
} readings;

/* Makes the latest poll, and these traced counts, the newest reading. */
void readings_take(readings *r, const hwt_kpc_counts traced);

/* Adds what came between the last two takes to AT_BEGIN. */
void readings_leave_out(readings *r);

typedef struct watched_thread {
    uint64_t id;
    pid_t pid;
    bool needs_baseline, was_polled, is_alive, was_traced, is_whole_life;
    readings counts;
} watched_thread;

/* A zeroed one is empty. */
typedef struct thread_table {
    watched_thread *items;
    size_t count;
    bool needs_baseline; /* it was asked for, but the threads could not be listed */
    hwt_map by_id;
    hwt_arena arena; /* it has failed if any memory was lacking */
} thread_table;

/* With is_baseline, what the threads have counted so far is left out from then on. */
void thread_table_poll(thread_table *table, const hwt_recount *recount, pid_t pid,
                       bool is_baseline);

void thread_table_take(thread_table *table, const thread_totals *totals);
void thread_table_free(thread_table *table);

#endif
