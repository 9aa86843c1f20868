/* Picking the stacks of one tree of processes out of the whole machine's trace. */
#ifndef CLI_PROFILE_DARWIN_DECODER_H
#define CLI_PROFILE_DARWIN_DECODER_H

#include "apple/kdebug.h"
#include "profile/samples.h"

#include <sys/types.h>

/* Start from {.store, .period, .has_link_register}. */
typedef struct decoder {
    sample_store *store;
    uint64_t period;
    bool has_link_register;

    struct traced_process *processes;
    struct traced_thread *threads;
    size_t process_count, thread_count, thread_room, freed_count;
    hwt_map process_by_pid, thread_by_id;
} decoder;

/* The root of the tree. A command is still hwtally's launcher until its first exec. */
void decoder_follow(decoder *d, pid_t pid, bool is_running);

/* A hwt_trace_visitor. */
void decoder_add(const hwt_kdebug_record *records, size_t count, void *context);

/* Books the samples whose threads never came back from the kernel to give a stack. */
void decoder_finish(decoder *d);
void decoder_free(decoder *d);

#endif
