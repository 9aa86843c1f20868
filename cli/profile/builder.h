/* Making a profile in which each frame, thread and stack appears once. */
#ifndef CLI_PROFILE_BUILDER_H
#define CLI_PROFILE_BUILDER_H

#include "profile/intern.h"
#include "results/profile.h"

enum { MAX_STACK_DEPTH = 1024 };

/* Start from {.arena}, which also reports any lack of memory. Texts are copied. */
typedef struct profile_builder {
    hwt_arena *arena;
    hwt_profile profile;
    interner texts, frames, threads, stacks;
} profile_builder;

uint32_t builder_frame(profile_builder *b, hwt_frame frame);
uint32_t builder_thread(profile_builder *b, hwt_sampled_thread thread);

/* Adds the samples to those of an equal stack. Frames past MAX_STACK_DEPTH are left out. */
void builder_stack(profile_builder *b, hwt_stack stack);

/* Adds the stacks of the threads that have this id or name; of all if thread is NULL. */
void builder_add_profile(profile_builder *b, const hwt_profile *from, const char *thread);

/* NULL if memory ran out. */
hwt_profile *builder_finish(profile_builder *b);

#endif
