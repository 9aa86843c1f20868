/* The text of a line of a program's source. */
#ifndef CLI_SUPPORT_SOURCE_H
#define CLI_SUPPORT_SOURCE_H

#include "base/arena.h"

#include <stdint.h>

/* Stands for the hash of a line whose file is newer than the program, and so may have other text.
 */
enum { EDITED_SOURCE = 1 };

/*
 * Without its indentation, in the arena. NULL if there is no such file or line, or it is blank, or
 * the hash is not 0 and not the text's.
 */
const char *read_source_line(const char *path, uint32_t line, uint32_t hash, hwt_arena *arena);

typedef struct source_hashes {
    uint32_t *of_line; /* from line 1; each is above EDITED_SOURCE */
    size_t count;      /* 0 if the file cannot be read */
} source_hashes;

source_hashes hash_source_lines(const char *path, hwt_arena *arena);

/* When the file was last written, in seconds; 0 if that is not known. */
double time_of_change(const char *path);

#endif
