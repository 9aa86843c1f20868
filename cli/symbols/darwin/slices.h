/* The parts of a universal Mach-O file. Any other file is one part. */
#ifndef CLI_SYMBOLS_DARWIN_SLICES_H
#define CLI_SYMBOLS_DARWIN_SLICES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One architecture's part of a file. */
typedef struct slice {
    uint64_t start, end;
    const char *architecture; /* NULL if the file has only one */
} slice;

/* False past the last part. */
bool read_slice(int fd, size_t index, slice *part);

/* The part that holds the offset, or else the whole file. */
slice find_slice(int fd, uint64_t offset);

#endif
