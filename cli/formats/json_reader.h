/* Typed members of parsed JSON. The first problem is kept, so many reads need only one check. */
#ifndef CLI_FORMATS_JSON_READER_H
#define CLI_FORMATS_JSON_READER_H

#include "results/results.h"

#include <jansson.h>

typedef struct json_reader {
    hwt_arena *arena;
    const char *within; /* the name of the measurement being read, or NULL */
    const char *item;   /* and of its event or metric */
    char problem[320];
} json_reader;

/* Sets r->problem, unless it is set already. */
void reader_complain(json_reader *r, const char *key, const char *complaint);
/* Whether there has been no problem, and memory has not run out. */
bool reader_is_sound(const json_reader *r);

/* A member that is absent or null gives NULL, 0, false, NaN or an empty array. */
const char *read_text(json_reader *r, const json_t *object, const char *key);
const char *read_required_text(json_reader *r, const json_t *object, const char *key);
/* For a text that recurs in a file, of which one copy is kept. */
const char *read_common_text(json_reader *r, const json_t *object, const char *key);
uint64_t read_count(json_reader *r, const json_t *object, const char *key);
uint32_t read_small_count(json_reader *r, const json_t *object, const char *key, uint32_t largest);
double read_number(json_reader *r, const json_t *object, const char *key);
bool read_flag(json_reader *r, const json_t *object, const char *key);
hwt_strings read_strings(json_reader *r, const json_t *object, const char *key);
const json_t *read_array(json_reader *r, const json_t *object, const char *key);
json_t *read_object(json_reader *r, const json_t *object, const char *key);
const json_t *read_objects(json_reader *r, const json_t *object, const char *key);

/* For an array's item; key names the array. Other tools may have rewritten 5 as 5.0. */
uint64_t count_from(json_reader *r, const json_t *value, const char *key);

/* The index of the member's text among the words; a missing member gives fallback, or is a problem
 * if that is SIZE_MAX. */
size_t read_word(json_reader *r, const json_t *object, const char *key, const char *const *words,
                 size_t word_count, size_t fallback);

#endif
