/*
 * The profile model: named call stacks, and how much of each event happened in each. A uint32_t
 * that is named after a table is an index into it. profile/builder.h makes one.
 */
#ifndef CLI_PROFILE_PROFILE_H
#define CLI_PROFILE_PROFILE_H

#include "results/results.h"

enum { MAX_STACK_DEPTH = 1024 };

/* Placeholders: modules with one function of the same name. The kernel may have real ones too. */
#define KERNEL_MODULE "[kernel]"
#define UNKNOWN_MODULE "[unknown]"
#define WAITING_MODULE "[waiting]" /* blocked, with no stack */
#define PREEMPTED_MODULE "[waiting for a CPU]"
#define UNSAMPLED_MODULE "[too short to sample]"

/* The module of all code that was made at run time. */
#define JIT_MODULE "[jit]"

/* The offset of a frame that was saved without one. */
#define NO_OFFSET UINT64_MAX

typedef struct profile_module {
    const char *path;     /* or a word in square brackets */
    const char *build_id; /* as symbols/build_id.h has it; NULL unless all frames are of this one */
} profile_module;

/* Its identity is its module, name and file; with no name, its module and offset. */
typedef struct profile_function {
    const char *name;  /* without a compiler's hash; NULL if unknown */
    const char *file;  /* that defines it; NULL if unknown */
    const char *label; /* to show: "main", "gzip+0x4330", or "step (a.c)" beside another step */
    uint64_t offset;   /* of its start, or else of its one known instruction; only with no name */
    uint32_t module;
    bool has_namesake; /* the module has another function of this name, sampled or not */
} profile_function;

typedef struct profile_frame {
    const char *file; /* of the line, which need not be the function's; or NULL */
    uint64_t offset;  /* of the instruction, in the module's file */
    uint32_t function;
    uint32_t line;        /* 0 if unknown */
    uint32_t source_hash; /* of the line's text, as support/source.h has it; 0 if unknown */
    bool is_inlined;      /* into the next frame of the stack */
} profile_frame;

typedef struct profile_process {
    uint64_t pid;
    hwt_strings command; /* empty if unknown */
} profile_process;

typedef struct profile_thread {
    const char *name;
    uint64_t id;
    uint32_t process;
} profile_thread;

typedef struct profile_weight {
    uint64_t samples;
    uint64_t value;   /* how much of the event the samples stand for */
    uint64_t waiting; /* of wall time: the part of value spent off the CPU, which has no samples */
} profile_weight;

typedef struct profile_stack {
    const uint32_t *frames;  /* the innermost first; at least one */
    profile_weight *weights; /* by event */
    uint32_t depth, thread;
} profile_stack;

/* How one event was sampled. Its name and unit are in the measurement that refers to it. */
typedef struct profile_event {
    uint64_t frequency, period; /* as asked for; at least one is 0 */
    uint64_t lost;              /* samples, or on macOS batches of them */
    uint64_t throttled;         /* times that the kernel held sampling back */
    /* From the simulator, which counts every event but samples the callers: how many independent
     * samples of them the stacks are worth. Otherwise 0. */
    uint64_t stack_samples;
    uint64_t counted;         /* the total that was counted beside the samples; 0 if unknown */
    bool is_precise;          /* each sample has the address of the very instruction */
    const char *unwind;       /* "fp", "dwarf" or NULL */
    uint32_t stack_copy_size; /* in bytes, of each sample that "dwarf" unwound; not saved */
} profile_event;

/* The simulator counts every instruction. Its stacks stop at lines, or they would be too many. */
typedef struct profile_instruction {
    uint64_t offset;
    uint64_t *values;          /* by event */
    uint32_t frame, outermost; /* they differ if the instruction is of inlined code */
} profile_instruction;

/* Its thread is its stack's. Times are from the recording's first sample. A wait has the time of
 * its start. */
typedef struct profile_sample {
    uint64_t time_ns, value;
    uint32_t stack;
    uint16_t event;
    bool is_off_cpu;
} profile_sample;

/* Each event has a measurement, whose `profile` and `profile_event` refer to this. */
typedef struct hwt_profile {
    profile_event *events;
    profile_module *modules;
    profile_function *functions;
    profile_frame *frames;
    profile_process *processes;
    profile_thread *threads;
    profile_stack *stacks;
    profile_sample *samples; /* in time order; none unless the builder was asked to keep them */
    profile_instruction *instructions; /* none unless it is simulated */
    size_t event_count, module_count, function_count, frame_count;
    size_t process_count, thread_count, stack_count, sample_count, instruction_count;
    const char *formulas; /* of -M, as a list of NAME=FORMULA that needs no chip; or NULL */
} hwt_profile;

static inline const profile_function *function_of(const hwt_profile *p, uint32_t frame)
{
    return &p->functions[p->frames[frame].function];
}

static inline const char *module_of(const hwt_profile *p, const profile_function *function)
{
    return p->modules[function->module].path;
}

#endif
