/* Where every sampler puts its samples, and what makes a profile of them. */
#ifndef CLI_SAMPLE_SINK_H
#define CLI_SAMPLE_SINK_H

#include "sample/counts.h"
#include "sample/stretches.h"

enum { MAX_RAW_DEPTH = 512 };

typedef struct raw_sample {
    thread_info thread;
    const space *space;        /* or NULL */
    const uint64_t *addresses; /* the instruction, and then the return addresses */
    size_t depth;
    uint64_t link_register; /* the caller of a function that has made no frame; or 0 */
    /* The instruction that caused the event, if the stack is from a little later; or 0. */
    uint64_t exact_address;
    uint64_t count, value; /* how many samples this is, and their value together */
    uint64_t time_ns;
    const uint64_t *kernel_addresses; /* as addresses, if is_in_kernel and they are known */
    size_t kernel_depth;
    const char *placeholder; /* a module such as WAITING_MODULE, for an innermost frame; or NULL */
    uint16_t event;
    bool is_in_kernel;
    bool is_off_cpu; /* a wait: its count is 0, its value its length, and time_ns its start */
} raw_sample;

/* Gives a process's command line, in the arena; empty if it is not known. */
typedef hwt_strings command_reader(uint64_t pid, hwt_arena *arena);

typedef struct sample_sink {
    hwt_arena *arena;        /* holds the profile, and shows a lack of memory */
    profile_builder builder; /* until sink_finish, its stacks hold locations in place of frames */
    symboliser symbols;
    code_counts counts;
    stretches kept; /* the sampler drops the samples outside these, and sink_add_wait the waits */
    command_reader *read_command; /* or NULL */
    uint64_t launched_pid;        /* the process whose next exec is of launched_command; or 0 */
    hwt_strings launched_command;
} sample_sink;

/* False if memory ran out. Free the sink even then. */
bool sink_open(sample_sink *sink, hwt_arena *arena, size_t event_count, bool keeps_time_order);
void sink_free(sample_sink *sink);

/* For the sampler to fill in, and to count losses in. */
static inline profile_event *sink_event(const sample_sink *sink, size_t event)
{
    return &sink->builder.profile.events[event];
}

/* Both return the builder's index of the stack. The first gives it no weight. */
uint32_t sink_stack(sample_sink *sink, const raw_sample *sample);
uint32_t sink_add(sample_sink *sink, const raw_sample *sample);

/* Adds the parts of a wait that are in sink->kept, and returns their length. */
uint64_t sink_add_wait(sample_sink *sink, const raw_sample *wait);

/* Multiplies the values of an event that was sampled for only part of the time. */
void sink_scale(sample_sink *sink, size_t event, double factor);

/*
 * For the simulator: adds exact counts, as counts_add takes them, under the callers of the sample.
 * Its first address, its count and its value are ignored.
 */
void sink_add_counts(sample_sink *sink, const raw_sample *sample, const uint64_t *words,
                     size_t count);

/* Forgets the process's mappings, and updates its command line. */
void sink_note_exec(sample_sink *sink, uint64_t pid);

/* Names the samples; call it once. NULL if memory ran out. */
hwt_profile *sink_finish(sample_sink *sink, module_namer *namer, hwt_strings *warnings);

#endif
