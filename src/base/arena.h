/* Many small allocations that are freed together. A zeroed arena is ready for use. */
#ifndef HWT_BASE_ARENA_H
#define HWT_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct hwt_arena {
    struct hwt_arena_block *newest;
    bool failed; /* an allocation has failed, so a run of them can be checked once */
} hwt_arena;

/* Returns zeroed memory, or NULL. */
void *hwt_arena_array(hwt_arena *arena, size_t count, size_t size);

/* Copies a string. NULL stays NULL. */
char *hwt_arena_copy(hwt_arena *arena, const char *text);
char *hwt_arena_copy_part(hwt_arena *arena, const char *text, size_t length);

/* For an array that grows one item at a time from nothing: returns it with room for one more,
 * zeroed, or NULL. */
void *hwt_arena_grow(hwt_arena *arena, void *items, size_t count, size_t size);

void hwt_arena_free(hwt_arena *arena);

#endif
