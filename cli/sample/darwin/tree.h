/* Following one tree of processes, and their threads, through the whole machine's trace. */
#ifndef CLI_SAMPLE_DARWIN_TREE_H
#define CLI_SAMPLE_DARWIN_TREE_H

#include "measure/darwin/kdebug.h"
#include "sample/darwin/stacks.h"

#include <sys/types.h>

typedef struct traced_process {
    uint64_t pid, unique_id; /* the latter is 0 until a record gives it */
    size_t thread_count;
    uint32_t image; /* rises at each exec */
    bool is_member, is_launcher;
    char name[64];
} traced_process;

/* A thread's samples of one event, until their stack arrives. */
typedef struct pending_samples {
    uint64_t count, count_in_kernel;
    uint64_t ticks, exact_address; /* of the latest; the address is 0 unless it was captured */
} pending_samples;

/* Its memory is malloc'ed, and freed with the thread. */
typedef struct traced_thread {
    uint64_t id; /* 0 once the kernel has freed it */
    size_t process;
    uint64_t since_ticks; /* it has been followed from then */
    uint64_t replaces;    /* the thread that made it for an exec, until that exec succeeds */
    bool was_born;        /* at since_ticks */
    bool is_launcher, is_replaced, has_exited;

    /* The rest is the decoder's. */
    pending_samples *pending;        /* for each event */
    uint64_t wait_start, wait_ticks; /* of the waits that have no stack yet */
    uint64_t seen_ticks;             /* when it was last known to be on a CPU */
    uint64_t cpu_ticks, ready_ticks; /* on a CPU, and waiting for one, as of its latest times */
    bool has_times;
    user_stack arriving;
    user_stack blocked; /* where PET found it waiting, if it has not run its own code since */
    uint32_t blocked_image;
    size_t counters_read; /* of the sample at its exit */
} traced_thread;

/* Start from {.sink}. */
typedef struct process_tree {
    sample_sink *sink;
    traced_process *processes;
    traced_thread *threads;
    size_t process_count, thread_count, thread_room, freed_count;
    hwt_map process_by_pid, thread_by_id;
} process_tree;

/* Adds the root, at that time. A command is still hwtally's launcher until its first exec. */
void tree_follow(process_tree *tree, pid_t pid, bool is_running, uint64_t ticks);
void tree_free(process_tree *tree);

/* These give NULL for what is outside the tree. Adding a thread may move the others. */
traced_process *tree_process(const process_tree *tree, uint64_t pid);
traced_thread *tree_thread(const process_tree *tree, uint64_t id);

void tree_note_new_thread(process_tree *tree, const kdebug_record *r);

/* Adds and returns the record's thread if it is a member's and its birth was lost; else NULL. */
traced_thread *tree_note_thread_info(process_tree *tree, const kdebug_record *r);

/* successor is the thread that was made for the exec, or NULL if that is not known. */
void tree_note_exec(process_tree *tree, traced_process *process, traced_thread *successor);
void tree_remove_thread(process_tree *tree, traced_thread *thread);

#endif
