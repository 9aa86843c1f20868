/* XNU's trace records, which the SDK does not describe. */
#ifndef CLI_MEASURE_DARWIN_KDEBUG_H
#define CLI_MEASURE_DARWIN_KDEBUG_H

#include <stdint.h>

/* struct kd_buf. */
typedef struct kdebug_record {
    uint64_t ticks;
    uint64_t arguments[4];
    uint64_t thread;
    uint32_t id; /* with the function bits */
    uint32_t cpu;
    uint64_t unused;
} kdebug_record;

enum { KDEBUG_START = 1, KDEBUG_END = 2, KDEBUG_FUNCTION_BITS = 3 };

enum {
    KDEBUG_PROCESS_EXIT = 0x04010004, /* brackets a process's teardown, by its last thread */
    /* The new thread, its pid, 1 if it was made for an exec, and its process's unique id. */
    KDEBUG_NEW_THREAD = 0x07000004,
    KDEBUG_EXEC = 0x07000008,         /* from the new thread, once the image has loaded */
    KDEBUG_THREAD_FREED = 0x0700000c, /* from another thread, later: the thread */
    KDEBUG_THREAD_EXIT = 0x07000010,  /* from the thread itself: pid, unique id */
    KDEBUG_LOST = 0x07020008,
    KDEBUG_OUT_OF_ORDER = 0x07020014,    /* replaces a record */
    KDEBUG_SAMPLE = 0x25000000,          /* brackets one: samplers, action, user data, flags */
    KDEBUG_THREAD_INFO = 0x25010004,     /* pid, thread, dispatch queue, run state */
    KDEBUG_THREAD_CYCLES = 0x25010044,   /* instructions, cycles, and both on the fastest cores */
    KDEBUG_THREAD_TIMES = 0x2501004c,    /* user and system, in ticks */
    KDEBUG_THREAD_RUNNABLE = 0x25010058, /* follows that: the ticks running or ready to */
    KDEBUG_STACK_FRAMES = 0x25020010,    /* four of a user stack */
    KDEBUG_STACK_HEADER = 0x25020018,
    KDEBUG_OVERFLOW = 0x25060000, /* selector | counter << 32 | flags << 48, total, address */
    KDEBUG_THREAD_COUNTERS = 0x25060020,
    KDEBUG_WAIT = 0x25090004 /* from a thread that is back on a CPU: the ticks that it waited */
};

/* The kperf actions that hwtally sets up. A sample's first record names its action. */
enum { ACTION_OF_TIMER = 1, ACTION_OF_OTHERS, ACTION_OF_EXIT };

#endif
