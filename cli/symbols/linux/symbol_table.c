#include "symbols/linux/symbol_table.h"

#include "base/text.h"
#include "profile/intern.h"
#include "profile/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct table_reader {
    const libdw *dw;
    Dwfl_Module *elf;
    symbol_table found;
    hwt_arena *arena;
    interner names, names_in_files;
    hwt_map label_sizes;     /* by the index of the symbol */
    size_t *first_with_name; /* by name: one more than an index into found, or 0 */
    size_t *uses;            /* by name and file */
} table_reader;

static const char *numbered_file(table_reader *r, size_t name, const char *file)
{
    size_t key = intern_names(&r->names_in_files, r->arena, NULL, NULL, file, name);
    if (key == HWT_ABSENT || ++r->uses[key] == 1)
        return file;
    char numbered[300];
    hwt_format(numbered, sizeof numbered, "%.255s#%zu", file, r->uses[key]);
    return hwt_arena_copy(r->arena, numbered);
}

static void add_function(table_reader *r, function_symbol symbol)
{
    size_t name = intern_find(&r->names, symbol.name, length_without_hash(symbol.name));
    if (name == HWT_ABSENT)
        return;
    if (!r->first_with_name[name]) {
        r->first_with_name[name] = r->found.count + 1;
    } else {
        function_symbol *first = &r->found.items[r->first_with_name[name] - 1];
        if (first->address == symbol.address) {
            first->preference =
                first->preference > symbol.preference ? first->preference : symbol.preference;
            return;
        }
        first->has_namesake = symbol.has_namesake = true;
    }
    if (symbol.file)
        symbol.file = numbered_file(r, name, symbol.file);
    r->found.items[r->found.count++] = symbol;
}

static int by_address(const void *left, const void *right)
{
    const function_symbol *a = left, *b = right;
    if (a->address != b->address)
        return a->address > b->address ? 1 : -1;
    return (a->preference > b->preference) - (a->preference < b->preference);
}

/* As in libdw: one with a size, a global name before a weak or a local one, and then the first. */
static uint64_t preference_of(const GElf_Sym *symbol, int index)
{
    int binding = GELF_ST_BIND(symbol->st_info);
    uint64_t strength = binding == STB_LOCAL ? 0 : binding == STB_WEAK ? 1 : 2;
    return (uint64_t)(symbol->st_size > 0) << 34 | strength << 32 | (uint32_t)(INT32_MAX - index);
}

/* Functions written in assembly may have no type. Arm marks code and data with $x and $d. */
static bool may_be_code(const GElf_Sym *symbol, const char *name)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    return *name && symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS &&
           (type == STT_FUNC || type == STT_GNU_IFUNC ||
            (type == STT_NOTYPE && *name != '$' && strncmp(name, ".L", 2) != 0));
}

/* What the symbols tell of one sampled address. */
typedef struct neighbours {
    function_symbol nearest; /* the last that starts after the address before, and not after this */
    uint64_t section_end;    /* of the nearest, if that is a label */
    int index;               /* of the nearest, or 0 */
    bool is_held;            /* by a symbol that has a size */
} neighbours;

static uint64_t end_of_section(const libdw *dw, Elf *file, GElf_Word section, GElf_Addr bias)
{
    GElf_Shdr head;
    bool is_code =
        dw->gelf_getshdr(dw->elf_getscn(file, section), &head) && (head.sh_flags & SHF_EXECINSTR);
    return is_code ? head.sh_addr + bias + head.sh_size : 0;
}

/* Notes the name of each symbol that holds a sampled address, and the nearest to each address. */
static void find_sampled(table_reader *r, int count, address_list sampled, neighbours *near)
{
    for (int i = 1; i < count && !r->arena->failed; i++) {
        GElf_Sym symbol;
        GElf_Addr address, bias;
        GElf_Word section;
        Elf *file;
        const char *name =
            r->dw->dwfl_module_getsym_info(r->elf, i, &symbol, &address, &section, &file, &bias);
        if (!name || !may_be_code(&symbol, name))
            continue;
        r->found.file = file;
        size_t first = first_address_from(sampled, address), next = first;
        for (; next < sampled.count && sampled.items[next] - address < symbol.st_size; next++)
            near[next].is_held = true;
        if (next > first)
            intern(&r->names, r->arena, name, length_without_hash(name));
        function_symbol found = {address, symbol.st_size, name,
                                 .preference = preference_of(&symbol, i)};
        if (first == sampled.count || by_address(&found, &near[first].nearest) <= 0)
            continue;
        near[first].nearest = found;
        near[first].index = i;
        near[first].section_end = found.size ? 0 : end_of_section(r->dw, file, section, bias);
    }
}

/* Gives each label that is nearest to an address with no other symbol a size that holds it. */
static void size_labels(table_reader *r, address_list sampled, const neighbours *near)
{
    const neighbours *last = NULL;
    for (size_t i = 0; i < sampled.count; i++) {
        last = near[i].index ? &near[i] : last;
        last = near[i].is_held ? NULL : last;
        if (!last || sampled.items[i] >= last->section_end)
            continue;
        const function_symbol *label = &last->nearest;
        intern(&r->names, r->arena, label->name, length_without_hash(label->name));
        r->arena->failed |= !hwt_map_put(&r->label_sizes, (uint64_t)last->index,
                                         sampled.items[i] + 1 - label->address);
    }
}

static void add_functions(table_reader *r, int count)
{
    const char *file = NULL;
    for (int i = 1; i < count && !r->arena->failed; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            r->dw->dwfl_module_getsym_info(r->elf, i, &symbol, &address, NULL, NULL, NULL);
        if (!name)
            continue;
        /* A linker makes hidden functions local, and they belong to no file symbol. */
        bool is_static = GELF_ST_BIND(symbol.st_info) == STB_LOCAL &&
                         GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
        size_t size = symbol.st_size ? symbol.st_size : hwt_map_get(&r->label_sizes, (uint64_t)i);
        if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            file = *name ? base_name(name) : NULL;
        else if (size != HWT_ABSENT && may_be_code(&symbol, name))
            add_function(r, (function_symbol){address, size, name, is_static ? file : NULL,
                                              .preference = preference_of(&symbol, i),
                                              .is_label = !symbol.st_size});
    }
}

symbol_table symbol_table_read(const libdw *dw, Dwfl_Module *elf, address_list sampled,
                               hwt_arena *arena)
{
    int count = dw->dwfl_module_getsymtab(elf);
    if (count <= 0)
        return (symbol_table){0};
    table_reader r = {.dw = dw,
                      .elf = elf,
                      .found.items = hwt_arena_array(arena, (size_t)count, sizeof *r.found.items),
                      .arena = arena,
                      .first_with_name = hwt_arena_array(arena, (size_t)count, sizeof(size_t)),
                      .uses = hwt_arena_array(arena, (size_t)count, sizeof(size_t))};
    neighbours *near = hwt_arena_array(arena, sampled.count, sizeof *near);
    if (!r.found.items || !r.first_with_name || !r.uses || !near)
        return (symbol_table){0};
    find_sampled(&r, count, sampled, near);
    size_labels(&r, sampled, near);
    add_functions(&r, count);
    hwt_map_free(&r.label_sizes);
    interner_free(&r.names);
    interner_free(&r.names_in_files);
    if (r.found.count)
        qsort(r.found.items, r.found.count, sizeof *r.found.items, by_address);
    uint64_t reach = 0;
    for (function_symbol *f = r.found.items; f && f < r.found.items + r.found.count; f++)
        f->reach = reach = f->address + f->size > reach ? f->address + f->size : reach;
    return r.found;
}

const function_symbol *symbol_at(const symbol_table *table, uint64_t address)
{
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low > 0 && table->items[low - 1].reach > address; low--)
        if (address - table->items[low - 1].address < table->items[low - 1].size)
            return &table->items[low - 1];
    return NULL;
}
