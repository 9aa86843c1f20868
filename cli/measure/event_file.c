#include "measure/event_file.h"

#include "support/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_SIZE = 4 << 20 };

#define SAVE_AS_TEXT "save it as plain text, in UTF-8 or UTF-16"

/* Turns the file into a list, a line at a time. A group in braces may span lines. */
typedef struct scanner {
    const char *at;
    char *list;
    size_t length, line, open_braces;
    bool in_terms, wants_comma;
} scanner;

/* The ASCII for a word processor's space, hyphen or line break; 0 for a character to skip. */
static uint32_t to_plain_character(uint32_t c)
{
    bool is_quote = c == '"' || c == '\'' || c == 0xab || c == 0xbb || (c >= 0x2018 && c <= 0x201f);
    bool is_invisible = c == 0x1a || c == 0xad || (c >= 0x200b && c <= 0x200f) || c == 0xfeff;
    if (is_quote || is_invisible)
        return 0;
    if (c == 0xa0 || (c >= 0x2000 && c <= 0x200a) || c == 0x202f || c == 0x3000)
        return ' ';
    if ((c >= 0x2010 && c <= 0x2014) || c == 0x2212)
        return '-';
    return c == '\v' || c == '\f' || c == 0x2028 || c == 0x2029 ? ',' : c;
}

static void put(scanner *s, char c)
{
    while (s->wants_comma && s->length > 0 && s->list[s->length - 1] == ' ')
        s->length--;
    if (c == ' ' && (s->wants_comma || s->length == 0))
        return;
    if (s->wants_comma && s->length > 0 && s->list[s->length - 1] != '{' && c != '}')
        s->list[s->length++] = ',';
    s->wants_comma = false;
    s->list[s->length++] = c;
    s->in_terms ^= c == '/';
    s->open_braces += c == '{';
    s->open_braces -= c == '}' && s->open_braces > 0;
}

static void scan_character(scanner *s, uint32_t c)
{
    char bytes[4];
    if (!s->in_terms && (c == ',' || c == ';' || c == '\t'))
        s->wants_comma = true;
    else if (c)
        for (size_t i = 0, length = hwt_utf8_encode(bytes, c); i < length; i++)
            put(s, bytes[i]);
}

/* A first line such as "sep=;", which tells Excel the separator. */
static bool is_separator_hint(const char *line)
{
    const char *rest = hwt_skip_prefix_fold(line + (*line == '"'), "sep=");
    return rest && strspn(rest, ",;\t\"") == strcspn(rest, "\r\n");
}

static int scan_line(scanner *s, hwtally_error *err)
{
    bool is_hint = ++s->line == 1 && is_separator_hint(s->at);
    s->in_terms = false;
    while (!is_hint && *s->at && !strchr("\r\n#", *s->at)) {
        uint32_t c;
        size_t length = hwt_utf8_decode(s->at, &c);
        if (length == 0)
            return hwt_fail(err, HWTALLY_ERR_SYNTAX, SAVE_AS_TEXT, "the byte 0x%02x is not UTF-8",
                            (unsigned char)*s->at);
        scan_character(s, to_plain_character(c));
        s->at += length;
    }
    s->at += strcspn(s->at, "\r\n");
    s->at += strncmp(s->at, "\r\n", 2) == 0 ? 2 : *s->at != '\0';
    s->wants_comma = true;
    return HWTALLY_OK;
}

static int parse_text(hwt_event_list *events, const char *path, const hwt_bytes *text, size_t limit,
                      hwtally_error *err)
{
    scanner s = {.at = text->data, .list = malloc(text->size + 2)};
    if (!s.list)
        return hwt_fail_no_memory(err);
    size_t old_count = events->count;
    int code = HWTALLY_OK;
    while (*s.at && !code) {
        code = scan_line(&s, err);
        if (code || (s.open_braces && *s.at) || s.length == 0)
            continue;
        s.list[s.length] = '\0';
        s.length = 0;
        code = hwt_event_list_parse(events, s.list, limit, err);
    }
    free(s.list);
    if (code) {
        char place[256];
        hwt_format(place, sizeof place, "%.220s, line %zu", path, s.line);
        hwt_prefix_cause(err, place);
    } else if (events->count == old_count) {
        code = hwt_fail(err, HWTALLY_ERR_SYNTAX, "put one event on each line",
                        "%.400s names no event", path);
    }
    return code;
}

int event_file_read(hwt_event_list *events, const char *path, size_t limit, hwtally_error *err)
{
    hwt_bytes text;
    int error = file_read_text(path, MAX_FILE_SIZE, &text);
    if (!error && strncmp(text.data, "{\\rtf", 5) == 0)
        error = EILSEQ;
    int code;
    if (error == EFBIG)
        code = hwt_fail(err, HWTALLY_ERR_LIMIT, "check that it is the right file",
                        "the event list %.400s is larger than 4 MiB", path);
    else if (error == EILSEQ)
        code = hwt_fail(err, HWTALLY_ERR_SYNTAX, SAVE_AS_TEXT,
                        "the event list %.400s is not plain text", path);
    else if (error)
        code = hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, "check the path after the @",
                              "cannot read the event list '%.400s'", path);
    else
        code = parse_text(events, path, &text, limit, err);
    free(text.data);
    return code;
}
