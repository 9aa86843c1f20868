/*
 * Parses the objects of one array in a JSON document one at a time, so that neither its whole text
 * nor its whole tree is ever in memory.
 */
#ifndef CLI_FORMATS_JSON_SPLITTER_H
#define CLI_FORMATS_JSON_SPLITTER_H

#include "base/file.h"

#include <jansson.h>
#include <stdbool.h>

enum { JSON_PARSING_FLAGS = JSON_REJECT_DUPLICATES | JSON_DECODE_ANY };

/* Set the first three members, and zero the rest. The caller frees rest.data. */
typedef struct json_splitter {
    const char *quoted_key;                    /* of the array, in the outermost object */
    void (*take)(void *context, json_t *item); /* the item is freed when this returns */
    void *context;

    /*
     * The document with {} for each object that was taken. Lines and columns are as they were, so
     * parsing it finds any error of syntax in its true place. Taking stops at the first error.
     */
    hwt_bytes rest;
    size_t capacity, depth, string_start, item_start;
    bool is_in_string, is_escaped, is_after_key, is_in_array, has_stopped;
} json_splitter;

/* Takes the next part of the text. Returns 0 or ENOMEM. */
int json_splitter_feed(json_splitter *s, const char *text, size_t size);

#endif
