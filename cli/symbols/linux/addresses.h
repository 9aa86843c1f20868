/* The addresses of one module that are being named. */
#ifndef CLI_SYMBOLS_LINUX_ADDRESSES_H
#define CLI_SYMBOLS_LINUX_ADDRESSES_H

#include <stddef.h>
#include <stdint.h>

typedef struct address_list {
    const uint64_t *items; /* in order */
    size_t count;
} address_list;

/* The index of the first that is not below the address, or the count. */
static inline size_t first_address_from(address_list list, uint64_t address)
{
    size_t low = 0;
    for (size_t high = list.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (list.items[middle] < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
