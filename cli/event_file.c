#include "event_file.h"

#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_SIZE = 4 << 20 };

/* Turns the file into a list, a line at a time. A group in braces may span lines. */
typedef struct scanner {
    const char *at;
    char *list;
    size_t length, line, open_braces;
    bool in_terms, wants_comma;
} scanner;

/* What word processors and spreadsheets put around a name. Returns its length in bytes, or 0. */
static size_t decoration_at(const char *text)
{
    static const char *const decorations[] = {
        "\"",           "'",   "\xc2\xa0", "\xe2\x80\x9c", "\xe2\x80\x9d", "\xe2\x80\x8b",
        "\xef\xbb\xbf", "\x1a"};
    for (size_t i = 0; i < HWT_LENGTH(decorations); i++)
        if (strncmp(text, decorations[i], strlen(decorations[i])) == 0)
            return strlen(decorations[i]);
    return 0;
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

static void scan_line(scanner *s)
{
    s->in_terms = false;
    while (*s->at && !strchr("\r\n#", *s->at)) {
        size_t skipped = decoration_at(s->at);
        if (!s->in_terms && strchr(",;\t", *s->at))
            s->wants_comma = true;
        else if (!skipped)
            put(s, *s->at);
        s->at += skipped ? skipped : 1;
    }
    s->at += strcspn(s->at, "\r\n");
    s->at += strncmp(s->at, "\r\n", 2) == 0 ? 2 : *s->at != '\0';
    s->wants_comma = true;
    s->line++;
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
        scan_line(&s);
        if ((s.open_braces && *s.at) || s.length == 0)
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
    int error = hwt_read_file(path, MAX_FILE_SIZE, &text);
    if (!error)
        error = hwt_decode_text(&text);
    if (!error && strncmp(text.data, "{\\rtf", 5) == 0)
        error = EILSEQ;
    int code;
    if (error == EFBIG)
        code = hwt_fail(err, HWTALLY_ERR_LIMIT, "check that it is the right file",
                        "the event list %.400s is larger than 4 MiB", path);
    else if (error == EILSEQ)
        code = hwt_fail(err, HWTALLY_ERR_SYNTAX, "save it as plain text, in UTF-8 or UTF-16",
                        "the event list %.400s is not plain text", path);
    else if (error)
        code = hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, "check the path after the @",
                              "cannot read the event list '%.400s'", path);
    else
        code = parse_text(events, path, &text, limit, err);
    free(text.data);
    return code;
}
