/* Naming the places in a Mac's profile. */
#include "base/text.h"
#include "os/apple_paths.h"
#include "symbols/build_id.h"
#include "symbols/darwin/atos.h"
#include "symbols/darwin/mappings.h"
#include "symbols/missing_maps.h"
#include "symbols/naming_progress.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

void *load_cxx_runtime(void)
{
    char path[HWT_APPLE_PATH_SIZE];
    hwt_os_apple_path(HWT_PLACE_CXX_RUNTIME, path);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/*
 * Xcode's c++filt is LLVM's. It knows Rust's newer mangling, but leaves the older one's escapes,
 * and has no -i to leave out hashes. With -n, neither expects Mach-O's leading underscore.
 */
tool start_rust_filter(void)
{
    char path[HWT_APPLE_PATH_SIZE];
    hwt_os_apple_path(HWT_PLACE_BINUTILS_FILTER, path);
    if (access(path, X_OK) == 0)
        return tool_start((char *[]){path, "-n", "-i", NULL});
    hwt_os_apple_path(HWT_PLACE_XCODE_FILTER, path);
    return tool_start((char *[]){path, "-n", NULL});
}

const char rust_filter_warning[] =
    "some of Rust's names are still mangled; run `brew install binutils`, or build with "
    "`-C symbol-mangling-version=v0` and keep Xcode's command line tools installed";

/* The runtimes write their maps only on Linux. */
const bool reads_jit_maps = false;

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

/* Returns what stood in the way, or NULL. */
static const char *name_in_file(const module *m, code_place *places, size_t count, demangler *d,
                                profile_builder *b)
{
    int fd = open_code_file(m->path);
    if (fd < 0)
        return "was removed or cannot be read, so its code has no names";
    const char *problem = NULL;
    if (!hwt_same_text(identify_build(fd).text, m->build_id))
        problem = "was replaced, so its code has no names; record again, and keep the file until "
                  "the recording ends";
    else if (!atos_name(m, fd, places, count, d, b) && !naming_is_asked_to_stop())
        problem = "has functions that atos could not name; install the tools with "
                  "`xcode-select --install`";
    close(fd);
    return problem;
}

void name_module(const module *m, code_place *places, size_t count, profile_builder *b,
                 hwt_strings *warnings)
{
    demangler d = {0};
    for (size_t i = 0; i < count && strcmp(m->path, SHARED_CACHE_MODULE) == 0; i++)
        places[i].named = name_system_function(places[i].offset, &d, b);
    const char *problem = *m->path == '/' ? name_in_file(m, places, count, &d, b) : NULL;
    demangler_finish(&d, b->arena, warnings);
    if (!problem)
        return;
    char text[512];
    hwt_format(text, sizeof text, "%.300s %s", m->path, problem);
    hwt_add_warning_from(b->arena, warnings, NULL, text);
}
