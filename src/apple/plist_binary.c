/*
 * "bplist00": objects, then a table of their offsets, then a 32-byte trailer. An object starts with
 * its type in the high half of a byte and its length in the low half. Numbers are big-endian.
 */
#include "apple/plist.h"
#include "base/text.h"

#include <string.h>

enum { HEADER_SIZE = 8, TRAILER_SIZE = 32, LENGTH_FOLLOWS = 0xf };
enum { INTEGER = 0x1, ASCII = 0x5, UTF16 = 0x6, ARRAY = 0xa, DICTIONARY = 0xd };

typedef struct binary_parser {
    hwt_plist_reader *reader;
    const unsigned char *bytes;
    uint64_t table, object_count; /* objects end where the table starts */
    unsigned offset_size, reference_size;
    const char **strings; /* by object, so that a shared string is copied once */
    uint64_t string_bytes;
} binary_parser;

typedef struct object {
    unsigned type;
    uint64_t length, body; /* body is an offset */
} object;

static void *fail_binary(const binary_parser *p, const char *problem)
{
    hwt_copy(p->reader->problem, sizeof p->reader->problem, problem);
    return NULL;
}

static uint64_t number_at(const binary_parser *p, uint64_t offset, unsigned size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | p->bytes[offset++];
    return value;
}

static bool is_within_file(const binary_parser *p, uint64_t offset, uint64_t count, uint64_t size)
{
    return offset <= p->table && count <= (p->table - offset) / size;
}

static bool locate(const binary_parser *p, uint64_t index, object *found)
{
    if (index >= p->object_count)
        return fail_binary(p, "it refers to an object that does not exist");
    uint64_t offset = number_at(p, p->table + index * p->offset_size, p->offset_size);
    if (offset < HEADER_SIZE || offset >= p->table)
        return fail_binary(p, "an object lies outside the file");
    *found = (object){p->bytes[offset] >> 4, p->bytes[offset] & 0xfU, offset + 1};
    if (found->type < ASCII || found->length != LENGTH_FOLLOWS)
        return true;
    unsigned marker = is_within_file(p, found->body, 1, 1) ? p->bytes[found->body] : 0;
    unsigned size = 1U << (marker & 0xf);
    if (marker >> 4 != INTEGER || size > 8 || !is_within_file(p, found->body + 1, size, 1))
        return fail_binary(p, "an object's length is malformed");
    found->length = number_at(p, found->body + 1, size);
    found->body += 1 + size;
    return true;
}

static const char *read_string(binary_parser *p, uint64_t index, const object *string)
{
    if (p->strings[index])
        return p->strings[index];
    unsigned unit = string->type == UTF16 ? 2 : 1;
    if (!is_within_file(p, string->body, string->length, unit))
        return fail_binary(p, "a string runs past the end of the file");
    p->string_bytes += string->length * unit;
    if (p->string_bytes > p->table)
        return fail_binary(p, "its strings overlap");
    char *text = hwt_arena_array(p->reader->arena, string->length * (2 * unit - 1) + 1, 1);
    if (text && string->type == UTF16)
        hwt_utf16_to_utf8(text, p->bytes + string->body, string->length, true);
    else if (text)
        memcpy(text, p->bytes + string->body, string->length);
    p->strings[index] = text;
    return text;
}

static const char *read_key(binary_parser *p, uint64_t index)
{
    object key;
    if (!locate(p, index, &key))
        return NULL;
    if (key.type != ASCII && key.type != UTF16)
        return fail_binary(p, "a dictionary's key is not a string");
    return read_string(p, index, &key);
}

static hwt_plist *read_binary_value(binary_parser *p, uint64_t index, unsigned depth);

static hwt_plist *read_binary_container(binary_parser *p, const object *container, hwt_plist *value,
                                        unsigned depth)
{
    bool has_keys = container->type == DICTIONARY;
    uint64_t size = p->reference_size;
    if (!is_within_file(p, container->body, container->length, has_keys ? 2 * size : size))
        return fail_binary(p, "a container runs past the end of the file");
    value->type = has_keys ? HWT_PLIST_DICTIONARY : HWT_PLIST_ARRAY;
    uint64_t values = container->body + (has_keys ? container->length * size : 0);
    hwt_plist **link = &value->first;
    for (uint64_t i = 0; i < container->length; i++) {
        hwt_plist *item =
            read_binary_value(p, number_at(p, values + i * size, p->reference_size), depth);
        if (item && has_keys)
            item->key = read_key(p, number_at(p, container->body + i * size, p->reference_size));
        if (!item || (has_keys && !item->key))
            return NULL;
        *link = item;
        link = &item->next;
    }
    return value;
}

/* An 8-byte integer is signed; unsigned values above INT64_MAX take 16 bytes. */
static hwt_plist *read_binary_integer(const binary_parser *p, const object *integer,
                                      hwt_plist *value)
{
    unsigned size = 1U << integer->length;
    if (size > 16 || !is_within_file(p, integer->body, size, 1))
        return fail_binary(p, "an integer is malformed");
    unsigned high_size = size > 8 ? 8 : 0;
    value->integer = number_at(p, integer->body + high_size, size - high_size);
    bool is_negative = size == 8 ? value->integer >> 63 : number_at(p, integer->body, high_size);
    value->type = is_negative ? HWT_PLIST_OTHER : HWT_PLIST_INTEGER;
    return value;
}

/* depth is the number of containers around the value. */
static hwt_plist *read_binary_value(binary_parser *p, uint64_t index, unsigned depth)
{
    object found;
    if (!locate(p, index, &found))
        return NULL;
    bool is_container = found.type == ARRAY || found.type == DICTIONARY;
    hwt_plist *value = hwt_plist_new(p->reader, depth + is_container);
    if (!value)
        return NULL;
    if (is_container)
        return read_binary_container(p, &found, value, depth + 1);
    if (found.type == INTEGER)
        return read_binary_integer(p, &found, value);
    if (found.type != ASCII && found.type != UTF16)
        return value;
    value->type = HWT_PLIST_STRING;
    value->string = read_string(p, index, &found);
    return value->string ? value : NULL;
}

hwt_plist *hwt_plist_parse_binary(hwt_plist_reader *reader, const hwt_bytes *bytes)
{
    binary_parser p = {.reader = reader, .bytes = (const unsigned char *)bytes->data};
    if (bytes->size < HEADER_SIZE + TRAILER_SIZE)
        return fail_binary(&p, "it is cut short");
    if (memcmp(bytes->data, "bplist00", HEADER_SIZE) != 0)
        return fail_binary(&p, "it is a binary property list of an unknown version");
    uint64_t trailer = bytes->size - TRAILER_SIZE;
    p.offset_size = p.bytes[trailer + 6];
    p.reference_size = p.bytes[trailer + 7];
    p.object_count = number_at(&p, trailer + 8, 8);
    p.table = number_at(&p, trailer + 24, 8);
    if (p.offset_size < 1 || p.offset_size > 8 || p.reference_size < 1 || p.reference_size > 8 ||
        p.table < HEADER_SIZE || p.table > trailer ||
        p.object_count > (trailer - p.table) / p.offset_size)
        return fail_binary(&p, "it is cut short, or its trailer is damaged");
    if (p.object_count > 2 * (uint64_t)HWT_PLIST_MAX_VALUES)
        return fail_binary(&p, "it holds too many values");
    p.strings = hwt_arena_array(reader->arena, p.object_count, sizeof *p.strings);
    return p.strings ? read_binary_value(&p, number_at(&p, trailer + 16, 8), 0) : NULL;
}
