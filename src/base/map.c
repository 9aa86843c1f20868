#include "base/map.h"

#include <stdlib.h>

typedef struct hwt_map_slot {
    uint64_t key;
    size_t value_plus_one; /* 0 in an empty slot */
} slot;

static slot *slot_for(const hwt_map *map, uint64_t key)
{
    uint64_t mixed = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    size_t at = (size_t)(mixed >> 32) & (map->capacity - 1);
    while (map->slots[at].value_plus_one && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

size_t hwt_map_get(const hwt_map *map, uint64_t key)
{
    return map->capacity ? slot_for(map, key)->value_plus_one - 1 : HWT_ABSENT;
}

static bool grow(hwt_map *map)
{
    hwt_map larger = {.capacity = map->capacity ? 2 * map->capacity : 16, .count = map->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value_plus_one)
            *slot_for(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
    return true;
}

bool hwt_map_put(hwt_map *map, uint64_t key, size_t value)
{
    if (2 * map->count >= map->capacity && !grow(map))
        return false;
    slot *place = slot_for(map, key);
    map->count += !place->value_plus_one;
    *place = (slot){key, value + 1};
    return true;
}

void hwt_map_free(hwt_map *map)
{
    free(map->slots);
    *map = (hwt_map){0};
}
