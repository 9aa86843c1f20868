#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK_SIZE = 2048, LARGEST_BLOCK_SIZE = 65536, ALIGNMENT = 16 };

struct hwt_arena_block {
    struct hwt_arena_block *older;
    size_t size, used;
    alignas(ALIGNMENT) unsigned char bytes[];
};

static bool add_block(hwt_arena *arena, size_t needed)
{
    size_t size = arena->newest ? arena->newest->size * 2 : FIRST_BLOCK_SIZE;
    if (size > LARGEST_BLOCK_SIZE)
        size = LARGEST_BLOCK_SIZE;
    if (size < needed)
        size = needed;
    struct hwt_arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        return false;
    block->older = arena->newest;
    block->size = size;
    arena->newest = block;
    return true;
}

void *hwt_arena_array(hwt_arena *arena, size_t count, size_t size)
{
    size_t needed;
    if (__builtin_mul_overflow(count, size, &needed) || needed > SIZE_MAX / 4) {
        arena->failed = true;
        return NULL;
    }
    needed = (needed + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    bool fits = arena->newest && arena->newest->size - arena->newest->used >= needed;
    if (!fits && !add_block(arena, needed)) {
        arena->failed = true;
        return NULL;
    }
    void *memory = arena->newest->bytes + arena->newest->used;
    arena->newest->used += needed;
    return memory;
}

char *hwt_arena_copy_part(hwt_arena *arena, const char *text, size_t length)
{
    char *copy = hwt_arena_array(arena, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *hwt_arena_copy(hwt_arena *arena, const char *text)
{
    return text ? hwt_arena_copy_part(arena, text, strlen(text)) : NULL;
}

void *hwt_arena_grow(hwt_arena *arena, void *items, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0; /* the capacity is always a power of two */
    if (!is_full)
        return items;
    void *larger = hwt_arena_array(arena, count ? 2 * count : 1, size);
    if (larger && count)
        memcpy(larger, items, count * size);
    return larger;
}

void hwt_arena_free(hwt_arena *arena)
{
    while (arena->newest) {
        struct hwt_arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    arena->failed = false;
}
