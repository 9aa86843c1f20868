/* Noticing what a program does that can make its counts differ from one run to the next. */
#ifndef SIMULATOR_VARIATION_H
#define SIMULATOR_VARIATION_H

#include "tool.h"

/* The HWT_USES_THREADS and other such bits that have been seen. */
extern UInt variation;

/* For a system call that has succeeded. */
void variation_note_call(UInt number, const UWord *arguments);

/* For an instruction that Valgrind runs by the helper of this name, such as rdtsc. */
void variation_note_helper(const HChar *name, Addr address);

#endif
