#include "apple/plist.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>

hwt_plist *hwt_plist_new(hwt_plist_reader *reader, unsigned depth)
{
    if (depth > HWT_PLIST_MAX_DEPTH) {
        hwt_format(reader->problem, sizeof reader->problem, "it is nested more than %d levels deep",
                   HWT_PLIST_MAX_DEPTH);
        return NULL;
    }
    /* A small binary file can refer to one container many times over. */
    if (++reader->value_count > HWT_PLIST_MAX_VALUES) {
        hwt_format(reader->problem, sizeof reader->problem, "it holds more than %d values",
                   HWT_PLIST_MAX_VALUES);
        return NULL;
    }
    return hwt_arena_array(reader->arena, 1, sizeof(hwt_plist));
}

const hwt_plist *hwt_plist_parse(hwt_plist_reader *reader, hwt_bytes *bytes)
{
    if (bytes->size >= 6 && memcmp(bytes->data, "bplist", 6) == 0)
        return hwt_plist_parse_binary(reader, bytes);
    int error = hwt_decode_text(bytes);
    reader->arena->failed |= error == ENOMEM;
    if (!error && bytes->data[strspn(bytes->data, " \t\r\n")] == '<')
        return hwt_plist_parse_xml(reader, bytes);
    hwt_copy(reader->problem, sizeof reader->problem,
             bytes->size ? "it is neither a binary nor an XML property list" : "it is empty");
    return NULL;
}

const hwt_plist *hwt_plist_get(const hwt_plist *dictionary, const char *key)
{
    if (!dictionary || dictionary->type != HWT_PLIST_DICTIONARY)
        return NULL;
    const hwt_plist *value = dictionary->first;
    while (value && strcmp(value->key, key) != 0)
        value = value->next;
    return value;
}
