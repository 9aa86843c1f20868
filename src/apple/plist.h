/* A reader of binary and XML property lists, for as much of them as event databases use. */
#ifndef HWT_APPLE_PLIST_H
#define HWT_APPLE_PLIST_H

#include "base/arena.h"
#include "base/file.h"

#include <stdint.h>

enum { HWT_PLIST_MAX_DEPTH = 32, HWT_PLIST_MAX_VALUES = 1000000 };

typedef enum hwt_plist_type {
    HWT_PLIST_OTHER, /* a boolean, real, date, data or negative integer */
    HWT_PLIST_INTEGER,
    HWT_PLIST_STRING,
    HWT_PLIST_ARRAY,
    HWT_PLIST_DICTIONARY
} hwt_plist_type;

typedef struct hwt_plist {
    hwt_plist_type type;
    const char *key; /* in a dictionary */
    union {
        uint64_t integer;
        const char *string;
        struct hwt_plist *first; /* of an array or a dictionary */
    };
    struct hwt_plist *next;
} hwt_plist;

/* Start from {.arena = arena}. */
typedef struct hwt_plist_reader {
    hwt_arena *arena;
    size_t value_count;
    char problem[128]; /* why parsing failed, unless memory ran out */
} hwt_plist_reader;

/*
 * Returns the root, in the reader's arena, or NULL. Modifies bytes, which strings may point into.
 */
const hwt_plist *hwt_plist_parse(hwt_plist_reader *reader, hwt_bytes *bytes);

/* Returns the key's value, or NULL. dictionary may be NULL or of another type. */
const hwt_plist *hwt_plist_get(const hwt_plist *dictionary, const char *key);

/* Internal to the two parsers. hwt_plist_new enforces the limits on depth and number of values. */
hwt_plist *hwt_plist_parse_binary(hwt_plist_reader *reader, const hwt_bytes *bytes);
hwt_plist *hwt_plist_parse_xml(hwt_plist_reader *reader, hwt_bytes *bytes);
hwt_plist *hwt_plist_new(hwt_plist_reader *reader, unsigned depth);

#endif
