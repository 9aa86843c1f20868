/* The names that a JIT writes to /tmp/perf-PID.map: lines of START SIZE NAME, in hexadecimal. */
#ifndef CLI_SYMBOLS_LINUX_JIT_H
#define CLI_SYMBOLS_LINUX_JIT_H

#include "sample/samples.h"

/* Names these locations, which are all in the module and in the order of their offsets. */
void name_jit_locations(const sample_store *store, const size_t *locations, size_t count,
                        naming *names, profile_builder *b);

#endif
