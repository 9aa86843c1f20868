#include "symbols/linux/statics.h"

#include "base/text.h"
#include "profile/intern.h"
#include "profile/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct statics_reader {
    static_functions found;
    hwt_arena *arena;
    interner names, names_in_files;
    size_t *first_with_name; /* by name: one more than an index into found, or 0 */
    size_t *uses;            /* by name and file */
} statics_reader;

static const char *numbered_file(statics_reader *r, size_t name, const char *file)
{
    size_t key = intern_names(&r->names_in_files, r->arena, NULL, NULL, file, name);
    if (key == HWT_ABSENT || ++r->uses[key] == 1)
        return file;
    char numbered[300];
    hwt_format(numbered, sizeof numbered, "%.255s#%zu", file, r->uses[key]);
    return hwt_arena_copy(r->arena, numbered);
}

static void add_function(statics_reader *r, const char *text, function_symbol symbol)
{
    size_t name = intern_find(&r->names, text, length_without_hash(text));
    if (name == HWT_ABSENT)
        return;
    if (!r->first_with_name[name]) {
        r->first_with_name[name] = r->found.count + 1;
    } else {
        function_symbol *first = &r->found.items[r->first_with_name[name] - 1];
        if (first->address == symbol.address)
            return;
        first->has_namesake = symbol.has_namesake = true;
    }
    if (symbol.file)
        symbol.file = numbered_file(r, name, symbol.file);
    r->found.items[r->found.count++] = symbol;
}

static int by_address(const void *left, const void *right)
{
    const function_symbol *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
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

static_functions statics_read(const libdw *dw, Dwfl_Module *elf, const uint64_t *sampled,
                              size_t sampled_count, hwt_arena *arena)
{
    int count = dw->dwfl_module_getsymtab(elf);
    if (count <= 0)
        return (static_functions){0};
    statics_reader r = {.found.items = hwt_arena_array(arena, (size_t)count, sizeof *r.found.items),
                        .arena = arena,
                        .first_with_name = hwt_arena_array(arena, (size_t)count, sizeof(size_t)),
                        .uses = hwt_arena_array(arena, (size_t)count, sizeof(size_t))};
    if (!r.found.items || !r.first_with_name || !r.uses)
        return (static_functions){0};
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
        else if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0)
            add_function(&r, name, (function_symbol){address, is_static ? file : NULL, false});
    }
    interner_free(&r.names);
    interner_free(&r.names_in_files);
    if (r.found.count)
        qsort(r.found.items, r.found.count, sizeof *r.found.items, by_address);
    return r.found;
}

const function_symbol *statics_find(const static_functions *all, uint64_t address)
{
    function_symbol wanted = {.address = address};
    return all->count ? bsearch(&wanted, all->items, all->count, sizeof wanted, by_address) : NULL;
}
