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
    size_t *first_with_name; /* by name: an index into found */
    size_t *uses;            /* by name and file */
} statics_reader;

static const char *numbered_file(statics_reader *r, const char *name, const char *file)
{
    size_t key = intern_names(&r->names_in_files, r->arena, NULL, name, file, 0);
    if (key == HWT_ABSENT || ++r->uses[key] == 1)
        return file;
    char numbered[300];
    hwt_format(numbered, sizeof numbered, "%.255s#%zu", file, r->uses[key]);
    return hwt_arena_copy(r->arena, numbered);
}

/* A symbol table has its static symbols first, so a global one finds all of its name. */
static void add_function(statics_reader *r, const char *text, function_symbol symbol,
                         bool is_static)
{
    size_t known = r->names.count, length = length_without_hash(text);
    size_t name = is_static ? intern(&r->names, r->arena, text, length)
                            : intern_find(&r->names, text, length);
    if (name == HWT_ABSENT)
        return;
    if (name == known) {
        r->first_with_name[name] = r->found.count;
    } else {
        function_symbol *first = &r->found.items[r->first_with_name[name]];
        if (first->address == symbol.address)
            return;
        first->has_namesake = symbol.has_namesake = true;
    }
    if (symbol.file)
        symbol.file = numbered_file(r, r->names.items[name].key, symbol.file);
    r->found.items[r->found.count++] = symbol;
}

static int by_address(const void *left, const void *right)
{
    const function_symbol *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static_functions statics_read(const libdw *dw, Dwfl_Module *elf, hwt_arena *arena)
{
    int count = dw->dwfl_module_getsymtab(elf);
    if (count <= 0)
        return (static_functions){0};
    statics_reader r = {.found.items = hwt_arena_array(arena, (size_t)count, sizeof *r.found.items),
                        .arena = arena,
                        .first_with_name = hwt_arena_array(arena, (size_t)count, sizeof(size_t)),
                        .uses = hwt_arena_array(arena, (size_t)count, sizeof(size_t))};
    const char *file = NULL;
    for (int i = 1; i < count && !arena->failed; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name = dw->dwfl_module_getsym_info(elf, i, &symbol, &address, NULL, NULL, NULL);
        if (!name)
            continue;
        /* A linker makes hidden functions local, and they belong to no file symbol. */
        bool is_static = GELF_ST_BIND(symbol.st_info) == STB_LOCAL &&
                         GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
        if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            file = *name ? base_name(name) : NULL;
        else if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0)
            add_function(&r, name, (function_symbol){address, is_static ? file : NULL, false},
                         GELF_ST_BIND(symbol.st_info) == STB_LOCAL);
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
