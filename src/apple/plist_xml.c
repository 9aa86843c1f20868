/* XML property lists. Text is decoded in place, which works because decoding never lengthens it. */
#include "apple/plist.h"
#include "base/number.h"
#include "base/text.h"

#include <string.h>

typedef struct xml_parser {
    hwt_plist_reader *reader;
    char *at;
    const char *counted; /* how far lines have been counted, which must precede decoding in place */
    size_t line;
} xml_parser;

typedef struct tag {
    char name[12];
    bool is_end, is_empty;
} tag;

static void count_lines(xml_parser *p)
{
    for (; p->counted < p->at; p->counted++)
        p->line += *p->counted == '\n' || (*p->counted == '\r' && p->counted[1] != '\n');
}

static void *fail_xml(xml_parser *p, const char *problem)
{
    count_lines(p);
    hwt_format(p->reader->problem, sizeof p->reader->problem, "%s at line %zu",
               *p->at ? problem : "it is cut short", p->line);
    return NULL;
}

static bool take_text(xml_parser *p, const char *text)
{
    size_t length = strlen(text);
    if (*p->at != *text || strncmp(p->at, text, length) != 0)
        return false;
    p->at += length;
    return true;
}

static bool skip_past(xml_parser *p, const char *end)
{
    char *found = strstr(p->at, end);
    p->at = found ? found + strlen(end) : p->at + strlen(p->at);
    return found != NULL;
}

/* Reads the next tag, past any white space, comments and declarations. */
static bool read_tag(xml_parser *p, tag *found)
{
    for (;;) {
        while (hwt_is_space(*p->at))
            p->at++;
        if (*p->at != '<')
            return fail_xml(p, "there is text outside a value");
        if (p->at[1] != '!' && p->at[1] != '?')
            break;
        skip_past(p, take_text(p, "<!--") ? "-->" : ">");
    }
    p->at++;
    found->is_end = take_text(p, "/");
    size_t length = 0;
    while (hwt_is_letter(*p->at) && length < sizeof found->name - 1)
        found->name[length++] = *p->at++;
    found->name[length] = '\0';
    while (*p->at && *p->at != '>')
        p->at++;
    if (!*p->at)
        return fail_xml(p, "");
    found->is_empty = p->at[-1] == '/';
    p->at++;
    return true;
}

static bool is_named(const tag *found, const char *name)
{
    return found->name[0] == name[0] && strcmp(found->name, name) == 0;
}

static bool decode_entity(xml_parser *p, char **out)
{
    static const char *const entities[] = {"&&amp;", "<&lt;", ">&gt;", "\"&quot;", "'&apos;"};
    for (size_t i = 0; i < HWT_LENGTH(entities); i++) {
        if (take_text(p, entities[i] + 1)) {
            count_lines(p);
            *(*out)++ = entities[i][0];
            return true;
        }
    }
    unsigned base = take_text(p, "&#x") ? 16 : take_text(p, "&#") ? 10 : 0;
    uint64_t code_point = 0;
    const char *end = base ? hwt_parse_u64(p->at, base, &code_point) : NULL;
    if (!end || *end != ';' || code_point == 0 || code_point > 0x10ffff ||
        (code_point >= 0xd800 && code_point <= 0xdfff))
        return fail_xml(p, strchr(p->at, '<') ? "there is an unknown entity" : "it is cut short");
    p->at += end + 1 - p->at;
    count_lines(p);
    *out += hwt_utf8_encode(*out, (uint32_t)code_point);
    return true;
}

static void copy_bytes(xml_parser *p, char **out, const char *from, size_t length)
{
    if (*out != from) {
        count_lines(p);
        memmove(*out, from, length);
    }
    *out += length;
}

/* Reads an element's text, and its end tag. */
static const char *read_text(xml_parser *p, const tag *opening)
{
    if (opening->is_empty)
        return "";
    char *text = p->at, *out = text;
    for (;;) {
        size_t plain = strcspn(p->at, "<&\r");
        p->at += plain;
        copy_bytes(p, &out, p->at - plain, plain);
        if (*p->at == '&') {
            if (!decode_entity(p, &out))
                return NULL;
        } else if (take_text(p, "\r")) {
            count_lines(p);
            if (*p->at != '\n')
                *out++ = '\n';
        } else if (take_text(p, "<![CDATA[")) {
            const char *data = p->at;
            if (skip_past(p, "]]>"))
                copy_bytes(p, &out, data, (size_t)(p->at - data) - 3);
        } else if (take_text(p, "<!--")) {
            skip_past(p, "-->");
        } else {
            break;
        }
    }
    tag closing;
    if (!read_tag(p, &closing))
        return NULL;
    if (!closing.is_end || !is_named(&closing, opening->name))
        return fail_xml(p, "an element is not closed");
    if (*out != '<')
        count_lines(p);
    *out = '\0';
    return text;
}

static hwt_plist *read_xml_value(xml_parser *p, const tag *opening, unsigned depth);

static hwt_plist *read_xml_container(xml_parser *p, const tag *opening, hwt_plist *value,
                                     unsigned depth)
{
    hwt_plist **link = &value->first;
    while (!opening->is_empty) {
        tag next;
        if (!read_tag(p, &next))
            return NULL;
        if (next.is_end)
            return is_named(&next, opening->name) ? value : fail_xml(p, "an element is not closed");
        const char *key = NULL;
        if (value->type == HWT_PLIST_DICTIONARY) {
            if (!is_named(&next, "key"))
                return fail_xml(p, "a dictionary's value has no key");
            key = read_text(p, &next);
            if (!key || !read_tag(p, &next))
                return NULL;
        }
        hwt_plist *item = read_xml_value(p, &next, depth);
        if (!item)
            return NULL;
        item->key = key;
        *link = item;
        link = &item->next;
    }
    return value;
}

static hwt_plist *read_xml_integer(xml_parser *p, const char *text, hwt_plist *value)
{
    text += strspn(text, " \t\n");
    bool is_negative = *text == '-';
    const char *end = hwt_parse_u64(text + (is_negative || *text == '+'), 0, &value->integer);
    if (!end || end[strspn(end, " \t\n")])
        return fail_xml(p, "an integer is malformed");
    value->type = is_negative ? HWT_PLIST_OTHER : HWT_PLIST_INTEGER;
    return value;
}

/* depth is the number of containers around the value. */
static hwt_plist *read_xml_value(xml_parser *p, const tag *opening, unsigned depth)
{
    if (opening->is_end)
        return fail_xml(p, "a value is missing");
    bool is_dictionary = is_named(opening, "dict"), is_array = is_named(opening, "array");
    hwt_plist *value = hwt_plist_new(p->reader, depth + (is_dictionary || is_array));
    if (!value)
        return NULL;
    if (is_dictionary || is_array) {
        value->type = is_dictionary ? HWT_PLIST_DICTIONARY : HWT_PLIST_ARRAY;
        return read_xml_container(p, opening, value, depth + 1);
    }
    bool is_string = is_named(opening, "string"), is_integer = is_named(opening, "integer");
    if (!is_string && !is_integer && !is_named(opening, "true") && !is_named(opening, "false") &&
        !is_named(opening, "real") && !is_named(opening, "date") && !is_named(opening, "data"))
        return fail_xml(p, "there is an element that property lists do not have");
    const char *text = read_text(p, opening);
    if (!text)
        return NULL;
    if (is_integer)
        return read_xml_integer(p, text, value);
    value->type = is_string ? HWT_PLIST_STRING : HWT_PLIST_OTHER;
    value->string = text;
    return value;
}

/* Names in another encoding could not be typed, so they are refused. */
static bool check_utf8(xml_parser *p)
{
    for (char *at = p->at; *at;) {
        uint32_t code_point;
        size_t length = (unsigned char)*at < 0x80 ? 1 : hwt_utf8_decode(at, &code_point);
        if (length == 0) {
            p->at = at;
            return fail_xml(p, "there is text that is neither UTF-8 nor UTF-16");
        }
        at += length;
    }
    return true;
}

hwt_plist *hwt_plist_parse_xml(hwt_plist_reader *reader, hwt_bytes *bytes)
{
    xml_parser p = {.reader = reader, .at = bytes->data, .counted = bytes->data, .line = 1};
    tag next;
    if (!check_utf8(&p) || !read_tag(&p, &next))
        return NULL;
    if (!is_named(&next, "plist") || next.is_end)
        return fail_xml(&p, "it is XML, but no <plist> starts");
    hwt_plist *root = read_tag(&p, &next) ? read_xml_value(&p, &next, 0) : NULL;
    if (!root || !read_tag(&p, &next))
        return NULL;
    return next.is_end && is_named(&next, "plist") ? root : fail_xml(&p, "</plist> is missing");
}
