#include "json_reader.h"

#include <math.h>
#include <string.h>

void reader_complain(json_reader *r, const char *key, const char *complaint)
{
    if (!*r->problem)
        hwt_format(r->problem, sizeof r->problem, "%s%.100s%s\"%s\" %s", r->within ? "in '" : "",
                   r->within ? r->within : "", r->within ? "', " : "", key, complaint);
}

bool reader_is_sound(const json_reader *r)
{
    return !*r->problem && !r->arena->failed;
}

static const json_t *member(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static const char *text_from(json_reader *r, const json_t *value, const char *key)
{
    if (!json_is_string(value))
        reader_complain(r, key, "is not text");
    return hwt_arena_copy(r->arena, json_string_value(value));
}

const char *read_text(json_reader *r, const json_t *object, const char *key)
{
    return member(object, key) ? text_from(r, member(object, key), key) : NULL;
}

const char *read_required_text(json_reader *r, const json_t *object, const char *key)
{
    const char *text = read_text(r, object, key);
    if (!member(object, key))
        reader_complain(r, key, "is missing");
    return text ? text : "";
}

uint64_t count_from(json_reader *r, const json_t *value, const char *key)
{
    double number = json_number_value(value);
    if (!json_is_number(value) || number < 0 || number >= 0x1p64 || number != floor(number)) {
        reader_complain(r, key, "is not a whole number from 0 up");
        return 0;
    }
    return json_is_integer(value) ? (uint64_t)json_integer_value(value) : (uint64_t)number;
}

uint64_t read_count(json_reader *r, const json_t *object, const char *key)
{
    return member(object, key) ? count_from(r, member(object, key), key) : 0;
}

double read_number(json_reader *r, const json_t *object, const char *key)
{
    const json_t *value = member(object, key);
    if (value && !json_is_number(value))
        reader_complain(r, key, "is not a number");
    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool read_flag(json_reader *r, const json_t *object, const char *key)
{
    const json_t *value = member(object, key);
    if (value && !json_is_boolean(value))
        reader_complain(r, key, "is not true or false");
    return json_is_true(value);
}

const json_t *read_array(json_reader *r, const json_t *object, const char *key)
{
    const json_t *value = member(object, key);
    if (value && !json_is_array(value))
        reader_complain(r, key, "is not an array");
    return json_is_array(value) ? value : NULL;
}

const json_t *read_objects(json_reader *r, const json_t *object, const char *key)
{
    const json_t *array = read_array(r, object, key);
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!json_is_object(json_array_get(array, i))) {
            reader_complain(r, key, "holds something that is not an object");
            return NULL;
        }
    }
    return array;
}

hwt_strings read_strings(json_reader *r, const json_t *object, const char *key)
{
    const json_t *array = read_array(r, object, key);
    hwt_strings strings = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        if (text)
            hwt_strings_add(r->arena, &strings, text);
        else
            reader_complain(r, key, "holds something that is not text");
    }
    return strings;
}

size_t read_word(json_reader *r, const json_t *object, const char *key, const char *const *words,
                 size_t word_count, size_t fallback)
{
    const char *text = json_string_value(member(object, key));
    for (size_t i = 0; text && i < word_count; i++)
        if (words[i] && strcmp(words[i], text) == 0)
            return i;
    if (member(object, key))
        reader_complain(r, key, "has a value that hwtally does not know");
    else if (fallback == SIZE_MAX)
        reader_complain(r, key, "is missing");
    return fallback == SIZE_MAX ? 0 : fallback;
}
