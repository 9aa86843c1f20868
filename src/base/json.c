#include "base/json.h"

#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>

void hwt_json_quote(FILE *out, const char *text)
{
    putc('"', out);
    while (*text) {
        size_t plain = 0;
        while (text[plain] >= ' ' && text[plain] <= '~' && text[plain] != '"' &&
               text[plain] != '\\')
            plain++;
        fwrite(text, 1, plain, out);
        if (!*(text += plain))
            break;
        uint32_t c;
        size_t length = hwt_utf8_decode(text, &c);
        if (length == 0)
            fputs("\\ufffd", out);
        else if (c == '"' || c == '\\')
            fprintf(out, "\\%c", (char)c);
        else if (c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x2028 || c == 0x2029)
            fprintf(out, "\\u%04" PRIx32, c);
        else
            fwrite(text, 1, length, out);
        text += length ? length : 1;
    }
    putc('"', out);
}

static void begin_value(hwt_json *json, const char *key)
{
    if (json->needs_comma)
        fputs(json->one_line_from ? ", " : ",", json->out);
    if (json->depth > 0 && !json->one_line_from)
        fprintf(json->out, "\n%*s", (int)(2 * json->depth), "");
    if (key) {
        hwt_json_quote(json->out, key);
        fputs(": ", json->out);
    }
    json->needs_comma = true;
}

void hwt_json_open(hwt_json *json, const char *key, char bracket)
{
    begin_value(json, key);
    putc(bracket, json->out);
    json->depth++;
    json->needs_comma = false;
}

void hwt_json_open_one_line(hwt_json *json, const char *key, char bracket)
{
    hwt_json_open(json, key, bracket);
    if (!json->one_line_from)
        json->one_line_from = json->depth;
}

void hwt_json_close(hwt_json *json, char bracket)
{
    if (json->needs_comma && !json->one_line_from)
        fprintf(json->out, "\n%*s", (int)(2 * (json->depth - 1)), "");
    if (json->one_line_from == json->depth)
        json->one_line_from = 0;
    putc(bracket, json->out);
    json->needs_comma = --json->depth > 0;
    if (json->depth == 0)
        putc('\n', json->out);
}

void hwt_json_literal(hwt_json *json, const char *key, const char *literal)
{
    begin_value(json, key);
    fputs(literal, json->out);
}

void hwt_json_string(hwt_json *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        hwt_json_quote(json->out, text);
    else
        fputs("null", json->out);
}

void hwt_json_optional(hwt_json *json, const char *key, const char *text)
{
    if (text)
        hwt_json_string(json, key, text);
}

void hwt_json_double(hwt_json *json, const char *key, double value)
{
    char text[HWT_NUMBER_SIZE] = "null";
    if (isfinite(value))
        hwt_format_double(text, value);
    hwt_json_literal(json, key, text);
}

void hwt_json_u64(hwt_json *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    fprintf(json->out, "%" PRIu64, value);
}

void hwt_json_bool(hwt_json *json, const char *key, bool value)
{
    hwt_json_literal(json, key, value ? "true" : "false");
}

void hwt_json_bits(hwt_json *json, const char *key, uint32_t bits)
{
    hwt_json_open_one_line(json, key, '[');
    for (; bits; bits &= bits - 1)
        hwt_json_u64(json, NULL, (uint64_t)__builtin_ctz(bits));
    hwt_json_close(json, ']');
}
