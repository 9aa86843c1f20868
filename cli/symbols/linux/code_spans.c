/* Where the functions of an ELF file start and end, for a saved profile's offsets. */
#include "support/invoker.h"
#include "symbols/disassembly.h"
#include "symbols/linux/debug_file.h"
#include "symbols/linux/image.h"
#include "symbols/linux/symbol_table.h"

#include <sys/stat.h>
#include <unistd.h>

static void find_in_module(const libdw *dw, const module *m, const uint64_t *offsets, size_t count,
                           code_span *spans)
{
    hwt_arena arena = {0};
    uint64_t *addresses = hwt_arena_array(&arena, count, sizeof *addresses);
    size_t found = 0;
    while (addresses && found < count && image_address_of(m, offsets[found], &addresses[found]))
        found++;
    Dwfl *session = dw ? dw->dwfl_begin(&debug_file_finders) : NULL;
    Dwfl_Module *elf = session ? image_report(dw, session, m, 0) : NULL;
    symbol_table symbols =
        elf && dw->dwfl_report_end(session, NULL, NULL) == 0
            ? symbol_table_read(dw, elf, (address_list){addresses, found}, &arena)
            : (symbol_table){0};
    for (size_t i = 0; i < found; i++) {
        const function_symbol *symbol = symbol_at(&symbols, addresses[i]);
        address_span span = image_function_at(m, addresses[i]);
        if (symbol && (!symbol->is_label || !span.end))
            span = (address_span){symbol->address, symbol->address + symbol->size};
        if (span.end)
            spans[i] = (code_span){offsets[i] - (addresses[i] - span.start), span.end - span.start,
                                   span.start, NULL};
    }
    if (session)
        dw->dwfl_end(session);
    hwt_arena_free(&arena);
}

void find_code_spans(const char *path, const uint64_t *offsets, size_t count, code_span *spans)
{
    struct stat file;
    symboliser symbols = {0};
    invoker_become();
    space *s = stat(path, &file) == 0 ? spaces_add(&symbols.spaces, (uint64_t)getpid(), 0) : NULL;
    if (s)
        images_note_mapping(
            &symbols, s,
            &(code_mapping){.device = file.st_dev, .inode = file.st_ino, .path = path});
    if (symbols.module_count)
        find_in_module(libdw_load(), symbols.modules, offsets, count, spans);
    images_close(&symbols);
    invoker_leave();
    symboliser_free(&symbols);
}
