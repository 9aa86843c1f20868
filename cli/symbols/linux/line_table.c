/* Section 6.2 of the DWARF 5 standard describes the format, and versions 2 to 4 differ little. */
#include "symbols/linux/line_table.h"

#include "base/text.h"

#include <dwarf.h>
#include <string.h>

/* Reading past the end gives zeros, and leaves nothing to read. */
typedef struct cursor {
    const unsigned char *at, *end;
} cursor;

typedef struct path_entry {
    const char *name, *path; /* the path is made when it is first needed */
    uint64_t folder;
} path_entry;

typedef struct path_list {
    path_entry *items;
    size_t count;
} path_list;

struct line_table {
    hwt_arena *arena;
    const line_sections *sections;
    const char *unit_folder;
    path_list folders, files;
    size_t offset_size;
    unsigned instruction_size, line_range, opcode_base;
    int line_base;
    cursor operand_counts, program;
};

static size_t bytes_left(cursor c)
{
    return (size_t)(c.end - c.at);
}

static inline cursor take_bytes(cursor *c, uint64_t size)
{
    const unsigned char *start = c->at;
    c->at = size < bytes_left(*c) ? c->at + size : c->end;
    return (cursor){start, c->at};
}

static inline unsigned take_byte(cursor *c)
{
    return c->at < c->end ? *c->at++ : 0;
}

static uint64_t take_number(cursor *c, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size && i < sizeof number; i++)
        number |= (uint64_t)take_byte(c) << 8 * i;
    return number;
}

static uint64_t take_leb128(cursor *c, bool is_signed)
{
    uint64_t number = 0;
    unsigned byte, shift = 0;
    do {
        byte = take_byte(c);
        number |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        shift += shift < 64 ? 7 : 0;
    } while (byte & 0x80);
    return is_signed && (byte & 0x40) && shift < 64 ? number | UINT64_MAX << shift : number;
}

static const char *take_text(cursor *c)
{
    const unsigned char *start = c->at, *end = memchr(start, 0, bytes_left(*c));
    c->at = end ? end + 1 : c->end;
    return end ? (const char *)start : NULL;
}

static const char *text_at(byte_range section, uint64_t offset)
{
    if (offset >= section.size)
        return NULL;
    return take_text(&(cursor){section.data + offset, section.data + section.size});
}

/* Sets either the text or the number. False if the form is not one that is known here. */
static bool take_value(const line_table *t, cursor *c, uint64_t form, const char **text,
                       uint64_t *number)
{
    const line_sections *s = t->sections;
    if (form == DW_FORM_string)
        *text = take_text(c);
    else if (form == DW_FORM_line_strp || form == DW_FORM_strp)
        *text = text_at(form == DW_FORM_strp ? s->strings : s->line_strings,
                        take_number(c, t->offset_size));
    else if (form == DW_FORM_strp_sup || form == DW_FORM_GNU_strp_alt)
        *text = text_at(s->shared_strings, take_number(c, t->offset_size));
    else if (form == DW_FORM_udata)
        *number = take_leb128(c, false);
    else if (form == DW_FORM_data1 || form == DW_FORM_data2)
        *number = take_number(c, form == DW_FORM_data1 ? 1 : 2);
    else if (form == DW_FORM_data4 || form == DW_FORM_data8)
        *number = take_number(c, form == DW_FORM_data4 ? 4 : 8);
    else if (form == DW_FORM_data16 || form == DW_FORM_block)
        take_bytes(c, form == DW_FORM_data16 ? 16 : take_leb128(c, false));
    else
        return false;
    return true;
}

static bool add_path(const line_table *t, path_list *list, path_entry entry)
{
    list->items = hwt_arena_grow(t->arena, list->items, list->count, sizeof entry);
    if (list->items)
        list->items[list->count++] = entry;
    return list->items != NULL;
}

/* Version 5 first says what each entry holds, and in what form. */
static bool take_paths(const line_table *t, cursor *c, path_list *list)
{
    unsigned field_count = take_byte(c);
    const cursor fields = *c;
    for (unsigned i = 0; i < 2 * field_count; i++)
        take_leb128(c, false);
    uint64_t count = take_leb128(c, false);
    if (count > bytes_left(*c))
        return false;
    for (; count > 0; count--) {
        path_entry entry = {0};
        cursor field = fields;
        for (unsigned i = 0; i < field_count; i++) {
            uint64_t content = take_leb128(&field, false), number = 0;
            const char *text = NULL;
            if (!take_value(t, c, take_leb128(&field, false), &text, &number))
                return false;
            entry.name = content == DW_LNCT_path ? text : entry.name;
            entry.folder = content == DW_LNCT_directory_index ? number : entry.folder;
        }
        if (!add_path(t, list, entry))
            return false;
    }
    return true;
}

/* Before version 5, both lists count from 1, and folder 0 is the unit's. */
static bool take_old_paths(line_table *t, cursor *c)
{
    bool has_memory = add_path(t, &t->folders, (path_entry){.name = t->unit_folder}) &&
                      add_path(t, &t->files, (path_entry){0});
    for (const char *name; has_memory && (name = take_text(c)) && *name;)
        has_memory = add_path(t, &t->folders, (path_entry){.name = name});
    for (const char *name; has_memory && (name = take_text(c)) && *name;) {
        has_memory =
            add_path(t, &t->files, (path_entry){.name = name, .folder = take_leb128(c, false)});
        take_leb128(c, false); /* the time of change */
        take_leb128(c, false); /* the size */
    }
    return has_memory;
}

line_table *line_table_read(const line_sections *sections, uint64_t offset, const char *folder,
                            hwt_arena *arena)
{
    const byte_range *all = &sections->lines;
    line_table *t = offset < all->size ? hwt_arena_array(arena, 1, sizeof *t) : NULL;
    if (!t)
        return NULL;
    *t = (line_table){.arena = arena, .sections = sections, .unit_folder = folder};
    cursor rest = {all->data + offset, all->data + all->size};
    uint64_t size = take_number(&rest, 4);
    t->offset_size = size == UINT32_MAX ? 8 : 4;
    t->program = take_bytes(&rest, size == UINT32_MAX ? take_number(&rest, 8) : size);
    uint64_t version = take_number(&t->program, 2);
    take_bytes(&t->program, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */
    cursor head = take_bytes(&t->program, take_number(&t->program, t->offset_size));
    t->instruction_size = take_byte(&head);
    take_bytes(&head, version >= 4 ? 2 : 1); /* operations in an instruction, and is_stmt */
    t->line_base = (int)(take_byte(&head) ^ 0x80) - 0x80;
    t->line_range = take_byte(&head);
    t->opcode_base = take_byte(&head);
    if (version < 2 || version > 5 || !t->line_range || !t->opcode_base)
        return NULL;
    t->operand_counts = take_bytes(&head, t->opcode_base - 1);
    bool is_whole = version < 5
                        ? take_old_paths(t, &head)
                        : take_paths(t, &head, &t->folders) && take_paths(t, &head, &t->files);
    return is_whole ? t : NULL;
}

static const char *path_in(const char *folder, const char *name, hwt_arena *arena)
{
    if (!folder || !*folder || !name || *name == '/')
        return name;
    size_t size = strlen(folder) + strlen(name) + sizeof "/";
    char *path = hwt_arena_array(arena, size, 1);
    if (path)
        hwt_format(path, size, "%s/%s", folder, name);
    return path;
}

/* Folder 0 is the unit's own, and the others may be relative to it. */
const char *line_table_file(line_table *t, uint64_t number)
{
    path_entry *file = t && number < t->files.count ? &t->files.items[number] : NULL;
    if (!file || file->path || file->folder >= t->folders.count)
        return file ? file->path : NULL;
    const char *folder = t->folders.items[file->folder].name;
    if (!hwt_same_text(t->unit_folder, ".") && !hwt_same_text(t->unit_folder, folder))
        folder = path_in(t->unit_folder, folder, t->arena);
    return file->path = path_in(folder, file->name, t->arena);
}

typedef struct row {
    uint64_t address, file, line;
    bool ends_sequence;
} row;

/* Carries out one opcode, and returns whether that completes a row. */
static bool step(const line_table *t, cursor *c, row *r)
{
    unsigned opcode = take_byte(c);
    if (opcode >= t->opcode_base) {
        opcode -= t->opcode_base;
        r->address += (uint64_t)(opcode / t->line_range) * t->instruction_size;
        r->line += (uint64_t)(t->line_base + (int64_t)(opcode % t->line_range));
        return true;
    }
    cursor operands = t->operand_counts;
    switch (opcode) {
    case 0:
        operands = take_bytes(c, take_leb128(c, false));
        opcode = take_byte(&operands);
        if (opcode == DW_LNE_set_address)
            r->address = take_number(&operands, bytes_left(operands));
        return r->ends_sequence = opcode == DW_LNE_end_sequence;
    case DW_LNS_copy:
        return true;
    case DW_LNS_advance_pc:
        r->address += take_leb128(c, false) * t->instruction_size;
        return false;
    case DW_LNS_const_add_pc:
        r->address += (uint64_t)((255 - t->opcode_base) / t->line_range) * t->instruction_size;
        return false;
    case DW_LNS_fixed_advance_pc:
        r->address += take_number(c, 2);
        return false;
    case DW_LNS_advance_line:
        r->line += take_leb128(c, true);
        return false;
    case DW_LNS_set_file:
        r->file = take_leb128(c, false);
        return false;
    default:
        take_bytes(&operands, opcode - 1);
        for (unsigned count = take_byte(&operands); count > 0; count--)
            take_leb128(c, false);
        return false;
    }
}

/* A sequence's addresses rise, and each row holds until the next. */
static void find_in_sequence(line_table *t, cursor *c, address_list addresses, source_line *lines)
{
    row now = {.file = 1, .line = 1}, last = {0};
    size_t next = SIZE_MAX;
    while (c->at < c->end && !now.ends_sequence) {
        if (!step(t, c, &now))
            continue;
        if (next == SIZE_MAX)
            next = is_discarded(now.address) ? addresses.count
                                             : first_address_from(addresses, now.address);
        for (; next < addresses.count && addresses.items[next] < now.address; next++)
            if (!lines[next].number && last.line && last.line <= UINT32_MAX &&
                (lines[next].file = line_table_file(t, last.file)))
                lines[next].number = (uint32_t)last.line;
        last = now;
    }
}

void line_table_find(line_table *t, address_list addresses, source_line *lines)
{
    for (cursor c = t->program; c.at < c.end;)
        find_in_sequence(t, &c, addresses, lines);
}
