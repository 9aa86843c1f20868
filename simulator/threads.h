/* The counts of the process and of each thread. Valgrind runs one thread at a time. */
#ifndef SIMULATOR_THREADS_H
#define SIMULATOR_THREADS_H

#include "tool.h"

typedef struct thread {
    struct thread *next;
    UInt id; /* the kernel's; 0 until the thread has run */
    HChar name[16];
    hwt_costs costs; /* up to the thread's last time slice */
    hwt_costs at_last_mark;
    /* Its counts by instruction, which blocks.c keeps. */
    struct stretch *stretches;
    hwt_costs *other_costs;
    UInt stretch_count, other_count;
} thread;

extern thread *live_threads, *running_thread;

/* Read this through process_costs. */
extern hwt_costs totals;

/*
 * A time slice is 100,000 steps. The blocks of one step run in order of address, and all begin in
 * one aligned span of this many bytes.
 */
enum { SPAN_SIZE = 128 };

/*
 * Translated code adds instructions to the low half of this word and loads to the high half, in one
 * addition. A time slice is far too short to overflow either.
 */
extern ULong packed_totals;
enum { PACKED_LOADS_SHIFT = 32 };

const hwt_costs *process_costs(void);
hwt_costs running_thread_costs(void);
hwt_costs costs_since(const hwt_costs *now, const hwt_costs *before);

thread *thread_of(ThreadId tid);
void thread_create(ThreadId parent, ThreadId child);
void thread_run(ThreadId tid);
void thread_free(thread *gone);

#endif
