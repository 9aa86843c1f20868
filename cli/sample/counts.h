/*
 * Exact counts of instructions under sampled stacks, until they are named. Many instructions share
 * their callers, so those are kept once.
 */
#ifndef CLI_SAMPLE_COUNTS_H
#define CLI_SAMPLE_COUNTS_H

#include "symbols/symboliser.h"

/* Start from {.event_count}. A lack of memory shows in the arena. */
typedef struct code_counts {
    size_t event_count;
    interner callers;
    hwt_map by_block; /* the first of the rows of some instructions under one list of callers */
    uint64_t *rows;   /* each has its callers and its location in one word, and then its values */
    size_t row_count, capacity;
    hwt_arena arena;
} code_counts;

/* Numbers a list of a builder's thread, and then the locations of calls from the innermost. */
uint32_t counts_callers(code_counts *c, const uint32_t *list, size_t length);

/*
 * Adds the counts of some instructions of one block. For each, words has its address and then a
 * value for each event.
 */
void counts_add(code_counts *c, uint32_t callers, symboliser *symbols, const space *process,
                const uint64_t *words, size_t count);

/* Adds the stacks and the instructions to the builder. names is symboliser_name's result. */
void counts_move(code_counts *c, const symboliser *symbols, const frame_list *names,
                 profile_builder *b);

void counts_free(code_counts *c);

#endif
