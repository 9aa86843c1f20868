#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool hwt_same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

int hwt_compare_fold(const char *a, const char *b)
{
    while (*a && (*a == *b || hwt_lower(*a) == hwt_lower(*b)))
        a++, b++;
    return (unsigned char)hwt_lower(*a) - (unsigned char)hwt_lower(*b);
}

bool hwt_equal_fold(const char *a, const char *b)
{
    return hwt_compare_fold(a, b) == 0;
}

const char *hwt_skip_prefix_fold(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (hwt_lower(*text) != hwt_lower(*prefix))
            return NULL;
    return text;
}

bool hwt_contains_fold(const char *text, const char *part)
{
    for (; *text; text++)
        if (hwt_skip_prefix_fold(text, part))
            return true;
    return !*part;
}

bool hwt_ends_with_fold(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && hwt_equal_fold(text + length - suffix_length, suffix);
}

bool hwt_format(char *out, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, size, format, arguments);
    va_end(arguments);
    return length >= 0 && (size_t)length < size;
}

bool hwt_append(char *out, size_t size, const char *format, ...)
{
    size_t used = strlen(out);
    if (used >= size)
        return false;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out + used, size - used, format, arguments);
    va_end(arguments);
    return length >= 0 && (size_t)length < size - used;
}

bool hwt_copy_part(char *out, size_t size, const char *text, size_t length)
{
    size_t kept = length < size ? length : size - 1;
    for (int i = 0; i < 3 && kept > 0 && kept < length && (text[kept] & 0xc0) == 0x80; i++)
        kept--;
    memmove(out, text, kept);
    out[kept] = '\0';
    return kept == length;
}

bool hwt_copy(char *out, size_t size, const char *text)
{
    return hwt_copy_part(out, size, text, strlen(text));
}

size_t hwt_utf8_decode(const char *text, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) {
        *code_point = bytes[0];
        return 1;
    }
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code_point = value;
    return length;
}

size_t hwt_utf8_encode(char *out, uint32_t code_point)
{
    static const unsigned lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code_point >>= 6)
        out[i] = (char)(0x80 | (code_point & 0x3f));
    out[0] = (char)(lead[length] | code_point);
    return length;
}

static bool is_control_character(uint32_t c)
{
    bool reorders_text = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return c < 0x20 || (c >= 0x7f && c <= 0x9f) || reorders_text;
}

size_t hwt_printable_character(char out[HWT_PRINTABLE_SIZE], const char *text)
{
    uint32_t code_point;
    size_t length = hwt_utf8_decode(text, &code_point);
    if (length == 0 || is_control_character(code_point)) {
        snprintf(out, HWT_PRINTABLE_SIZE, "\\x%02x", (unsigned char)*text);
        return 1;
    }
    memcpy(out, text, length);
    out[length] = '\0';
    return length;
}

void hwt_printable(char *out, size_t size, const char *text)
{
    size_t used = 0;
    while (*text) {
        char shown[HWT_PRINTABLE_SIZE];
        text += hwt_printable_character(shown, text);
        size_t needed = strlen(shown);
        if (used + needed >= size)
            break;
        memcpy(out + used, shown, needed);
        used += needed;
    }
    out[used] = '\0';
}

/* FNV-1a, with its high bits folded in at the end. */
uint64_t hwt_hash_text(uint64_t seed, const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325) ^ seed * UINT64_C(0x9e3779b97f4a7c15);
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash ^ hash >> 32;
}
