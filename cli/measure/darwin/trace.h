/*
 * kperf and kdebug, set up so that each thread logs its counters as it exits, or its stack when
 * sampled. Like kpc's, this state is machine-wide and outlives the process; one process at a time
 * owns it.
 */
#ifndef CLI_MEASURE_DARWIN_TRACE_H
#define CLI_MEASURE_DARWIN_TRACE_H

#include "base/error.h"
#include "measure/darwin/kdebug.h"

#include <sys/types.h>

/* Threads log their counters as they exit. */
typedef struct trace_setup {
    pid_t only_pid;    /* whose threads are sampled; 0 for everyone's */
    uint64_t timer_ns; /* running threads are also sampled this often; 0 for never */
} trace_setup;

/* Threads log their times as they exit, and their stacks when ACTION_OF_OTHERS or a timer fires. */
typedef struct stack_setup {
    uint64_t timer_ns; /* 0 for no timer */
    bool has_counters; /* an exit logs these too */
    bool has_waits;    /* threads log each wait with its stack, and their times at the timer */
} stack_setup;

/* These take a fifth of a second. Tracing is left off. A failure leaves nothing behind. */
int trace_open(trace_setup setup, hwtally_error *err);
int trace_open_for_stacks(stack_setup setup, hwtally_error *err);

/* Switching on discards unread records. */
int trace_switch(bool on, hwtally_error *err);

typedef void trace_visitor(const kdebug_record *records, size_t count, void *context);

/* Reads what has been logged so far. */
int trace_drain(trace_visitor *visit, void *context, hwtally_error *err);

/* Does nothing unless this process opened the trace. Returns 0 or an errno. Async-signal-safe. */
int trace_close(void);

/* Lets that process use the counters and the trace without root. Returns 0 or an errno. */
int trace_bless(pid_t pid);

/* A blessing outlasts its process, and would keep Instruments out. Async-signal-safe. */
void trace_end_blessing(void);

/* Clears what anyone left behind; HWTALLY_ERR_BUSY if its owner is alive. */
int trace_reset(hwtally_error *err);

#endif
