#include "formats/json_reader.h"

#include <math.h>
#include <string.h>

void reader_complain(json_reader *r, const char *key, const char *complaint)
{
    if (*r->problem)
        return;
    if (r->within)
        hwt_append(r->problem, sizeof r->problem, "in '%.80s', ", r->within);
    if (r->item && *r->item)
        hwt_append(r->problem, sizeof r->problem, "for %.60s, ", r->item);
    hwt_append(r->problem, sizeof r->problem, "\"%.40s\" %s", key, complaint);
}

/* Shows the value too, since "5" for 5 is hard to find otherwise. */
static void complain_of(json_reader *r, const char *key, const char *complaint, const json_t *value)
{
    char shown[48] = "", text[128];
    bool fits = json_dumpb(value, shown, sizeof shown - 1, JSON_ENCODE_ANY) < sizeof shown;
    hwt_format(text, sizeof text, "%s%s%s", complaint, fits ? ": " : "", fits ? shown : "");
    reader_complain(r, key, text);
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
        complain_of(r, key, "is not text", value);
    return hwt_arena_copy(r->arena, json_string_value(value));
}

const char *read_text(json_reader *r, const json_t *object, const char *key)
{
    return member(object, key) ? text_from(r, member(object, key), key) : NULL;
}

const char *read_common_text(json_reader *r, const json_t *object, const char *key)
{
    const char *text = json_string_value(member(object, key));
    return text ? hwt_arena_share(r->arena, text) : read_text(r, object, key);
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
        complain_of(r, key, "is not a whole number from 0 up", value);
        return 0;
    }
    return json_is_integer(value) ? (uint64_t)json_integer_value(value) : (uint64_t)number;
}

uint64_t read_count(json_reader *r, const json_t *object, const char *key)
{
    return member(object, key) ? count_from(r, member(object, key), key) : 0;
}

uint32_t read_small_count(json_reader *r, const json_t *object, const char *key, uint32_t largest)
{
    uint64_t count = read_count(r, object, key);
    if (count > largest)
        complain_of(r, key, "is too large", member(object, key));
    return count > largest ? 0 : (uint32_t)count;
}

double read_number(json_reader *r, const json_t *object, const char *key)
{
    const json_t *value = member(object, key);
    if (value && !json_is_number(value))
        complain_of(r, key, "is not a number", value);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool read_flag(json_reader *r, const json_t *object, const char *key)
{
    const json_t *value = member(object, key);
    if (value && !json_is_boolean(value))
        complain_of(r, key, "is not true or false", value);
    return json_is_true(value);
}

const json_t *read_array(json_reader *r, const json_t *object, const char *key)
{
    const json_t *value = member(object, key);
    if (value && !json_is_array(value))
        complain_of(r, key, "is not an array", value);
    return json_is_array(value) ? value : NULL;
}

json_t *read_object(json_reader *r, const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    if (member(object, key) && !json_is_object(value))
        complain_of(r, key, "is not an object", value);
    return json_is_object(value) ? value : NULL;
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
        complain_of(r, key, "has a value that hwtally does not know", member(object, key));
    else if (fallback == SIZE_MAX)
        reader_complain(r, key, "is missing");
    return fallback == SIZE_MAX ? 0 : fallback;
}
