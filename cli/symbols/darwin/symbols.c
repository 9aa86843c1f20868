/* Naming the places in a Mac's profile. */
#include "os/apple_paths.h"
#include "sample/sampler.h"
#include "symbols/darwin/atos.h"
#include "symbols/darwin/mappings.h"
#include "symbols/demangle.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void *load_cxx_runtime(void)
{
    char path[HWT_APPLE_PATH_SIZE];
    hwt_os_apple_path(HWT_PLACE_CXX_RUNTIME, path);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* Every process has the shared cache at one address, and dladdr searches the whole of it. */
static naming name_system_function(uint64_t address, profile_builder *b)
{
    Dl_info found;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    if (!dladdr((const void *)(uintptr_t)address, &found) || !found.dli_sname ||
        !(hwt_skip_prefix_fold(found.dli_fname, "/usr/lib/") ||
          hwt_skip_prefix_fold(found.dli_fname, "/System/")))
        return (naming){0};
    uint32_t *frame = hwt_arena_array(b->arena, 1, sizeof *frame);
    char *plain = demangle(found.dli_sname);
    if (frame)
        *frame = builder_frame(b, (frame_info){.function = plain ? plain : found.dli_sname,
                                               .module = found.dli_fname});
    free(plain);
    return (naming){frame, frame != NULL};
}

/* A sample or two of every process is in dyld, before it unmaps its own file. */
static void warn_of_unknown_code(const sample_store *store, hwt_arena *arena, hwt_strings *warnings)
{
    if (store->too_late)
        hwt_strings_add_once(arena, warnings,
                             "some samples are " UNKNOWN_MODULE ": macOS tells what a process has "
                             "mapped only until its exit or exec");
    if (store->unloaded > 2 && store->unloaded > store->sample_count / 100)
        hwt_strings_add_once(arena, warnings,
                             "some samples are " UNKNOWN_MODULE ": their code was unloaded before "
                             "it could be looked up, as dyld's is while a program starts");
}

void sampler_name(sampler *s, naming *names, profile_builder *b, hwt_strings *warnings)
{
    const sample_store *store = &s->store;
    warn_of_unknown_code(store, b->arena, warnings);
    size_t *order = store_order_locations(store, b->arena);
    for (size_t first = 0, count; order && first < store->locations.count; first += count) {
        const char *path = store->modules[store_location(store, order[first])->module].path;
        count = store_count_in_module(store, order, first);
        for (size_t i = first; i < first + count && strcmp(path, SHARED_CACHE_MODULE) == 0; i++)
            names[order[i]] = name_system_function(store_location(store, order[i])->offset, b);
        if (*path != '/' || atos_name(store, order + first, count, names, b))
            continue;
        char text[512];
        hwt_format(text, sizeof text,
                   "atos could not name the functions of %.300s. Keep the file until the end, and "
                   "install the tools with `xcode-select --install`",
                   path);
        hwt_add_warning_from(b->arena, warnings, NULL, text);
    }
}
