/* A hash table from 64-bit keys to indexes. A zeroed hwt_map is empty. */
#ifndef HWT_BASE_MAP_H
#define HWT_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HWT_ABSENT SIZE_MAX

typedef struct hwt_map {
    struct hwt_map_slot *slots;
    size_t capacity, count;
} hwt_map;

/* Returns the key's value, or HWT_ABSENT. */
size_t hwt_map_get(const hwt_map *map, uint64_t key);

/* Adds or replaces; the value must not be HWT_ABSENT. Returns false if memory ran out. */
bool hwt_map_put(hwt_map *map, uint64_t key, size_t value);

void hwt_map_free(hwt_map *map);

#endif
