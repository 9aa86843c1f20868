#include "symbols/symboliser.h"

#include "base/text.h"
#include "profile/names.h"
#include "symbols/naming_progress.h"

#include <stdlib.h>
#include <string.h>

typedef struct location_key {
    uint64_t module, offset;
} location_key;

size_t symboliser_module(symboliser *s, const char *path, uint64_t identity)
{
    struct {
        uint64_t identity;
        char path[4096];
    } key;
    key.identity = identity;
    hwt_copy(key.path, sizeof key.path, path);
    size_t size = sizeof identity + strlen(key.path);
    size_t index = s->arena.failed ? HWT_ABSENT : intern(&s->module_keys, &s->arena, &key, size);
    if (index != s->module_count)
        return index;
    module *modules = hwt_arena_grow(&s->arena, s->modules, index, sizeof *modules);
    if (!modules)
        return HWT_ABSENT;
    s->modules = modules;
    modules[index] =
        (module){.path = (const char *)s->module_keys.items[index].key + sizeof identity,
                 .identity = identity};
    return s->module_count++;
}

static uint32_t location_of(symboliser *s, location_key key)
{
    uint64_t hash = key.offset + key.module * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t known; (known = hwt_map_get(&s->location_by_hash, hash)) != HWT_ABSENT; hash++)
        if (s->locations[known].module == key.module && s->locations[known].offset == key.offset)
            return (uint32_t)known;
    location_key *all = hwt_arena_grow(&s->arena, s->locations, s->location_count, sizeof key);
    if (!all || !hwt_map_put(&s->location_by_hash, hash, s->location_count)) {
        s->arena.failed = true;
        return 0;
    }
    s->locations = all;
    all[s->location_count] = key;
    return (uint32_t)s->location_count++;
}

bool symboliser_locate(symboliser *s, const space *process, uint64_t address, uint32_t *location)
{
    const mapping *m = space_look_up(process, address);
    if (m)
        *location = location_of(s, (location_key){m->module, address - m->start + m->offset});
    return m != NULL;
}

uint64_t location_offset(const symboliser *s, uint32_t location)
{
    return s->locations[location].offset;
}

uint32_t symboliser_placeholder(symboliser *s, const char *module_name)
{
    return location_of(s, (location_key){symboliser_module(s, module_name, 0), 0});
}

uint32_t symboliser_in_kernel(symboliser *s, uint64_t address)
{
    return location_of(s, (location_key){symboliser_module(s, KERNEL_MODULE, 0), address});
}

frame_list single_frame(profile_builder *b, frame_info frame)
{
    uint32_t *index = hwt_arena_array(b->arena, 1, sizeof *index);
    if (index)
        *index = builder_frame(b, frame);
    return (frame_list){index, index != NULL};
}

size_t first_place_from(const code_place *places, size_t count, uint64_t offset)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (places[middle].offset < offset)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static int by_offset(const void *left, const void *right)
{
    const code_place *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Groups the locations by module. Module i's then end before ends[i], and start at ends[i - 1]. */
static void group_by_module(const symboliser *s, code_place *places, size_t *ends)
{
    for (size_t i = 0; i < s->location_count; i++)
        ends[s->locations[i].module + 1]++;
    for (size_t i = 1; i < s->module_count; i++)
        ends[i] += ends[i - 1];
    for (uint32_t i = 0; i < s->location_count; i++) {
        const location_key *key = &s->locations[i];
        places[ends[key->module]++] = (code_place){.offset = key->offset, .location = i};
    }
}

static frame_list unnamed_frame(profile_builder *b, const module *m, uint64_t offset)
{
    if (is_placeholder(m->path))
        return single_frame(
            b, (frame_info){.module = m->path, .function = m->path, .offset = NO_OFFSET});
    return single_frame(b,
                        (frame_info){.module = m->path, .build_id = m->build_id, .offset = offset});
}

const frame_list *symboliser_name(symboliser *s, module_namer *namer, profile_builder *b,
                                  hwt_strings *warnings)
{
    frame_list *names = hwt_arena_array(&s->arena, s->location_count, sizeof *names);
    code_place *places = hwt_arena_array(&s->arena, s->location_count, sizeof *places);
    size_t *ends = hwt_arena_array(&s->arena, s->module_count + 1, sizeof *ends);
    b->arena->failed |= s->arena.failed || s->spaces.is_out_of_memory;
    if (b->arena->failed)
        return NULL;
    group_by_module(s, places, ends);
    naming_begin(s->location_count);
    for (size_t i = 0, first = 0; i < s->module_count; first = ends[i++]) {
        if (ends[i] == first)
            continue;
        qsort(places + first, ends[i] - first, sizeof *places, by_offset);
        if (naming_advance_to(first))
            namer(&s->modules[i], places + first, ends[i] - first, b, warnings);
        for (const code_place *place = places + first; place < places + ends[i]; place++)
            names[place->location] =
                place->named.count ? place->named : unnamed_frame(b, &s->modules[i], place->offset);
    }
    if (naming_end())
        hwt_strings_add_once(b->arena, warnings,
                             "naming was stopped, so some code is shown by its offset alone");
    return b->arena->failed ? NULL : names;
}

void symboliser_free(symboliser *s)
{
    interner_free(&s->module_keys);
    hwt_map_free(&s->location_by_hash);
    spaces_free(&s->spaces);
    hwt_arena_free(&s->arena);
    *s = (symboliser){0};
}
