/* The names that a JIT writes to /tmp/perf-PID.map: lines of START SIZE NAME, in hexadecimal. */
#ifndef CLI_SYMBOLS_LINUX_JIT_H
#define CLI_SYMBOLS_LINUX_JIT_H

#include "symbols/symboliser.h"

/* Notes what is needed to find the process's own map after it has ended. NULL if memory ran out. */
struct jit_process *jit_note_process(uint64_t pid, hwt_arena *arena);
void jit_close(struct jit_process *process);

/* The places are in order of offset, which for a JIT is the address. */
void name_jit_places(const module *m, code_place *places, size_t count, profile_builder *b);

#endif
