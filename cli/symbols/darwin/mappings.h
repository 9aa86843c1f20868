/* What a Mac's process has mapped. The trace does not say, so the kernel is asked. */
#ifndef CLI_SYMBOLS_DARWIN_MAPPINGS_H
#define CLI_SYMBOLS_DARWIN_MAPPINGS_H

#include "symbols/symboliser.h"

/* The system's libraries, which have no files. Their offsets are whole addresses. */
#define SHARED_CACHE_MODULE "[shared cache]"

typedef struct address_range {
    uint64_t start, end;
} address_range;

/*
 * Adds the mapping of code that holds the address, if there is one. Otherwise sets a range around
 * it that holds no code. Returns false if the process could not be asked.
 */
bool mappings_look_up(symboliser *symbols, space *s, uint64_t address, address_range *no_code);

#endif
