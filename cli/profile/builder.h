/* Making a profile in which each module, function, frame, thread and stack appears once. */
#ifndef CLI_PROFILE_BUILDER_H
#define CLI_PROFILE_BUILDER_H

#include "profile/intern.h"
#include "profile/profile.h"

/* A lack of memory shows in the arena, and then the indexes returned mean nothing. */
typedef struct profile_builder {
    hwt_arena *arena;
    hwt_profile profile;
    bool keeps_time_order; /* if false, memory grows with distinct stacks alone */
    bool drops_offsets;    /* frames that differ only in their instruction are one */
    interner texts, modules, functions, frames, processes, threads, stacks, instructions;
} profile_builder;

/* A frame with its function and module spelt out. The members are those of the model. */
typedef struct frame_info {
    const char *module;
    const char *function, *function_file;
    const char *file;
    uint64_t offset;
    uint64_t offset_in_function; /* only with no function's name; 0 if its start is unknown */
    uint32_t line, source_hash;
    bool is_inlined, has_namesake;
    const char *build_id; /* the module's */
} frame_info;

typedef struct thread_info {
    uint64_t pid, id;
    const char *name;
} thread_info;

/* Starts an empty profile. Every text that is added later is copied into the arena. */
profile_builder builder_start(hwt_arena *arena, size_t event_count);

/* These return the index of what they add, or of an equal that was there. */
uint32_t builder_frame(profile_builder *b, frame_info frame);
uint32_t builder_thread(profile_builder *b, thread_info thread);
/* Frames past MAX_STACK_DEPTH are left out. */
uint32_t builder_stack(profile_builder *b, uint32_t thread, const uint32_t *frames, size_t depth);

bool builder_has_process(const profile_builder *b, uint64_t pid);
bool builder_has_thread(const profile_builder *b, thread_info thread);

/* For a module whose frames have all been added, without their build id. */
void builder_set_build_id(profile_builder *b, const char *module, const char *build_id);

/* A later command of a process replaces an earlier one, as exec does. */
void builder_set_command(profile_builder *b, uint64_t pid, const hwt_strings *command);

void builder_add_weight(profile_builder *b, uint32_t stack, size_t event, profile_weight weight);

/* The place's own values are not read. The others are of count events, from the first one on. If
 * all are 0, nothing is added. */
void builder_add_instruction(profile_builder *b, profile_instruction place, size_t first_event,
                             const uint64_t *values, size_t count);

/* Keeps the sample, if the builder keeps time order. Samples may come in any order. */
void builder_add_sample(profile_builder *b, profile_sample sample);

/* Writes a stack's new frames, from 1 to MAX_STACK_DEPTH of them, and returns how many. */
typedef size_t stack_rewriter(const hwt_profile *p, const profile_stack *stack, const void *context,
                              uint32_t *frames);

/* Stacks that become equal are added together, and samples follow their stacks. */
void builder_rewrite_stacks(profile_builder *b, stack_rewriter *rewrite, const void *context);

/* Frees what is not in the arena. It may be called twice. */
void builder_free(profile_builder *b);

/* Frees the builder. NULL if memory ran out. */
hwt_profile *builder_finish(profile_builder *b);

/* What builder_frame takes to make this frame again. */
frame_info describe_frame(const hwt_profile *p, uint32_t frame);

#endif
