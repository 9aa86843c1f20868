/* Loops whose counts are known. The build for the XNU model links scripted ones in their place. */
#ifndef CLI_COMMANDS_DOCTOR_LOOPS_H
#define CLI_COMMANDS_DOCTOR_LOOPS_H

#include <stdbool.h>
#include <stdint.h>

/* Returns false on a processor for which the loops are not written. */
bool loops_exist(void);

/* Each iteration is two instructions, one of them a branch. */
void loop_count_down(uint64_t iterations);

/* Each iteration has a branch that goes either way at random, so half are mispredicted. */
void loop_branch_at_random(uint64_t iterations);

/* Each iteration is one load, from the address that the previous one gave. */
void loop_follow_chain(void *const *link, uint64_t iterations);

#endif
