#include "symbols/linux/symbol_table.h"

#include "base/text.h"
#include "profile/intern.h"
#include "profile/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct table_reader {
    symbol_table found;
    hwt_arena *arena;
    interner names, names_in_files;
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

/* As in libdw: a global name before a weak one, that before a local one, and then the first. */
static uint64_t preference_of(const GElf_Sym *symbol, int index)
{
    int binding = GELF_ST_BIND(symbol->st_info);
    uint64_t strength = binding == STB_LOCAL ? 0 : binding == STB_WEAK ? 1 : 2;
    return strength << 32 | (uint32_t)(INT32_MAX - index);
}

/* Functions written in assembly may have no type. */
static bool may_be_code(const GElf_Sym *symbol)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    return (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE) &&
           symbol->st_size > 0 && symbol->st_shndx != SHN_UNDEF;
}

static bool has_address_in(const uint64_t *addresses, size_t count, uint64_t start, uint64_t size)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (addresses[middle] < start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && addresses[low] - start < size;
}

symbol_table symbol_table_read(const libdw *dw, Dwfl_Module *elf, const uint64_t *sampled,
                               size_t sampled_count, hwt_arena *arena)
{
    int count = dw->dwfl_module_getsymtab(elf);
    if (count <= 0)
        return (symbol_table){0};
    table_reader r = {.found.items = hwt_arena_array(arena, (size_t)count, sizeof *r.found.items),
                      .arena = arena,
                      .first_with_name = hwt_arena_array(arena, (size_t)count, sizeof(size_t)),
                      .uses = hwt_arena_array(arena, (size_t)count, sizeof(size_t))};
    if (!r.found.items || !r.first_with_name || !r.uses)
        return (symbol_table){0};
    GElf_Sym symbol;
    GElf_Addr address;
    for (int i = 1; i < count && !arena->failed; i++) {
        const char *name = dw->dwfl_module_getsym_info(elf, i, &symbol, &address, NULL, NULL, NULL);
        if (name && has_address_in(sampled, sampled_count, address, symbol.st_size))
            intern(&r.names, arena, name, length_without_hash(name));
    }
    const char *file = NULL;
    for (int i = 1; i < count && !arena->failed; i++) {
        const char *name = dw->dwfl_module_getsym_info(elf, i, &symbol, &address, NULL, NULL, NULL);
        if (!name)
            continue;
        /* A linker makes hidden functions local, and they belong to no file symbol. */
        bool is_static = GELF_ST_BIND(symbol.st_info) == STB_LOCAL &&
                         GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
        if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            file = *name ? base_name(name) : NULL;
        else if (*name && may_be_code(&symbol))
            add_function(&r,
                         (function_symbol){address, symbol.st_size, name, is_static ? file : NULL,
                                           .preference = preference_of(&symbol, i)});
    }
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
