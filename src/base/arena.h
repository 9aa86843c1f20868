/* Many small allocations that are freed together. A zeroed arena is ready for use. */
#ifndef HWT_BASE_ARENA_H
#define HWT_BASE_ARENA_H

#include "base/map.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct hwt_arena {
    struct hwt_arena_block *newest;
    struct hwt_arena_block *large; /* blocks that each hold one allocation */
    hwt_map shared;                /* from a text's hash to the address of its copy */
    bool failed;                   /* an allocation has failed, so several need only one check */
} hwt_arena;

/* Returns zeroed memory that lasts until hwt_arena_free, or NULL with arena->failed set. */
void *hwt_arena_array(hwt_arena *arena, size_t count, size_t size);

/* These return a terminated, unaligned copy, or NULL if memory ran out. hwt_arena_copy accepts
 * NULL. */
char *hwt_arena_copy(hwt_arena *arena, const char *text);
char *hwt_arena_copy_part(hwt_arena *arena, const char *text, size_t length);

/* Like hwt_arena_copy for a text that recurs, such as a reason: equal texts get the same copy. */
const char *hwt_arena_share(hwt_arena *arena, const char *text);

/*
 * Returns items, which may have moved, with room for a zeroed item at index count; or NULL. The
 * array must have grown only through this function, one item at a time from a count of 0.
 */
void *hwt_arena_grow(hwt_arena *arena, void *items, size_t count, size_t size);

/* Frees an array of `bytes` that nothing uses any more, if it is large. A small one stays. */
void hwt_arena_release(hwt_arena *arena, void *items, size_t bytes);

/* Moves all of from's memory to arena, and leaves from empty. Nothing changes its address. */
void hwt_arena_adopt(hwt_arena *arena, hwt_arena *from);

void hwt_arena_free(hwt_arena *arena);

#endif
