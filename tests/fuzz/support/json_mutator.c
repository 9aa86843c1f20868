/*
 * Changed bytes seldom leave JSON valid, so most mutations here change values in the tree. An input
 * is one document, or two with a form feed between them.
 */
#include "support/fuzz.h"

#include <jansson.h>

enum { MOST_PLACES = 2048 };

typedef struct place {
    json_t *parent, *value;
    const char *key; /* NULL in an array */
    size_t index;
} place;

typedef struct tree {
    place places[MOST_PLACES];
    size_t count;
    uint64_t random;
} tree;

static void list_places(tree *t, json_t *parent)
{
    void *member = json_object_iter(parent);
    for (size_t i = 0; t->count < MOST_PLACES && (member || i < json_array_size(parent)); i++) {
        json_t *value = member ? json_object_iter_value(member) : json_array_get(parent, i);
        t->places[t->count++] = (place){parent, value, json_object_iter_key(member), i};
        list_places(t, value);
        member = json_object_iter_next(parent, member);
    }
}

#define PICK(t, array) ((array)[random_below(&(t)->random, HWT_LENGTH(array))])

static json_t *new_number(tree *t)
{
    static const json_int_t integers[] = {0,   0,    1,         2,         3,
                                          255, 1000, 1LL << 32, 1LL << 53, INT64_MAX};
    static const double reals[] = {-1, 0.5, 1e-7, 5e-324, 999.9999999, 1e18, 1.8e19, 1e308, -1e308};
    return random_below(&t->random, 3) ? json_integer(PICK(t, integers))
                                       : json_real(PICK(t, reals));
}

static json_t *new_text(tree *t, const char *old)
{
    static const char *const words[] = {
        "",          "command",   "region",      "benchmark",    "profile",
        "exact",     "partial",   "ns",          "unavailable",  "estimated",
        "simulated", "bytes",     "nJ",          "kernel",       "better",
        "worse",     "same",      "cycles",      "instructions", "peak-rss",
        "wall-time", "useful",    "task-clock",  "branches",     "=\"a\",|b",
        "\x1b[2J\n", "</script>", "\xe6\xbc\xa2"};
    char text[700];
    size_t choice = random_below(&t->random, 8), size = strlen(old);
    if (choice > 2 || size >= sizeof text)
        return json_string(PICK(t, words));
    hwt_copy(text, sizeof text, old);
    if (choice)
        return json_stringn(text, LLVMFuzzerMutate((uint8_t *)text, size, sizeof text));
    for (const char *word = PICK(t, words); *word && strlen(text) + strlen(word) < sizeof text;)
        hwt_append(text, sizeof text, "%s", word);
    return json_string(text);
}

static void change(tree *t)
{
    place at = t->places[random_below(&t->random, t->count)];
    place other = t->places[random_below(&t->random, t->count)];
    json_t *value = NULL;
    switch (random_below(&t->random, 8)) {
    case 0:
        if (at.key)
            json_object_del(at.parent, at.key);
        else
            json_array_remove(at.parent, at.index);
        return;
    case 1:
    case 2:
        if (!at.key)
            json_array_append_new(at.parent, json_deep_copy(at.value));
        else if (other.key)
            json_object_set_new(at.parent, other.key, json_deep_copy(other.value));
        return;
    case 3:
        value = json_typeof(other.value) == json_typeof(at.value) ? json_deep_copy(other.value)
                                                                  : json_null();
        break;
    default:
        value = json_is_string(at.value)    ? new_text(t, json_string_value(at.value))
                : json_is_boolean(at.value) ? json_boolean(json_is_false(at.value))
                : json_is_array(at.value)   ? json_array()
                                            : new_number(t);
    }
    if (at.key)
        json_object_set_new(at.parent, at.key, value);
    else
        json_array_set_new(at.parent, at.index, value);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static tree t;
    t.count = 0;
    t.random = seed;
    const uint8_t *feed = memchr(data, '\f', size);
    if (!feed && 2 * size < max_size && random_below(&t.random, 16) == 0) {
        data[size] = '\f';
        memcpy(data + size + 1, data, size);
        return 2 * size + 1;
    }
    size_t start = 0, end = size;
    if (feed && random_below(&t.random, 2))
        start = (size_t)(feed - data) + 1;
    else if (feed)
        end = (size_t)(feed - data);
    json_t *root =
        random_below(&t.random, 16) ? json_loadb((char *)data + start, end - start, 0, NULL) : NULL;
    list_places(&t, root);
    if (t.count)
        change(&t);
    static char text[1 << 16];
    size_t length = t.count ? json_dumpb(root, text, sizeof text, JSON_COMPACT) : 0;
    size_t new_size = start + length + size - end;
    json_decref(root);
    if (length == 0 || length > sizeof text || new_size > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    memmove(data + start + length, data + end, size - end);
    memcpy(data + start, text, length);
    return new_size;
}
