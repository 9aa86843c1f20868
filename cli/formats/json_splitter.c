#include "formats/json_splitter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_DEPTH = 1, ITEM_DEPTH = 2, BYTES_AT_ONCE = 65536 };

/* Jansson's columns count characters, and not bytes. */
static size_t blank_out(char *object, size_t size)
{
    size_t lines = 0, columns = 0;
    for (size_t i = 1; i + 1 < size; i++) {
        lines += object[i] == '\n';
        columns = object[i] == '\n' ? 0 : columns + ((object[i] & 0xc0) != 0x80);
    }
    memset(object + 1, '\n', lines);
    memset(object + 1 + lines, ' ', columns);
    object[1 + lines + columns] = '}';
    return lines + columns + 2;
}

static void take_item(json_splitter *s)
{
    char *text = s->rest.data + s->item_start;
    size_t size = s->rest.size - s->item_start;
    json_t *item = json_loadb(text, size, JSON_PARSING_FLAGS, NULL);
    s->has_stopped = !json_is_object(item);
    if (!s->has_stopped) {
        s->take(s->context, item);
        s->rest.size = s->item_start + blank_out(text, size);
    }
    json_decref(item);
}

static void end_string(json_splitter *s)
{
    size_t size = s->rest.size - s->string_start;
    s->is_in_string = false;
    s->is_after_key = s->depth == KEY_DEPTH && size == strlen(s->quoted_key) &&
                      memcmp(s->rest.data + s->string_start, s->quoted_key, size) == 0;
}

/* c is the last byte of s->rest. Only strings and brackets matter; Jansson checks the syntax. */
static void follow(json_splitter *s, char c)
{
    if (s->is_escaped) {
        s->is_escaped = false;
    } else if (s->is_in_string) {
        s->is_escaped = c == '\\';
        if (c == '"')
            end_string(s);
    } else if (c == '"') {
        s->is_in_string = true;
        s->string_start = s->rest.size - 1;
    } else if (c == '{' || c == '[') {
        if (s->depth == KEY_DEPTH)
            s->is_in_array = c == '[' && s->is_after_key;
        if (s->depth++ == ITEM_DEPTH)
            s->item_start = s->rest.size - 1;
    } else if (c == '}' || c == ']') {
        s->has_stopped = s->depth <= KEY_DEPTH;
        if (!s->has_stopped && --s->depth == ITEM_DEPTH && s->is_in_array)
            take_item(s);
    }
}

static bool make_room(json_splitter *s)
{
    if (s->capacity - s->rest.size > BYTES_AT_ONCE)
        return true;
    size_t capacity = s->rest.size + s->rest.size / 2 + BYTES_AT_ONCE + 1;
    char *larger = realloc(s->rest.data, capacity);
    if (!larger)
        return false;
    s->rest.data = larger;
    s->capacity = capacity;
    return true;
}

int json_splitter_feed(json_splitter *s, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (i % BYTES_AT_ONCE == 0 && !make_room(s))
            return ENOMEM;
        s->rest.data[s->rest.size++] = text[i];
        if (!s->has_stopped)
            follow(s, text[i]);
    }
    if (s->rest.data)
        s->rest.data[s->rest.size] = '\0';
    return 0;
}
