#include "base/arena.h"

#include "base/text.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BLOCK_SIZE = 2048,
    LARGEST_BLOCK_SIZE = 65536,
    LARGE_ARRAY_SIZE = 32768,
    ALIGNMENT = 16
};

struct hwt_arena_block {
    struct hwt_arena_block *older;
    size_t size, used;
    alignas(ALIGNMENT) unsigned char bytes[];
};

static bool add_block(struct hwt_arena_block **list, size_t size)
{
    struct hwt_arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        return false;
    block->older = *list;
    block->size = size;
    *list = block;
    return true;
}

static size_t aligned_end(const struct hwt_arena_block *block, size_t alignment)
{
    return (block->used + alignment - 1) & ~(alignment - 1);
}

/* Returns a block with room for `needed` more bytes, or NULL. */
static struct hwt_arena_block *block_with_room(hwt_arena *arena, size_t needed, size_t alignment)
{
    if (needed >= LARGE_ARRAY_SIZE)
        return add_block(&arena->large, needed) ? arena->large : NULL;
    if (arena->newest && aligned_end(arena->newest, alignment) + needed <= arena->newest->size)
        return arena->newest;
    size_t size = arena->newest ? arena->newest->size * 2 : FIRST_BLOCK_SIZE;
    if (size > LARGEST_BLOCK_SIZE)
        size = LARGEST_BLOCK_SIZE;
    return add_block(&arena->newest, size < needed ? needed : size) ? arena->newest : NULL;
}

static void *arena_allocate(hwt_arena *arena, size_t count, size_t size, size_t alignment)
{
    size_t needed;
    bool is_possible = !__builtin_mul_overflow(count, size, &needed) && needed <= SIZE_MAX / 4;
    struct hwt_arena_block *block = is_possible ? block_with_room(arena, needed, alignment) : NULL;
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    size_t start = aligned_end(block, alignment);
    block->used = start + needed;
    return block->bytes + start;
}

void *hwt_arena_array(hwt_arena *arena, size_t count, size_t size)
{
    return arena_allocate(arena, count, size, ALIGNMENT);
}

char *hwt_arena_copy_part(hwt_arena *arena, const char *text, size_t length)
{
    char *copy = arena_allocate(arena, length + 1, 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *hwt_arena_copy(hwt_arena *arena, const char *text)
{
    return text ? hwt_arena_copy_part(arena, text, strlen(text)) : NULL;
}

const char *hwt_arena_share(hwt_arena *arena, const char *text)
{
    if (!text)
        return NULL;
    uint64_t hash = hwt_hash_text(0, text);
    size_t address = hwt_map_get(&arena->shared, hash);
    if (address != HWT_ABSENT && strcmp((const char *)address, text) == 0)
        return (const char *)address;
    const char *copy = hwt_arena_copy(arena, text);
    if (copy && hwt_map_put(&arena->shared, hash, (size_t)copy))
        return copy;
    arena->failed = true;
    return NULL;
}

/* Doubles an array where it is, if it was the latest allocation and its block has room. */
static bool double_in_place(struct hwt_arena_block *block, const void *items, size_t bytes)
{
    if (!block || block->used < bytes || items != block->bytes + block->used - bytes ||
        block->size - block->used < bytes)
        return false;
    block->used += bytes;
    return true;
}

void *hwt_arena_grow(hwt_arena *arena, void *items, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0; /* the capacity is always a power of two */
    if (!is_full || (count && double_in_place(arena->newest, items, count * size)))
        return items;
    /* A type's size is a multiple of its alignment. */
    size_t alignment = size % ALIGNMENT ? ALIGNMENT / 2 : ALIGNMENT;
    void *larger = arena_allocate(arena, count ? 2 * count : 1, size, alignment);
    if (larger && count)
        memcpy(larger, items, count * size);
    return larger;
}

static void free_first_block(struct hwt_arena_block **list)
{
    struct hwt_arena_block *block = *list;
    *list = block->older;
    free(block);
}

void hwt_arena_release(hwt_arena *arena, void *items, size_t bytes)
{
    if (bytes < LARGE_ARRAY_SIZE)
        return;
    struct hwt_arena_block **link = &arena->large;
    while (*link && (*link)->bytes != items)
        link = &(*link)->older;
    if (*link)
        free_first_block(link);
}

static void append_blocks(struct hwt_arena_block **list, struct hwt_arena_block *more)
{
    while (*list)
        list = &(*list)->older;
    *list = more;
}

void hwt_arena_adopt(hwt_arena *arena, hwt_arena *from)
{
    append_blocks(&arena->newest, from->newest);
    append_blocks(&arena->large, from->large);
    arena->failed |= from->failed;
    hwt_map_free(&from->shared);
    *from = (hwt_arena){0};
}

void hwt_arena_free(hwt_arena *arena)
{
    while (arena->newest)
        free_first_block(&arena->newest);
    while (arena->large)
        free_first_block(&arena->large);
    hwt_map_free(&arena->shared);
    arena->failed = false;
}
