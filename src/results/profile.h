/* Sampled call stacks, already named, so that they can be read on any machine. */
#ifndef HWT_RESULTS_PROFILE_H
#define HWT_RESULTS_PROFILE_H

#include "base/json.h"

#include <stddef.h>

typedef struct hwt_frame {
    const char *function; /* NULL if it could not be named */
    const char *module;
    const char *file; /* or NULL */
    uint64_t offset;  /* in the module's file; only if there is no name */
    uint32_t line;
    bool is_inlined; /* into the next frame */
} hwt_frame;

typedef struct hwt_sampled_thread {
    uint64_t pid, id;
    const char *name;
} hwt_sampled_thread;

typedef struct hwt_stack {
    const uint32_t *frames; /* indexes, the innermost first; at least one */
    uint32_t depth, thread;
    uint64_t samples;
    uint64_t value; /* how much of the event those stand for */
} hwt_stack;

/* Its event is the only one of the measurement that it belongs to. */
typedef struct hwt_profile {
    hwt_frame *frames;
    hwt_sampled_thread *threads;
    hwt_stack *stacks;
    size_t frame_count, thread_count, stack_count;
    uint64_t frequency, period; /* as asked for; one is 0 */
    uint64_t lost;              /* samples, or on macOS batches of them */
    uint64_t throttled;         /* times that the kernel held sampling back */
    const char *unwind;         /* "fp" or "dwarf" */
} hwt_profile;

void hwt_profile_write(hwt_json *json, const hwt_profile *profile);

#endif
