/* Numbering distinct keys, of any length, in the order first seen. */
#ifndef CLI_PROFILE_INTERN_H
#define CLI_PROFILE_INTERN_H

#include "base/arena.h"
#include "base/map.h"

typedef struct interned {
    const void *key; /* aligned for any type, and followed by a 0 */
    size_t size;
} interned;

/* A zeroed one is empty. */
typedef struct interner {
    interned *items;
    size_t count;
    hwt_map by_hash;
} interner;

/* The key's number; a new key gets the old count. HWT_ABSENT, with arena->failed, for no memory. */
size_t intern(interner *table, hwt_arena *arena, const void *key, size_t size);
size_t intern_find(const interner *table, const void *key, size_t size);

/* One copy of each text, so that equal texts are equal pointers. NULL stays NULL. */
const char *intern_text(interner *table, hwt_arena *arena, const char *text);

/* Numbers a key of three texts, of which any may be NULL, and a number. */
size_t intern_names(interner *table, hwt_arena *arena, const char *module, const char *function,
                    const char *file, uint64_t number);

/* The keys stay in the arena. */
void interner_free(interner *table);

#endif
