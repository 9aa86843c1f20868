/* The kdebug buffer. */
#ifndef XNU_TRACE_H
#define XNU_TRACE_H

#include "machine.h"

enum {
    FUNCTION_START = 1,
    FUNCTION_END = 2,

    BSD_PROCESS_EXIT = 0x04010004,
    TRACE_NEW_THREAD = 0x07000004,
    TRACE_EXEC = 0x07000008,
    TRACE_THREAD_FREED = 0x0700000c,
    TRACE_THREAD_EXIT = 0x07000010,
    TRACE_NEW_THREAD_NAME = 0x07010004,
    TRACE_EXEC_NAME = 0x07010008,
    TRACE_LOST_EVENTS = 0x07020008,
    PERF_SAMPLE = 0x25000000,
    PERF_THREAD_INFO = 0x25010004,
    PERF_INSTRUCTIONS_CYCLES = 0x25010044,
    PERF_THREAD_TIMES = 0x2501004c,
    PERF_THREAD_RUNNABLE_TIME = 0x25010058,
    PERF_USER_STACK_DATA = 0x25020010,
    PERF_USER_STACK_HEADER = 0x25020018,
    PERF_TIMER_FIRE = 0x25030000,
    PERF_TIMER_HANDLER = 0x25030008,
    PERF_OVERFLOW = 0x25060000,
    PERF_CPU_COUNTERS = 0x2506000c,
    PERF_THREAD_COUNTERS = 0x25060020,
    PERF_WAIT = 0x25090004,
};

/* Bits of kdebug.flags. */
enum {
    TRACE_BY_PROCESS = 0x10,
    TRACE_BY_RANGE = 0x100000,
    TRACE_BY_EXACT_IDS = 0x200000,
    TRACE_BY_TYPEFILTER = 0x400000,
    TRACE_FILTERS = TRACE_BY_PROCESS | TRACE_BY_RANGE | TRACE_BY_EXACT_IDS | TRACE_BY_TYPEFILTER,
};

/* The end of proc_exit, which the process's last thread logs just before it becomes a zombie. */
void trace_write_process_end(const struct process *process);

/* `thread` runs and writes a record, if tracing is on and the filters pass it. */
void trace_write(struct thread *thread, uint32_t debugid, uint64_t arg1, uint64_t arg2,
                 uint64_t arg3, uint64_t arg4);

/* Writes a record whose arguments spell the name of `process`. */
void trace_write_name(struct thread *thread, uint32_t debugid, const struct process *process);

/* Shuffles the newest two runs of records, as if two CPUs had written them at once. */
void trace_interleave(uint64_t first_count, uint64_t second_count);

/* Moves up to `room` records to `destination`, and returns how many. */
size_t trace_read(char *destination, size_t room);

void trace_discard(void);

#endif
