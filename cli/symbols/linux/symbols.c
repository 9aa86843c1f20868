/* Naming places in ELF files: the symbol, what was inlined into it, and the lines. */
#include "base/text.h"
#include "os/system_library.h"
#include "profile/names.h"
#include "support/invoker.h"
#include "symbols/demangle.h"
#include "symbols/linux/image.h"
#include "symbols/linux/jit.h"
#include "symbols/linux/plt.h"
#include "symbols/linux/rust_names.h"
#include "symbols/linux/symbol_table.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INLINED = 64, MOST_NESTING = 128, NAME_SIZE = 4096, PLAIN_NAME_SIZE = 64 << 10 };

void *load_cxx_runtime(void)
{
    return hwt_os_load_system_library("libstdc++.so.6");
}

typedef struct namer {
    const libdw *dw;
    profile_builder *builder;
    const module *module;
    Dwfl_Module *elf;
    symbol_table symbols;
    rust_names *rust;
    Dwarf_Die *unit; /* that the last address was in, or NULL */
    Dwarf_Addr bias;
    /* The function that the address is in, and then each that was inlined into the one before. */
    Dwarf_Die scopes[MOST_INLINED];
    size_t scope_count;
    address_span function; /* of the last address, by its symbol or the unwind table; or empty */
} namer;

/* clang writes no index of addresses, which libdw before 0.191 relies on. */
static void find_unit(namer *n, uint64_t address)
{
    const libdw *dw = n->dw;
    if (n->unit && dw->dwarf_haspc(n->unit, address - n->bias) > 0)
        return;
    n->unit = dw->dwfl_module_addrdie(n->elf, address, &n->bias);
    if (n->unit && dw->dwarf_haspc(n->unit, address - n->bias) > 0)
        return;
    n->unit = NULL;
    while ((n->unit = dw->dwfl_module_nextcu(n->elf, n->unit, &n->bias)))
        if (dw->dwarf_haspc(n->unit, address - n->bias) > 0)
            return;
}

/* Returns whether any scope under the parent holds the address. */
static bool find_scopes(namer *n, Dwarf_Die *parent, Dwarf_Addr address, unsigned nesting)
{
    const libdw *dw = n->dw;
    Dwarf_Die die;
    for (int status = dw->dwarf_child(parent, &die); status == 0 && nesting < MOST_NESTING;
         status = dw->dwarf_siblingof(&die, &die)) {
        int tag = dw->dwarf_tag(&die);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        bool may_hold_functions = tag == DW_TAG_namespace || tag == DW_TAG_module ||
                                  tag == DW_TAG_class_type || tag == DW_TAG_structure_type;
        if ((is_function || tag == DW_TAG_lexical_block) && dw->dwarf_haspc(&die, address) > 0) {
            if (is_function && n->scope_count < MOST_INLINED)
                n->scopes[n->scope_count++] = die;
            find_scopes(n, &die, address, nesting + 1);
            return true;
        }
        if (may_hold_functions && find_scopes(n, &die, address, nesting + 1))
            return true;
    }
    return false;
}

static const char *text_attribute(const namer *n, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return n->dw->dwarf_formstring(n->dw->dwarf_attr_integrate(die, name, &attribute));
}

static bool number_attribute(const namer *n, Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;
    return n->dw->dwarf_formudata(n->dw->dwarf_attr_integrate(die, name, &attribute), number) == 0;
}

/* A C function's linkage name may be an internal alias, so only a mangled one is preferred. */
static const char *name_of_scope(const namer *n, Dwarf_Die *die)
{
    const char *linkage = text_attribute(n, die, DW_AT_linkage_name),
               *plain = text_attribute(n, die, DW_AT_name);
    bool is_mangled = linkage && *linkage == '_' && (linkage[1] == 'Z' || linkage[1] == 'R');
    return is_mangled || !plain ? linkage : plain;
}

/*
 * A file's path as a unit gives it may be relative to the folder that the unit was compiled in.
 * That folder may be relative too, and libdw has then put it before some paths already.
 */
static const char *full_path(const namer *n, Dwarf_Die *unit, const char *file, char *path)
{
    const char *folder = file && *file != '/' ? text_attribute(n, unit, DW_AT_comp_dir) : NULL;
    size_t length = folder ? strlen(folder) : 0;
    bool is_whole = length == 0 || strcmp(folder, ".") == 0 ||
                    (strncmp(file, folder, length) == 0 && file[length] == '/');
    return !is_whole && hwt_format(path, NAME_SIZE, "%s/%s", folder, file) ? path : file;
}

/*
 * The file that defines a function, spelt alike however each unit included it; or NULL. After
 * link-time optimisation the attribute is another unit's. dwarf_decl_file is of no use, since it
 * refuses file 0, which clang gives in DWARF 5.
 */
static const char *defining_file(const namer *n, Dwarf_Die *scope, char *path)
{
    const libdw *dw = n->dw;
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dw->dwarf_formudata(dw->dwarf_attr_integrate(scope, DW_AT_decl_file, &attribute), &index) ||
        !dw->dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dw->dwarf_getsrcfiles(&unit, &files, NULL))
        return NULL;
    const char *file = full_path(n, &unit, dw->dwarf_filesrc(files, index, NULL, NULL), path);
    if (!file || (file != path && !hwt_copy(path, NAME_SIZE, file)))
        return file;
    simplify_path(path);
    return path;
}

/* Writes the name as its source has it. Returns false if that would not fit. */
static bool write_plain_name(const namer *n, const char *symbol, const char *suffix, char *name)
{
    /* A version, as in memcpy@@GLIBC_2.14, is no part of the name. */
    char mangled[NAME_SIZE];
    if (!hwt_copy_part(mangled, sizeof mangled, symbol, strcspn(symbol, "@")))
        return false;
    const char *rust = rust_demangle(n->rust, mangled);
    char *plain = rust ? NULL : demangle(mangled);
    bool fits = hwt_format(name, PLAIN_NAME_SIZE, "%s%s",
                           rust    ? rust
                           : plain ? plain
                                   : mangled,
                           suffix);
    free(plain);
    return fits;
}

/* `scope` is the frame's function in the debug information, or NULL. */
static uint32_t add_frame(const namer *n, frame_info frame, Dwarf_Die *scope, const char *suffix)
{
    char path[NAME_SIZE], function_path[NAME_SIZE], name[PLAIN_NAME_SIZE];
    frame.file = full_path(n, n->unit, frame.file, path);
    const char *function_file = scope ? defining_file(n, scope, function_path) : NULL;
    frame.function_file = function_file ? function_file : frame.function_file;
    if (frame.function && write_plain_name(n, frame.function, suffix, name))
        frame.function = name;
    return builder_frame(n->builder, frame);
}

static void move_to_call_site(const namer *n, Dwarf_Die *inlined, frame_info *frame)
{
    Dwarf_Files *files;
    Dwarf_Word file, line;
    bool is_known = number_attribute(n, inlined, DW_AT_call_file, &file) &&
                    number_attribute(n, inlined, DW_AT_call_line, &line) &&
                    n->dw->dwarf_getsrcfiles(n->unit, &files, NULL) == 0;
    frame->file = is_known ? n->dw->dwarf_filesrc(files, file, NULL, NULL) : NULL;
    frame->line = frame->file ? (uint32_t)line : 0;
}

/* With -gsplit-dwarf the module has only a skeleton, and the functions are in a .dwo file. */
static Dwarf_Die whole_unit(const namer *n)
{
    uint8_t type = 0;
    Dwarf_Die split = {0};
    n->dw->dwarf_cu_info(n->unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    return type == DW_UT_skeleton && split.addr ? split : *n->unit;
}

/* Addresses come in order, so most are in the function, and the scope, of the one before. */
static void move_to(namer *n, uint64_t address, const function_symbol *symbol)
{
    bool is_same_function = symbol ? n->function.start == symbol->address && n->function.end
                                   : address >= n->function.start && address < n->function.end;
    if (!is_same_function)
        n->function = symbol ? (address_span){symbol->address, symbol->address + symbol->size}
                             : image_function_at(n->module, address);
    while (n->scope_count &&
           n->dw->dwarf_haspc(&n->scopes[n->scope_count - 1], address - n->bias) <= 0)
        n->scope_count--;
    if (!n->scope_count && (n->unit || !is_same_function))
        find_unit(n, address);
    if (!n->unit)
        return;
    Dwarf_Die top = n->scope_count ? n->scopes[n->scope_count - 1] : whole_unit(n);
    find_scopes(n, &top, address - n->bias, 0);
}

static frame_list name_address(namer *n, uint64_t address, uint64_t offset)
{
    frame_info frame = {.module = n->module->path, .offset = offset};
    const function_symbol *symbol = symbol_at(&n->symbols, address);
    move_to(n, address, symbol);
    Dwarf_Line *line = n->unit ? n->dw->dwarf_getsrc_die(n->unit, address - n->bias) : NULL;
    int number = 0;
    if (line && n->dw->dwarf_lineno(line, &number) == 0 && number > 0) {
        frame.file = n->dw->dwarf_linesrc(line, NULL, NULL);
        frame.line = (uint32_t)number;
    }
    uint32_t count = 0,
             *frames = hwt_arena_array(n->builder->arena, n->scope_count + 1, sizeof *frames);
    for (size_t i = n->scope_count; frames && i-- > 1;) {
        frame.function = name_of_scope(n, &n->scopes[i]);
        frame.is_inlined = true;
        frames[count++] = add_frame(n, frame, &n->scopes[i], "");
        move_to_call_site(n, &n->scopes[i], &frame);
    }
    frame.function_file = symbol ? symbol->file : NULL;
    frame.has_namesake = symbol && symbol->has_namesake;
    frame.function = symbol ? symbol->name : n->scope_count ? name_of_scope(n, n->scopes) : NULL;
    const char *target = frame.function ? NULL : plt_target(n->dw, n->elf, address);
    frame.function = target ? target : frame.function;
    frame.offset_in_function = !frame.function && n->function.end ? address - n->function.start : 0;
    frame.is_inlined = false;
    if (frames)
        frames[count++] =
            add_frame(n, frame, n->scope_count ? n->scopes : NULL, target ? "@plt" : "");
    return (frame_list){frames, count};
}

/* libdw before 0.189 takes such a file for one with no debug information. */
static bool has_unreadable_zstd(const namer *n)
{
    enum { COMPRESSED_WITH_ZSTD = 2 };
    GElf_Addr bias;
    Elf *elf = n->dw->dwfl_module_getelf(n->elf, &bias);
    GElf_Chdr head;
    for (Elf_Scn *section = NULL; elf && (section = n->dw->elf_nextscn(elf, section));)
        if (n->dw->gelf_getchdr(section, &head) && head.ch_type == COMPRESSED_WITH_ZSTD)
            return !n->dw->dwfl_module_getdwarf(n->elf, &bias);
    return false;
}

static void name_elf_places(namer n, code_place *places, size_t count, hwt_strings *warnings)
{
    hwt_arena scratch = {0};
    Dwfl_Callbacks finders = {.find_debuginfo = n.dw->dwfl_standard_find_debuginfo};
    Dwfl *session = n.dw->dwfl_begin(&finders);
    n.elf = session ? image_report(n.dw, session, n.module, 0) : NULL;
    if (session)
        n.dw->dwfl_report_end(session, NULL, NULL);
    /* Offsets past the file's code come last, and have no address. */
    uint64_t *addresses = n.elf ? hwt_arena_array(&scratch, count, sizeof *addresses) : NULL;
    size_t found = 0;
    while (addresses && found < count &&
           image_address_of(n.module, places[found].offset, &addresses[found]))
        found++;
    if (found)
        n.symbols = symbol_table_read(n.dw, n.elf, addresses, found, &scratch);
    for (size_t i = 0; i < found; i++)
        places[i].named = name_address(&n, addresses[i], places[i].offset);
    if (found && has_unreadable_zstd(&n))
        hwt_strings_add_once(n.builder->arena, warnings,
                             "this libdw cannot read debug information that is compressed with "
                             "zstd; for lines, run `objcopy --decompress-debug-sections` on the "
                             "file, or build with -gz=zlib");
    n.dw->dwfl_end(session);
    n.builder->arena->failed |= scratch.failed;
    hwt_arena_free(&scratch);
}

void name_module(const module *m, code_place *places, size_t count, profile_builder *b,
                 hwt_strings *warnings)
{
    const libdw *dw = libdw_load();
    if (!dw)
        hwt_strings_add_once(b->arena, warnings,
                             "functions cannot be named without libdw; " LIBDW_REMEDY);
    /* libdw would download debug files, which can take minutes. The command has had its copy. */
    unsetenv("DEBUGINFOD_URLS");
    rust_names rust = {0};
    invoker_become();
    if (strcmp(m->path, JIT_MODULE) == 0)
        name_jit_places(m, places, count, b);
    else if (dw && image_open(m, b->arena, warnings))
        name_elf_places((namer){.dw = dw, .builder = b, .module = m, .rust = &rust}, places, count,
                        warnings);
    image_close(m);
    invoker_leave();
    if (rust.has_failed)
        hwt_strings_add_once(b->arena, warnings,
                             "Rust's names cannot be demangled without c++filt; install binutils");
    rust_names_free(&rust);
}
