/* Making a profile from the simulator's records of one run. */
#ifndef CLI_SAMPLE_SIMULATED_H
#define CLI_SAMPLE_SIMULATED_H

#include "measure/simulated/records.h"
#include "sample/sink.h"

/* A zeroed one may be closed. */
typedef struct simulated_sampler {
    record_listener listener; /* for the meter */
    sample_sink sink;
    struct counted_event *events;
    uint64_t *words; /* room for the instructions of one record, as sink_add_counts takes them */
    uint32_t section_pid; /* of the process that is in a named section, or 0 */
    const char *section;
    const char *tree; /* if set, the paths in this folder are made relative to it */
} simulated_sampler;

/*
 * The profile has each event of the list, in the arena. What runs in a section, such as a
 * benchmark, is in a thread of its own. False if memory ran out.
 */
bool simulated_sampler_open(simulated_sampler *s, const hwt_event_list *events, hwt_arena *arena);

/* The name of that thread, since a benchmark may be named like its program. NULL with no memory. */
const char *section_thread_name(hwt_arena *arena, const char *section);

/* Names the code, and adds to warnings; call it once. NULL if memory ran out. */
hwt_profile *simulated_sampler_finish(simulated_sampler *s, hwt_strings *warnings);

void simulated_sampler_close(simulated_sampler *s);

#endif
