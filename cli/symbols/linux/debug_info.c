/* Each unit is read at most once, so that the time grows with the program and not its square. */
#include "symbols/linux/debug_info.h"

#include "base/map.h"
#include "base/text.h"
#include "profile/names.h"
#include "symbols/linux/debug_sections.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INLINED = 64, MOST_NESTING = 128 };

/* A function, or one copy of a function that was inlined, that holds some of the addresses. */
typedef struct scope {
    const struct scope *parent; /* NULL unless it was inlined */
    const char *function, *function_file;
    source_line call; /* in the parent */
    size_t depth;     /* 1 for a function */
} scope;

/* One unit, and the addresses that it covers. The arrays go with the addresses. */
typedef struct unit_reader {
    const libdw *dw;
    const line_sections *sections; /* the module's, and then those of dwz's common file */
    Dwarf_Die unit, whole;         /* they differ if the unit is a skeleton */
    address_list addresses;
    const void **scopes; /* the innermost that is known so far, or NULL */
    size_t without_function;
    scope *unused;
    hwt_arena arena;
    hwt_map table_by_unit;
    line_table **tables;
} unit_reader;

static const char *text_attribute(const libdw *dw, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dw->dwarf_formstring(dw->dwarf_attr_integrate(die, name, &attribute));
}

static bool number_attribute(const libdw *dw, Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;
    return dw->dwarf_formudata(dw->dwarf_attr_integrate(die, name, &attribute), number) == 0;
}

/* After link-time optimisation or dwz, an attribute may be another unit's. May give NULL. */
static line_table *table_of(unit_reader *u, Dwarf_CU *owner)
{
    const libdw *dw = u->dw;
    owner = owner == u->whole.cu ? u->unit.cu : owner;
    size_t index = hwt_map_get(&u->table_by_unit, (uintptr_t)owner);
    if (index != HWT_ABSENT)
        return u->arena.failed ? NULL : u->tables[index];
    Dwarf_Die unit;
    Dwarf_Word offset;
    Dwarf *file = dw->dwarf_cu_getdwarf(owner), *own_file = dw->dwarf_cu_getdwarf(u->unit.cu);
    if (u->arena.failed || (file != own_file && file != dw->dwarf_getalt(own_file)) ||
        !dw->dwarf_cu_die(owner, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        !number_attribute(dw, &unit, DW_AT_stmt_list, &offset))
        return NULL;
    /* dwz leaves the folder out of a unit that several share. */
    const char *folder = text_attribute(dw, &unit, DW_AT_comp_dir);
    folder = folder ? folder : text_attribute(dw, &u->unit, DW_AT_comp_dir);
    index = u->table_by_unit.count;
    u->tables = hwt_arena_grow(&u->arena, u->tables, index, sizeof(line_table *));
    if (!u->tables || !hwt_map_put(&u->table_by_unit, (uintptr_t)owner, index)) {
        u->arena.failed = true;
        return NULL;
    }
    return u->tables[index] =
               line_table_read(&u->sections[file != own_file], offset, folder, &u->arena);
}

static const char *file_attribute(unit_reader *u, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    if (u->dw->dwarf_formudata(u->dw->dwarf_attr_integrate(die, name, &attribute), &number) != 0)
        return NULL;
    return line_table_file(table_of(u, attribute.cu), number);
}

/* A C function's linkage name may be an internal alias, so only a mangled one is preferred. */
static const char *name_of(const libdw *dw, Dwarf_Die *die)
{
    const char *linkage = text_attribute(dw, die, DW_AT_linkage_name);
    linkage = linkage ? linkage : text_attribute(dw, die, DW_AT_MIPS_linkage_name);
    bool is_mangled = linkage && *linkage == '_' && (linkage[1] == 'Z' || linkage[1] == 'R');
    const char *plain = is_mangled ? NULL : text_attribute(dw, die, DW_AT_name);
    return plain ? plain : linkage;
}

/* Each address in the die's ranges whose owner is `from` passes to `to`. Returns how many do, and
 * lists them unless `passed` is NULL. */
static size_t claim_addresses(const libdw *dw, Dwarf_Die *die, address_list addresses,
                              const void **owners, const void *from, const void *to, size_t *passed)
{
    Dwarf_Addr base, start, end;
    size_t count = 0;
    for (ptrdiff_t at = 0; (at = dw->dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        for (size_t i = first_address_from(addresses, start);
             i < addresses.count && addresses.items[i] < end && !is_discarded(start); i++) {
            if (owners[i] != from)
                continue;
            owners[i] = to;
            if (passed)
                passed[count] = i;
            count++;
        }
    return count;
}

/* Gives the die those of its parent's addresses that it holds. NULL if it holds none. */
static const scope *add_scope(unit_reader *u, Dwarf_Die *die, const scope *parent)
{
    scope *s = u->unused = u->unused ? u->unused : hwt_arena_array(&u->arena, 1, sizeof *s);
    size_t count = s ? claim_addresses(u->dw, die, u->addresses, u->scopes, parent, s, NULL) : 0;
    if (count == 0)
        return NULL;
    u->unused = NULL;
    u->without_function -= parent ? 0 : count;
    /* The file is spelt alike however each unit included it. */
    char *file = hwt_arena_copy(&u->arena, file_attribute(u, die, DW_AT_decl_file));
    if (file)
        simplify_path(file);
    Dwarf_Word line = 0;
    const char *caller = parent && number_attribute(u->dw, die, DW_AT_call_line, &line) && line
                             ? file_attribute(u, die, DW_AT_call_file)
                             : NULL;
    *s = (scope){parent,
                 name_of(u->dw, die),
                 file,
                 {caller, caller ? (uint32_t)line : 0},
                 parent ? parent->depth + 1 : 1};
    return s;
}

/* `around` is the scope that the outer die is, or is a block of. */
static void find_inlined(unit_reader *u, Dwarf_Die *outer, const scope *around, unsigned nesting)
{
    const libdw *dw = u->dw;
    Dwarf_Die die;
    if (around->depth == MOST_INLINED || nesting == MOST_NESTING)
        return;
    for (int status = dw->dwarf_child(outer, &die); status == 0;
         status = dw->dwarf_siblingof(&die, &die)) {
        int tag = dw->dwarf_tag(&die);
        bool is_block =
            tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
        const scope *inner = tag == DW_TAG_inlined_subroutine ? add_scope(u, &die, around) : NULL;
        if (inner || is_block)
            find_inlined(u, &die, inner ? inner : around, nesting + 1);
    }
}

/* Few functions are inside others, as gcc's lambdas are, and to look there takes much longer. */
static void find_functions(unit_reader *u, Dwarf_Die *outer, bool is_deep, unsigned nesting)
{
    const libdw *dw = u->dw;
    Dwarf_Die die;
    for (int status = dw->dwarf_child(outer, &die);
         status == 0 && u->without_function && nesting < MOST_NESTING;
         status = dw->dwarf_siblingof(&die, &die)) {
        int tag = dw->dwarf_tag(&die);
        const scope *function = tag == DW_TAG_subprogram ? add_scope(u, &die, NULL) : NULL;
        if (function)
            find_inlined(u, &die, function, 0);
        if (is_deep || tag == DW_TAG_namespace || tag == DW_TAG_module)
            find_functions(u, &die, is_deep, nesting + 1);
    }
}

/* With -gsplit-dwarf the module has only a skeleton, and the functions are in a .dwo file. */
static Dwarf_Die whole_unit(debug_reader *reader, const Dwarf_Die *unit)
{
    uint8_t type = 0;
    Dwarf_Die split = {0};
    reader->dw->dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    reader->lacks_split_unit |= type == DW_UT_skeleton && !split.addr;
    return type == DW_UT_skeleton && split.addr ? split : *unit;
}

/* `indexes` are those that the handler knows the unit's addresses by. False to stop. */
static bool read_unit(debug_reader *reader, unit_reader *u, const size_t *indexes)
{
    size_t count = u->without_function = u->addresses.count;
    source_line *lines = hwt_arena_array(&u->arena, count, sizeof *lines);
    u->scopes = hwt_arena_array(&u->arena, count, sizeof *u->scopes);
    u->whole = whole_unit(reader, &u->unit);
    line_table *table = table_of(u, u->unit.cu);
    if (!lines || !u->scopes)
        return false;
    if (table)
        line_table_find(table, u->addresses, lines);
    find_functions(u, &u->whole, false, 0);
    find_functions(u, &u->whole, true, 0);
    for (size_t i = 0; i < count; i++) {
        const scope *s = u->scopes[i];
        source_frame frames[MOST_INLINED];
        size_t depth = s ? s->depth : 1;
        source_line line = lines[i];
        for (frames[0] = (source_frame){.line = line}; s; line = s->call, s = s->parent)
            frames[s->depth - 1] = (source_frame){s->function, s->function_file, line};
        if (!reader->handle(reader->context, indexes[i], frames, depth))
            return false;
    }
    return true;
}

static int in_order(const void *left, const void *right)
{
    const size_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static line_sections sections_of(const libdw *dw, Dwarf *dwarf)
{
    Elf *elf = dw->dwarf_getelf(dwarf);
    return (line_sections){.lines = debug_section(dw, elf, "line"),
                           .line_strings = debug_section(dw, elf, "line_str"),
                           .strings = debug_section(dw, elf, "str")};
}

/* clang writes no index of addresses, so each unit is asked for its own. */
bool debug_info_read(debug_reader *reader, address_list addresses)
{
    const libdw *dw = reader->dw;
    line_sections sections[] = {sections_of(dw, reader->dwarf),
                                sections_of(dw, dw->dwarf_getalt(reader->dwarf))};
    sections[0].shared_strings = sections[1].strings;
    hwt_arena arena = {0};
    size_t left = addresses.count, *indexes = hwt_arena_array(&arena, left, sizeof *indexes);
    uint64_t *all = hwt_arena_array(&arena, left, sizeof *all);
    uint64_t *own = hwt_arena_array(&arena, left, sizeof *own);
    const void **units = hwt_arena_array(&arena, left, sizeof *units);
    Dwarf_Die unit;
    bool goes_on = indexes && all && own && units;
    for (size_t i = 0; goes_on && i < left; i++)
        all[i] = addresses.items[i] - reader->bias;
    addresses.items = all;
    for (Dwarf_CU *at = NULL;
         goes_on && left > 0 &&
         !dw->dwarf_get_units(reader->dwarf, at, &at, NULL, NULL, &unit, NULL);) {
        size_t count =
            unit.addr ? claim_addresses(dw, &unit, addresses, units, NULL, at, indexes) : 0;
        if (count == 0)
            continue;
        qsort(indexes, count, sizeof *indexes, in_order);
        for (size_t i = 0; i < count; i++)
            own[i] = all[indexes[i]];
        unit_reader u = {.dw = dw, .sections = sections, .unit = unit, .addresses = {own, count}};
        goes_on = read_unit(reader, &u, indexes);
        left -= count;
        arena.failed |= u.arena.failed;
        hwt_map_free(&u.table_by_unit);
        hwt_arena_free(&u.arena);
    }
    bool has_memory = !arena.failed;
    hwt_arena_free(&arena);
    return has_memory;
}
