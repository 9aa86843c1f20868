/* Region names. The table only grows and takes no lock, so it is safe across a fork. */
#ifndef HWT_REGIONS_NAMES_H
#define HWT_REGIONS_NAMES_H

#include <hwtally/regions.h>

#include <stddef.h>
#include <stdint.h>

/* Names are kept once for the life of the process, so equal names are equal pointers. */
struct hwtally_region {
    const struct hwtally_region *next;
    const char *text;
    const char *problem; /* why it cannot be a region's name, or NULL */
    uint64_t hash, packed;
};

/* With a constant length, compilers make this a load or a few. */
__attribute__((always_inline)) static inline uint64_t hwt_pack_bytes(const char *text,
                                                                     size_t length)
{
    uint64_t word = 0;
    /* Otherwise they start on each length's word before they know the length. */
    __asm__ volatile("" : "+r"(text));
#pragma GCC unroll 8
    for (size_t i = 0; i < length; i++)
        word |= (uint64_t)(unsigned char)text[i] << 8 * i;
    return word;
}

/* A name of 1 to 8 bytes as one word, which is quicker to compare; otherwise 0. */
__attribute__((always_inline)) static inline uint64_t hwt_pack_name(const char *text)
{
#define HWT_PACK_IF_ENDS_AT(length)         \
    if (__builtin_expect(!text[length], 0)) \
    return hwt_pack_bytes(text, length)
    HWT_PACK_IF_ENDS_AT(0);
    HWT_PACK_IF_ENDS_AT(1);
    HWT_PACK_IF_ENDS_AT(2);
    HWT_PACK_IF_ENDS_AT(3);
    HWT_PACK_IF_ENDS_AT(4);
    HWT_PACK_IF_ENDS_AT(5);
    HWT_PACK_IF_ENDS_AT(6);
    HWT_PACK_IF_ENDS_AT(7);
#undef HWT_PACK_IF_ENDS_AT
    return __builtin_expect(!text[8], 1) ? hwt_pack_bytes(text, 8) : 0;
}

#endif
