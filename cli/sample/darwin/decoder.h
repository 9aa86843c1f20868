/* Picking the stacks of one tree of processes out of the whole machine's trace. */
#ifndef CLI_SAMPLE_DARWIN_DECODER_H
#define CLI_SAMPLE_DARWIN_DECODER_H

#include "measure/darwin/kdebug.h"
#include "sample/sink.h"
#include "symbols/darwin/mappings.h"

#include <sys/types.h>

/* Start from {.sink, .period, .has_link_register, .miss_ticks} and the length of a tick. */
typedef struct decoder {
    sample_sink *sink;
    uint64_t period;
    bool has_link_register;
    uint64_t miss_ticks; /* for how long an address that held no code is taken to hold none */
    uint32_t tick_numerator, tick_denominator; /* of nanoseconds */

    /* Samples with no module, because their process had gone or their code had. */
    uint64_t too_late, unloaded;

    struct traced_process *processes;
    struct traced_thread *threads;
    size_t process_count, thread_count, thread_room, freed_count;
    hwt_map process_by_pid, thread_by_id;
    struct miss {
        address_range range;
        uint64_t pid, until_ticks;
        bool was_a_caller;
    } misses[64];
    size_t miss_count; /* ever; the oldest are overwritten */
} decoder;

/* The root of the tree. A command is still hwtally's launcher until its first exec. */
void decoder_follow(decoder *d, pid_t pid, bool is_running);

/* A hwt_trace_visitor. */
void decoder_add(const kdebug_record *records, size_t count, void *context);

/* Adds the samples whose threads never came back from the kernel to give a stack. */
void decoder_finish(decoder *d);
void decoder_free(decoder *d);

#endif
