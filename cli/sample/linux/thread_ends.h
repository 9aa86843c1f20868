/*
 * Each new thread starts a period of its own, so what follows a thread's last sample is never
 * sampled. With many short threads that is much, and this makes up for it.
 */
#ifndef CLI_SAMPLE_LINUX_THREAD_ENDS_H
#define CLI_SAMPLE_LINUX_THREAD_ENDS_H

#include "sample/sink.h"

/* Of one event. A zeroed one is empty. */
typedef struct thread_ends {
    hwt_map by_stack;     /* by the sink's stack: an index into stacks */
    hwt_map last_samples; /* by thread: one more than such an index, or 0 once it has ended */
    struct last_stack *stacks;
    size_t stack_count;
    uint64_t period;            /* that a new thread gets; 0 if the kernel chooses it */
    uint64_t latest_value;      /* of a sample */
    uint64_t unsampled_periods; /* the sum of the periods of threads that had no sample */
    uint64_t exits, sampled;    /* so far: threads that ended, and the samples' value */
} thread_ends;

void ends_note_sample(thread_ends *ends, hwt_arena *arena, const raw_sample *sample,
                      uint32_t stack);
void ends_note_exit(thread_ends *ends, uint64_t thread);

/*
 * If the threads that ended can account for much of `counted`, shares out what was not sampled
 * among their last stacks. Returns how much that was.
 */
uint64_t ends_add_rest(const thread_ends *ends, sample_sink *sink, uint16_t event,
                       uint64_t counted);

void ends_free(thread_ends *ends);

#endif
