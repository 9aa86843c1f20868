/* A JSON writer. Output is valid UTF-8 whatever the input. Check ferror(out) for write errors. */
#ifndef HWT_BASE_JSON_H
#define HWT_BASE_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Start from {.out = stream}. */
typedef struct hwt_json {
    FILE *out;
    unsigned depth;
    unsigned one_line_from; /* the depth from which output stays on one line, or 0 */
    bool needs_comma;
} hwt_json;

/*
 * In all of these, key is NULL in an array and at the top level. bracket is '{' or '[' to open, and
 * '}' or ']' to close.
 */
void hwt_json_open(hwt_json *json, const char *key, char bracket);
void hwt_json_open_one_line(hwt_json *json, const char *key, char bracket);
void hwt_json_close(hwt_json *json, char bracket);

/* NULL, NaN and the infinities are written as null. */
void hwt_json_string(hwt_json *json, const char *key, const char *text);
void hwt_json_double(hwt_json *json, const char *key, double value);
void hwt_json_u64(hwt_json *json, const char *key, uint64_t value);
void hwt_json_bool(hwt_json *json, const char *key, bool value);
/* Writes literal unchanged; it must be a valid JSON number or keyword. */
void hwt_json_literal(hwt_json *json, const char *key, const char *literal);
/* Writes the positions of the set bits, as an array. */
void hwt_json_bits(hwt_json *json, const char *key, uint32_t bits);
/* Like hwt_json_string, but writes nothing if text is NULL. */
void hwt_json_optional(hwt_json *json, const char *key, const char *text);

/* Writes one quoted string, for output that has its own layout. */
void hwt_json_quote(FILE *out, const char *text);

#endif
