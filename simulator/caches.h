/*
 * The caches: 32 KiB and 8 ways each for code and for data, and a last level of 8 MiB and 16 ways,
 * with lines of 64 bytes and the least recently used line replaced.
 */
#ifndef SIMULATOR_CACHES_H
#define SIMULATOR_CACHES_H

#include "blocks.h"

enum { LINE_BITS = 6, LINE_SIZE = 1 << LINE_BITS, L1_SETS = 64, L1_WAYS = 8 };

/*
 * The numbers of the lines in each set, the most recently used first. A use of that first line
 * changes nothing, so translated code calls the functions below only for other lines.
 */
extern Addr code_cache[L1_SETS][L1_WAYS], data_cache[L1_SETS][L1_WAYS];

/* A site and a number below 256 as one argument, which makes translated code shorter. */
static inline HWord site_with(const site *s, UInt number)
{
    return (HWord)s << 8 | number;
}

/* The number beside the site is the size, which is at most a line's. */
typedef void cache_access(Addr address, HWord site_and_size);
cache_access cache_fetch, cache_load, cache_store;

/* For a load that does not happen in every run of its site, and so is counted here. */
cache_access cache_guarded_load;

#endif
