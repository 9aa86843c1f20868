/* Turning the trace's records into the samples, waits and totals of one tree of processes. */
#ifndef CLI_SAMPLE_DARWIN_DECODER_H
#define CLI_SAMPLE_DARWIN_DECODER_H

#include "sample/darwin/tree.h"

enum { BY_TIMER = -1 };

typedef struct traced_event {
    int counter; /* whose overflows sample it, as the kernel numbers them; or BY_TIMER */
    uint64_t period;
    bool has_waits;

    uint64_t exact_samples; /* those whose address the counter captured */
    /* The sum over the threads that have exited, of their counters or their CPU times. With
     * has_waits, that of all threads' lifetimes. */
    uint64_t counted;
} traced_event;

/* Start from decoder_start, and fill in the rest of the finder and the length of a tick. */
typedef struct decoder {
    process_tree tree;
    code_finder finder;
    traced_event *events;                      /* one for each of the sink's */
    uint32_t tick_numerator, tick_denominator; /* of nanoseconds */

    /* Samples and waits with no module, because their process had gone or their code had. */
    uint64_t too_late, unloaded;
    uint64_t stackless_ns; /* of waits */
    uint64_t cycles,
        fastest_cycles; /* of the threads that have exited; on any core, and the fastest */

    uint64_t inspector, inspected; /* PET's thread, and the waiting one that it is at; or 0 */
    user_stack inspected_stack;
    kdebug_record stray_trigger; /* the latest of an unknown thread, which may prove to be ours */
    bool has_lost;
} decoder;

static inline decoder decoder_start(sample_sink *sink, traced_event *events)
{
    return (decoder){.tree.sink = sink,
                     .finder.symbols = &sink->symbols,
                     .events = events,
                     .tick_numerator = 1,
                     .tick_denominator = 1};
}

/* A trace_visitor. Call tree_follow first. */
void decoder_add(const kdebug_record *records, size_t count, void *context);

/*
 * Adds what has got no stack by that time, and the waits that are still going on. Returns whether
 * every thread has exited.
 */
bool decoder_finish(decoder *d, uint64_t ticks);
void decoder_free(decoder *d);

#endif
