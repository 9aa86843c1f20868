#include "profile/intern.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_bytes(const unsigned char *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    return hash;
}

/* Keys that share a hash take the next free ones. *hash is left at the first that is free. */
static size_t probe(const interner *table, const void *key, size_t size, uint64_t *hash)
{
    for (*hash = hash_bytes(key, size);; ++*hash) {
        size_t index = hwt_map_get(&table->by_hash, *hash);
        if (index == HWT_ABSENT ||
            (table->items[index].size == size && memcmp(table->items[index].key, key, size) == 0))
            return index;
    }
}

size_t intern_find(const interner *table, const void *key, size_t size)
{
    uint64_t hash;
    return probe(table, key, size, &hash);
}

size_t intern(interner *table, hwt_arena *arena, const void *key, size_t size)
{
    uint64_t hash;
    size_t index = probe(table, key, size, &hash);
    if (index != HWT_ABSENT)
        return index;
    void *copy = hwt_arena_array(arena, size + 1, 1);
    interned *items =
        copy ? hwt_arena_grow(arena, table->items, table->count, sizeof *items) : NULL;
    if (!items || table->count >= UINT32_MAX || !hwt_map_put(&table->by_hash, hash, table->count)) {
        arena->failed = true;
        return HWT_ABSENT;
    }
    table->items = items;
    items[table->count] = (interned){memcpy(copy, key, size), size};
    return table->count++;
}

const char *intern_text(interner *table, hwt_arena *arena, const char *text)
{
    size_t index = text ? intern(table, arena, text, strlen(text)) : HWT_ABSENT;
    return index != HWT_ABSENT ? table->items[index].key : text ? "" : NULL;
}

size_t intern_names(interner *table, hwt_arena *arena, const char *module, const char *function,
                    const char *file, uint64_t number)
{
    const char *const texts[] = {module, function, file};
    size_t size = sizeof number;
    for (size_t i = 0; i < HWT_LENGTH(texts); i++)
        size += texts[i] ? strlen(texts[i]) + 2 : 1;
    char *key = malloc(size);
    arena->failed |= !key;
    if (!key)
        return HWT_ABSENT;
    memcpy(key, &number, sizeof number);
    char *at = key + sizeof number;
    for (size_t i = 0; i < HWT_LENGTH(texts); i++) {
        *at++ = texts[i] ? '+' : '-';
        at = texts[i] ? stpcpy(at, texts[i]) + 1 : at;
    }
    size_t index = intern(table, arena, key, size);
    free(key);
    return index;
}

void interner_free(interner *table)
{
    hwt_map_free(&table->by_hash);
    *table = (interner){0};
}
