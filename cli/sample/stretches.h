/* The stretches of time whose samples are kept, under --delay and --control. */
#ifndef CLI_SAMPLE_STRETCHES_H
#define CLI_SAMPLE_STRETCHES_H

#include "base/arena.h"

#include <stdint.h>

/* A zeroed one keeps everything. */
typedef struct stretches {
    uint64_t
        *switch_ns; /* on the samples' clock. The first switches off, the second on, and so on */
    size_t count;
} stretches;

/* Switches on if it is off, and off if it is on. A lack of memory shows in the arena. */
void stretches_switch(stretches *s, hwt_arena *arena, uint64_t ns);

bool stretches_have(const stretches *s, uint64_t ns);

/*
 * Moves *start_ns on to the first part of the time until end_ns that is kept, and returns that
 * part's length; 0 if there is none.
 */
uint64_t stretches_next_part(const stretches *s, uint64_t *start_ns, uint64_t end_ns);

/* How much of that time is kept. */
uint64_t stretches_overlap(const stretches *s, uint64_t start_ns, uint64_t length_ns);

#endif
