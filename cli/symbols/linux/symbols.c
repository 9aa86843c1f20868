/* Naming places in ELF files, from their symbols and their debug information. */
#include "base/text.h"
#include "os/system_library.h"
#include "profile/names.h"
#include "support/invoker.h"
#include "symbols/demangle.h"
#include "symbols/linux/debug_file.h"
#include "symbols/linux/debug_info.h"
#include "symbols/linux/debug_sections.h"
#include "symbols/linux/image.h"
#include "symbols/linux/jit.h"
#include "symbols/linux/kernel.h"
#include "symbols/linux/plt.h"
#include "symbols/linux/symbol_table.h"
#include "symbols/missing_maps.h"
#include "symbols/naming_progress.h"

#include <string.h>

void *load_cxx_runtime(void)
{
    return hwt_os_load_system_library("libstdc++.so.6");
}

/* -i leaves out the hashes. */
tool start_rust_filter(void)
{
    return tool_start((char *[]){"c++filt", "-i", NULL});
}

const char rust_filter_warning[] =
    "Rust's names cannot be demangled without c++filt; install binutils";

const bool reads_jit_maps = true;

typedef struct namer {
    const libdw *dw;
    profile_builder *builder;
    hwt_strings *warnings;
    const module *module;
    code_place *places;
    address_list addresses; /* of the first places; the rest are past the file's code */
    Dwfl_Module *elf;
    symbol_table symbols;
    demangler demangler;
    address_span unwound; /* the function that the unwind table last gave */
    hwt_arena scratch;
} namer;

/* A version, as in memcpy@@GLIBC_2.14, is no part of the name. */
static const char *plain_name(namer *n, const char *symbol)
{
    const char *version = symbol ? strchr(symbol, '@') : NULL;
    if (version && version > symbol)
        symbol = hwt_arena_copy_part(&n->scratch, symbol, (size_t)(version - symbol));
    return symbol ? demangle(&n->demangler, symbol) : NULL;
}

static const char *name_of_stub(namer *n, uint64_t address)
{
    const char *target = plain_name(n, plt_target(n->dw, n->elf, address));
    size_t size = target ? strlen(target) + sizeof "@plt" : 0;
    char *name = target ? hwt_arena_array(&n->scratch, size, 1) : NULL;
    if (name)
        hwt_format(name, size, "%s@plt", target);
    return name;
}

/* By the unwind table; 0 if that does not tell. */
static uint64_t start_of_function(namer *n, uint64_t address)
{
    if (address < n->unwound.start || address >= n->unwound.end)
        n->unwound = image_function_at(n->module, address);
    return n->unwound.start;
}

/* A symbol names the function best, since it tells a compiler's copies of one apart. A mere label
 * is the last resort, and never reaches into another function of the unwind table. */
static void name_outermost(namer *n, uint64_t address, frame_info *frame)
{
    const function_symbol *symbol = symbol_at(&n->symbols, address);
    if (!symbol || symbol->is_label) {
        frame->function = frame->function ? frame->function : name_of_stub(n, address);
        if (frame->function)
            return;
        uint64_t start = start_of_function(n, address);
        if (!symbol || start > symbol->address) {
            frame->offset_in_function = start ? address - start : 0;
            return;
        }
    }
    frame->function = plain_name(n, symbol->name);
    frame->function_file = frame->function_file ? frame->function_file : symbol->file;
    frame->has_namesake = symbol->has_namesake;
}

static bool name_place(void *context, size_t index, const source_frame *sources, size_t count)
{
    namer *n = context;
    code_place *place = &n->places[index];
    uint32_t *frames = hwt_arena_array(n->builder->arena, count, sizeof *frames);
    if (!frames)
        return false;
    for (size_t i = 0; i < count; i++) {
        const source_frame *source = &sources[count - 1 - i];
        frame_info frame = {.module = n->module->path,
                            .build_id = n->module->build_id,
                            .function = plain_name(n, source->function),
                            .function_file = source->function_file,
                            .file = source->line.file,
                            .line = source->line.number,
                            .offset = place->offset,
                            .is_inlined = i + 1 < count};
        if (!frame.is_inlined)
            name_outermost(n, n->addresses.items[index], &frame);
        frames[i] = builder_frame(n->builder, frame);
    }
    place->named = (frame_list){frames, (uint32_t)count};
    return naming_advance(1);
}

/* The text follows the module's name. */
static void warn(const namer *n, const char *text)
{
    char whole[640];
    hwt_format(whole, sizeof whole, "%.255s %s", base_name(n->module->path), text);
    hwt_strings_add_once(n->builder->arena, n->warnings, whole);
}

static void name_from_debug_info(namer *n)
{
    const libdw *dw = n->dw;
    if (n->symbols.file)
        prepare_debug_sections(dw, n->symbols.file, &n->scratch);
    debug_reader reader = {.dw = dw, .handle = name_place, .context = n};
    reader.dwarf = dw->dwfl_module_getdwarf(n->elf, &reader.bias);
    if (!reader.dwarf) {
        if (has_zstd_section(dw, n->symbols.file))
            hwt_strings_add_once(
                n->builder->arena, n->warnings,
                "debug information could not be read, as it is compressed with zstd; for lines, "
                "run `objcopy --decompress-debug-sections` on the file, or install libzstd");
    } else if (lacks_common_file(dw, reader.dwarf)) {
        warn(n, "has no lines, since the file that dwz moved its debug information to is missing "
                "or of another build; `readelf --debug-dump=links` gives its path");
    } else {
        n->scratch.failed |= !debug_info_read(&reader, n->addresses);
    }
    if (reader.lacks_split_unit)
        warn(n, "has no inlined frames where its .dwo files are missing or of another build; keep "
                "them where they were compiled, since a .dwp file needs libdw 0.191");
}

static void name_elf_places(namer *n, size_t count)
{
    const libdw *dw = n->dw;
    Dwfl *session = dw->dwfl_begin(&debug_file_finders);
    n->elf = session ? image_report(dw, session, n->module, 0) : NULL;
    if (session)
        dw->dwfl_report_end(session, NULL, NULL);
    uint64_t *addresses = n->elf ? hwt_arena_array(&n->scratch, count, sizeof *addresses) : NULL;
    size_t found = 0;
    while (addresses && found < count &&
           image_address_of(n->module, n->places[found].offset, &addresses[found]))
        found++;
    n->addresses = (address_list){addresses, found};
    download request = {n->module->path, n->builder->arena, n->warnings};
    if (found) {
        debug_file_may_download(dw, n->elf, &request);
        n->symbols = symbol_table_read(dw, n->elf, n->addresses, &n->scratch);
        name_from_debug_info(n);
    }
    for (size_t i = 0; i < found; i++)
        if (!n->places[i].named.count && !name_place(n, i, &(source_frame){0}, 1))
            break;
    dw->dwfl_end(session);
    demangler_finish(&n->demangler, n->builder->arena, n->warnings);
    n->builder->arena->failed |= n->scratch.failed;
    hwt_arena_free(&n->scratch);
}

void name_module(const module *m, code_place *places, size_t count, profile_builder *b,
                 hwt_strings *warnings)
{
    if (strcmp(m->path, KERNEL_MODULE) == 0) {
        name_kernel_places(m, places, count, b, warnings);
        return;
    }
    const libdw *dw = libdw_load();
    if (!dw)
        hwt_strings_add_once(b->arena, warnings,
                             "functions cannot be named without libdw; " LIBDW_REMEDY);
    namer n = {.dw = dw, .builder = b, .warnings = warnings, .module = m, .places = places};
    invoker_become();
    if (strcmp(m->path, JIT_MODULE) == 0)
        name_jit_places(m, places, count, b);
    else if (dw && image_open(m, b->arena, warnings))
        name_elf_places(&n, count);
    image_close(m);
    invoker_leave();
}
