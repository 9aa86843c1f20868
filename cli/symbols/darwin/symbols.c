/* Naming the places in a Mac's profile. */
#include "base/text.h"
#include "os/apple_paths.h"
#include "symbols/darwin/atos.h"
#include "symbols/darwin/mappings.h"
#include "symbols/demangle.h"

#include <dlfcn.h>
#include <string.h>

void *load_cxx_runtime(void)
{
    char path[HWT_APPLE_PATH_SIZE];
    hwt_os_apple_path(HWT_PLACE_CXX_RUNTIME, path);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

tool start_rust_filter(void)
{
    return tool_start((char *[]){"c++filt", "-n", NULL});
}

const char rust_filter_warning[] = "Rust's names cannot be demangled without c++filt";

/* atos opens the file, at the end. */
void images_note_mapping(symboliser *symbols, space *s, const code_mapping *code)
{
    size_t index = symboliser_module(symbols, code->path, code->inode);
    if (index != HWT_ABSENT)
        space_map(&symbols->spaces, s,
                  (mapping){code->start, code->start + code->size, code->offset, (uint32_t)index});
}

void images_close(symboliser *symbols)
{
    (void)symbols;
}

/* Every process has the shared cache at one address, and dladdr searches the whole of it. */
static frame_list name_system_function(uint64_t address, demangler *d, profile_builder *b)
{
    Dl_info found;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    if (!dladdr((const void *)(uintptr_t)address, &found) || !found.dli_sname ||
        !(hwt_skip_prefix_fold(found.dli_fname, "/usr/lib/") ||
          hwt_skip_prefix_fold(found.dli_fname, "/System/")))
        return (frame_list){0};
    return single_frame(b, (frame_info){.module = found.dli_fname,
                                        .function = demangle(d, found.dli_sname),
                                        .offset = address - (uintptr_t)found.dli_fbase});
}

void name_module(const module *m, code_place *places, size_t count, profile_builder *b,
                 hwt_strings *warnings)
{
    demangler d = {0};
    for (size_t i = 0; i < count && strcmp(m->path, SHARED_CACHE_MODULE) == 0; i++)
        places[i].named = name_system_function(places[i].offset, &d, b);
    demangler_finish(&d, b->arena, warnings);
    if (*m->path != '/' || atos_name(m, places, count, b))
        return;
    char text[512];
    hwt_format(text, sizeof text,
               "atos could not name the functions of %.300s. Keep the file until the end, and "
               "install the tools with `xcode-select --install`",
               m->path);
    hwt_add_warning_from(b->arena, warnings, NULL, text);
}
