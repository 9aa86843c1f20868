/*
 * The branch predictor, which has the sizes of Cachegrind's. A conditional branch has a two-bit
 * counter, chosen by 7 bits of its address and the last 7 outcomes. An indirect branch is predicted
 * to go where it last did. Returns are never mispredicted.
 */
#ifndef SIMULATOR_BRANCHES_H
#define SIMULATOR_BRANCHES_H

#include "blocks.h"

/*
 * Translated code only logs conditional branches, which is much cheaper than a call for each. An
 * entry is branch_entry's result, plus 1 if the branch was taken.
 */
enum { MOST_BRANCHES_IN_BLOCK = 160 };
extern UInt *branch_log_end;
UInt branch_entry(const site *s);

/* Counts what has been logged, all of which is the running thread's, and empties the log. */
void branches_predict(void);

void branch_indirectly(Addr target, site *s);

#endif
