/* Naming the places in a Mac's profile. */
#include "profile/darwin/atos.h"
#include "profile/darwin/regions.h"
#include "profile/sampler.h"

#include <dlfcn.h>
#include <string.h>

/* Every process has the shared cache at one address, so the libraries that we use can be named. */
static naming name_system_function(uint64_t address, profile_builder *b)
{
    Dl_info found;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    if (!dladdr((const void *)(uintptr_t)address, &found) || !found.dli_sname ||
        !(hwt_skip_prefix_fold(found.dli_fname, "/usr/lib/") ||
          hwt_skip_prefix_fold(found.dli_fname, "/System/")))
        return (naming){0};
    uint32_t *frame = hwt_arena_array(b->arena, 1, sizeof *frame);
    if (frame)
        *frame =
            builder_frame(b, (hwt_frame){.function = found.dli_sname, .module = found.dli_fname});
    return (naming){frame, frame != NULL};
}

void sampler_name(sampler *s, naming *names, profile_builder *b, hwt_strings *warnings)
{
    const sample_store *store = &s->store;
    size_t *order = store_order_locations(store, b->arena);
    for (size_t first = 0, count; order && first < store->locations.count; first += count) {
        const char *path = store->modules[store_location(store, order[first])->module].path;
        count = store_count_in_module(store, order, first);
        for (size_t i = first; i < first + count && strcmp(path, SHARED_CACHE_MODULE) == 0; i++)
            names[order[i]] = name_system_function(store_location(store, order[i])->offset, b);
        if (strcmp(path, UNKNOWN_MODULE) == 0)
            hwt_add_warning_from(
                b->arena, warnings, NULL,
                "some samples are " UNKNOWN_MODULE
                ": macOS tells what a process has mapped only until its exit or exec");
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
