/* The text of a program's source. */
#ifndef CLI_SUPPORT_SOURCE_H
#define CLI_SUPPORT_SOURCE_H

#include "base/arena.h"

#include <stdint.h>

/* Stands for the hash of a line whose file is newer than the program, and so may have other text.
 */
enum { EDITED_SOURCE = 1 };

typedef struct source_text {
    char **lines; /* from line 1, without their endings */
    size_t count; /* 0 if the file cannot be read */
} source_text;

source_text read_source_text(const char *path, hwt_arena *arena);

/* It leaves out white space, and is above EDITED_SOURCE. */
uint32_t hash_line(const char *text);

/* A hash of 0 is unknown, and fits any line. */
static inline bool line_has_hash(const char *text, uint32_t hash)
{
    return !hash || hash == hash_line(text);
}

/* Without its indentation, in the arena. NULL if there is no such line, or it is blank, or it does
 * not have the hash. */
const char *read_source_line(const char *path, uint32_t line, uint32_t hash, hwt_arena *arena);

/* When the file was last written, in seconds; 0 if that is not known. */
double time_of_change(const char *path);

#endif
