/*
 * Counts by instruction. A block is what Valgrind translates at once. It is made of stretches, each
 * of which runs to its end once it has begun, so one counter for each stretch gives every
 * instruction's count exactly.
 *
 * The runs of a block are cut into windows, and the stack is taken at the first run of each. So
 * only the callers of a count are sampled, and never the count itself.
 */
#ifndef SIMULATOR_BLOCKS_H
#define SIMULATOR_BLOCKS_H

#include "threads.h"

/* If this is false, there are only totals. */
extern Bool attributing;

/* Each thread has an array of these. An index means the same in all, and 0 is never used. */
typedef struct stretch {
    Long countdown;      /* each run takes 1 from it, and the stack is taken if it was 0 */
    Long last_countdown; /* when the runs were last sent */
    ULong sent_runs;
    ULong branch_misses; /* of the conditional branch that ends it */
    const Addr *callers; /* their number, and then the return addresses */
} stretch;

enum { STRETCH_INDEX_BITS = 24 };

/* The part of an instruction that lies in one stretch, with what each run of it costs. */
typedef struct site {
    Addr address;
    UInt stretch;
    UInt other_costs; /* an index into each thread's array of those; 0 until there are any */
    UChar instructions, loads, conditional_branches, indirect_branches;
} site;

typedef struct block {
    struct block *next; /* this and the address are for the hash table */
    Addr address;
    UInt site_count;
    Bool adds_to_totals; /* as it runs; otherwise its counts are added when they are sent */
    site sites[];
} block;

/*
 * Translated code keeps these in the thread's shadow registers, which are the cheapest memory for
 * it: where its stretches are, and the index of the first stretch of the block that is running.
 */
enum { SHADOW_STRETCHES = 0, SHADOW_RUNNING_BLOCK = 8 };

/* Makes a block with room for that many sites, and none yet. */
block *block_create(Addr address, UInt most_sites);
UInt stretch_create(block *owner);

/* Sends the block's counts, and frees it. */
void block_discard(Addr address);

/* Call this before the running thread enters translated code. */
void blocks_prepare_thread(ThreadId tid);

/* Adds 1 to the totals and to the site. */
void count_at(site *s, hwt_cost cost);

/* Begins a new window. Translated code calls this on entering a block whose countdown was 0. */
void block_take_stack(block *b);

/* Takes back what was counted for the running block from the faulting instruction on. */
void block_note_fault(ThreadId tid);

/* Sends what the thread has counted since the last time. */
void blocks_send(thread *t);

#endif
