#include "caches.h"

enum { LL_SETS = 8192, LL_WAYS = 16 };

_Alignas(64) Addr code_cache[L1_SETS][L1_WAYS], data_cache[L1_SETS][L1_WAYS];
static _Alignas(64) Addr last_level[LL_SETS][LL_WAYS];

/* Moves the line to the front of its set. Returns whether it was missing. */
static inline Bool use_line(Addr *set, Int ways, Addr line)
{
    Addr moved = line;
#pragma GCC unroll 16
    for (Int way = 0; way < ways; way++) {
        Addr found = set[way];
        set[way] = moved;
        if (found == line)
            return False;
        moved = found;
    }
    return True;
}

/* An access that spans two lines uses both, and misses at most once. */
static inline Bool use_lines(Addr *sets, Addr set_count, Int ways, Addr first, Addr last)
{
    Bool has_missed = use_line(sets + first % set_count * (Addr)ways, ways, first);
    if (UNLIKELY(last != first))
        has_missed |= use_line(sets + last % set_count * (Addr)ways, ways, last);
    return has_missed;
}

/* Each cost of the last level follows that of the first. */
__attribute__((noinline)) static void miss_first_level(Addr first, Addr last, site *s,
                                                       hwt_cost cost)
{
    count_at(s, cost);
    if (use_lines(&last_level[0][0], LL_SETS, LL_WAYS, first, last))
        count_at(s, cost + 1);
}

static inline void access_memory(Addr *cache, Addr address, HWord site_and_size, hwt_cost miss)
{
    Addr first = address >> LINE_BITS, last = (address + (site_and_size & 255) - 1) >> LINE_BITS;
    if (use_lines(cache, L1_SETS, L1_WAYS, first, last))
        miss_first_level(first, last, (site *)(site_and_size >> 8), miss);
}

void cache_fetch(Addr address, HWord site_and_size)
{
    access_memory(&code_cache[0][0], address, site_and_size, HWT_COST_FETCH_L1_MISSES);
}

void cache_load(Addr address, HWord site_and_size)
{
    access_memory(&data_cache[0][0], address, site_and_size, HWT_COST_LOAD_L1_MISSES);
}

void cache_store(Addr address, HWord site_and_size)
{
    access_memory(&data_cache[0][0], address, site_and_size, HWT_COST_STORE_L1_MISSES);
}

void cache_guarded_load(Addr address, HWord site_and_size)
{
    count_at((site *)(site_and_size >> 8), HWT_COST_LOADS);
    cache_load(address, site_and_size);
}
