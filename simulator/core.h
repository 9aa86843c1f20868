/* Where the simulator reaches past Valgrind's interface for tools, or replaces part of its core. */
#ifndef SIMULATOR_CORE_H
#define SIMULATOR_CORE_H

#include "tool.h"

/*
 * Opens the pipe that the option NAME-file=PATH or NAME-fd=NUMBER gives, out of the program's
 * reach. The programs that it executes inherit the descriptor, so they report even as another user
 * or in another root folder. Returns -1 if there is no such option or the pipe cannot be opened.
 */
Int core_open_pipe(const HChar *name);

/* Makes the core translate all code anew. Call it only outside translated code. */
void core_discard_translations(void);

/*
 * On x86-64 the core checks code for changes before each run, which is slow, unless it is from a
 * file. This ends that exception. Call it only outside translated code.
 */
void core_check_file_code(void);

#endif
