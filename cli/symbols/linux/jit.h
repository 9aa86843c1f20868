/* The names that a JIT writes to /tmp/perf-PID.map: lines of START SIZE NAME, in hexadecimal. */
#ifndef CLI_SYMBOLS_LINUX_JIT_H
#define CLI_SYMBOLS_LINUX_JIT_H

#include "symbols/symboliser.h"

/* The places are in order of offset, which for a JIT is the address. */
void name_jit_places(const module *m, code_place *places, size_t count, profile_builder *b);

#endif
