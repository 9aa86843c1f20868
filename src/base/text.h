/* String functions that ignore the locale. Output is truncated to fit, and always terminated. */
#ifndef HWT_BASE_TEXT_H
#define HWT_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HWT_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define HWT_PRINTF(format_index, first_index) \
    __attribute__((format(printf, format_index, first_index)))

static inline char hwt_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool hwt_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool hwt_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool hwt_is_letter(char c)
{
    return hwt_lower(c) >= 'a' && hwt_lower(c) <= 'z';
}

/* Returns whether a and b are equal. Either may be NULL, which equals only NULL. */
bool hwt_same_text(const char *a, const char *b);

/* These ignore the case of ASCII letters. */
int hwt_compare_fold(const char *a, const char *b);
bool hwt_equal_fold(const char *a, const char *b);
bool hwt_contains_fold(const char *text, const char *part);
bool hwt_ends_with_fold(const char *text, const char *suffix);
/* Returns what follows the prefix, or NULL if the text does not start with it. */
const char *hwt_skip_prefix_fold(const char *text, const char *prefix);

/* These return false if the output was truncated. A copy is cut between characters. */
bool hwt_format(char *out, size_t size, const char *format, ...) HWT_PRINTF(3, 4);
bool hwt_append(char *out, size_t size, const char *format, ...) HWT_PRINTF(3, 4);
bool hwt_copy(char *out, size_t size, const char *text);
bool hwt_copy_part(char *out, size_t size, const char *text, size_t length);

/* A hash for tables. Pass any other part of the key as seed. */
uint64_t hwt_hash_text(uint64_t seed, const char *text);

/* Decodes one character and returns its length, or 0 if the bytes are not valid UTF-8. */
size_t hwt_utf8_decode(const char *text, uint32_t *code_point);
/* Writes up to four bytes and returns how many. */
size_t hwt_utf8_encode(char *out, uint32_t code_point);

/* Copies text for a terminal: control characters and invalid UTF-8 become \xNN. */
void hwt_printable(char *out, size_t size, const char *text);

/* Like hwt_printable for the first character of text. Returns the number of bytes consumed. */
enum { HWT_PRINTABLE_SIZE = 5 };
size_t hwt_printable_character(char out[HWT_PRINTABLE_SIZE], const char *text);

#endif
