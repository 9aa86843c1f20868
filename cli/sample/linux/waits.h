/* The time that threads spend off the CPU, from the kernel's records of switches in time order. */
#ifndef CLI_SAMPLE_LINUX_WAITS_H
#define CLI_SAMPLE_LINUX_WAITS_H

#include "sample/sink.h"

typedef struct waiting_thread {
    thread_info thread;  /* its id is 0 if the entry is free */
    uint64_t since_ns;   /* 0 while it runs */
    uint64_t *addresses; /* of this wait's stack, or NULL */
    size_t depth;
    uint64_t link_register;
    uint64_t unseen_ns; /* of its latest waits, which were too short for their stacks to be read */
    bool is_preempted;
    bool is_unreadable; /* a look during this wait was refused */
} waiting_thread;

/* Start from {.sink, .event}, and .look_ns if stacks are read from outside. */
typedef struct wait_log {
    sample_sink *sink;
    uint16_t event;
    uint64_t look_ns; /* the time from one look at the blocked threads to the next */
    waiting_thread *threads;
    size_t count;
    hwt_map by_id;
    uint64_t total_ns, stackless_ns; /* of all waits so far, and of those blocked with no stack */
} wait_log;

void waits_begin(wait_log *log, thread_info thread, uint64_t time_ns, bool is_preempted);
void waits_end(wait_log *log, uint64_t thread, uint64_t time_ns);

/* The stack with which the thread is leaving the CPU. */
void waits_note_stack(wait_log *log, const raw_sample *sample);

/* Whether the thread has been blocked since that time or earlier, and its stack is not known. */
bool waits_lack_stack(const wait_log *log, uint64_t thread, uint64_t time_ns);

/* Records come late, so a thread whose waits are short may be in one whatever they say. */
bool waits_want_look(const wait_log *log, const waiting_thread *t, uint64_t now_ns);

void waits_note_exit(wait_log *log, uint64_t thread, uint64_t time_ns);

/* After records were lost, no wait that has begun can be trusted. */
void waits_forget(wait_log *log);

/* Ends every wait. */
void waits_finish(wait_log *log, uint64_t time_ns);
void waits_free(wait_log *log);

#endif
