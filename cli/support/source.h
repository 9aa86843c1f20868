/* The text of a line of a program's source. */
#ifndef CLI_SUPPORT_SOURCE_H
#define CLI_SUPPORT_SOURCE_H

#include "base/arena.h"

#include <stdint.h>

/* Without its indentation, in the arena. NULL if there is no such file or line, or it is blank. */
const char *read_source_line(const char *path, uint32_t line, hwt_arena *arena);

#endif
