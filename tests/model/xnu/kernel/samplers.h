/* What an action writes to the trace when a trigger, a timer or an overflow fires it. */
#ifndef XNU_SAMPLERS_H
#define XNU_SAMPLERS_H

#include "machine.h"

enum {
    SAMPLER_THREAD_INFO = 0x01,
    SAMPLER_USER_STACK = 0x08,
    SAMPLER_PMC_THREAD = 0x10,
    SAMPLER_PMC_CPU = 0x20,
    SAMPLER_SCHEDULING = 0x100,
    SAMPLER_INSTRUCTIONS_CYCLES = 0x1000,
};

/* XNU's sample flags, which the opening record shows. */
enum { SAMPLE_DEFERS_USER = 0x01, SAMPLE_OUTSIDE_INTERRUPT = 0x10, SAMPLE_OF_SYSTEM = 0x20 };

/* Samples `thread`, if the action exists and its pid filter agrees. */
void samplers_run(struct thread *thread, uint32_t action_id, uint32_t flags, bool exiting);

/* PET's thread, `writer`, samples another. Only the first half obeys the action's pid filter. */
void samplers_inspect(struct thread *writer, const struct thread *thread, uint32_t action_id,
                      bool has_stack);

/* Writes the user stack that a sample has asked for, if any has. */
void samplers_return_to_user(struct thread *thread);

#endif
