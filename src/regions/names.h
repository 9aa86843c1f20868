/* Region names. The table only grows and takes no lock, so it is safe across a fork. */
#ifndef HWT_REGIONS_NAMES_H
#define HWT_REGIONS_NAMES_H

#include <hwtally/regions.h>

#include <stdint.h>

/* Names are kept once for the life of the process, so equal names are equal pointers. */
struct hwtally_region {
    const struct hwtally_region *next;
    const char *text;
    const char *problem; /* why it cannot be a region's name, or NULL */
    uint64_t hash, packed;
};

/* A name of 1 to 8 bytes as one word, which is quicker to compare; otherwise 0. */
static inline uint64_t hwt_pack_name(const char *text)
{
    uint64_t packed = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < sizeof packed; i++) {
        if (!text[i])
            return packed;
        packed |= (uint64_t)(unsigned char)text[i] << 8 * i;
    }
    return text[sizeof packed] ? 0 : packed;
}

#endif
