#include "sample/samples.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Past this, threads share one row, so that a server that keeps starting them takes no more. */
enum { MOST_THREADS = 4096 };

typedef struct stack_total {
    uint64_t samples, value;
} stack_total;

typedef struct thread_key {
    uint64_t pid, id;
    char name[64];
} thread_key;

/* The key of a stack, which ends after its last location. */
typedef struct stack_key {
    uint32_t thread;
    uint32_t doubtful; /* the place of the link register among the locations, or 0 */
    uint32_t locations[MAX_RAW_DEPTH + 2];
} stack_key;

size_t store_module(sample_store *store, const char *path, uint64_t identity)
{
    struct {
        uint64_t identity;
        char path[4096];
    } key;
    key.identity = identity;
    hwt_copy(key.path, sizeof key.path, path);
    size_t index = store->arena.failed ? HWT_ABSENT
                                       : intern(&store->module_keys, &store->arena, &key,
                                                sizeof identity + strlen(key.path));
    if (index != store->module_count)
        return index;
    module *modules = hwt_arena_grow(&store->arena, store->modules, index, sizeof *modules);
    if (!modules)
        return HWT_ABSENT;
    store->modules = modules;
    modules[index] = (module){(const char *)store->module_keys.items[index].key + sizeof identity,
                              identity, NULL};
    return store->module_count++;
}

static uint32_t thread_of(sample_store *store, const thread_info *thread)
{
    thread_key key = {thread->pid, thread->id, ""};
    hwt_copy(key.name, sizeof key.name, thread->name);
    if (store->threads.count >= MOST_THREADS &&
        intern_find(&store->threads, &key, sizeof key) == HWT_ABSENT)
        key = (thread_key){0, 0, "[other threads]"};
    return (uint32_t)intern(&store->threads, &store->arena, &key, sizeof key);
}

static uint32_t location_of(sample_store *store, location place)
{
    return (uint32_t)intern(&store->locations, &store->arena, &place, sizeof place);
}

static uint32_t nameless_location(sample_store *store, const char *module_name)
{
    return location_of(store, (location){store_module(store, module_name, 0), 0});
}

/* Returns false if nothing is mapped there. */
static bool push_address(sample_store *store, const space *s, uint64_t address, stack_key *key,
                         size_t *depth)
{
    const mapping *m = space_look_up(s, address);
    if (m)
        key->locations[(*depth)++] =
            location_of(store, (location){m->module, address - m->start + m->offset});
    return m != NULL;
}

/* A return address is after its call, and may be on the next line or in the next function. */
static size_t locate(sample_store *store, const raw_sample *sample, stack_key *key)
{
    size_t depth = 0;
    if (sample->is_in_kernel)
        key->locations[depth++] = nameless_location(store, KERNEL_MODULE);
    if (sample->depth == 0 && depth > 0)
        return depth;
    if (sample->depth == 0 ||
        !push_address(store, sample->space, sample->addresses[0], key, &depth))
        key->locations[depth++] = nameless_location(store, UNKNOWN_MODULE);
    bool is_link_new = sample->link_register &&
                       (sample->depth < 2 || sample->link_register != sample->addresses[1]);
    if (is_link_new && push_address(store, sample->space, sample->link_register - 1, key, &depth))
        key->doubtful = (uint32_t)depth - 1;
    /* Past an address that is not code, the walk was following something other than frames. */
    for (size_t i = 1; i < sample->depth && i < MAX_RAW_DEPTH; i++)
        if (!push_address(store, sample->space, sample->addresses[i] - 1, key, &depth))
            break;
    return depth;
}

void store_add(sample_store *store, const raw_sample *sample)
{
    stack_key key;
    key.thread = thread_of(store, &sample->thread);
    key.doubtful = 0;
    size_t depth = locate(store, sample, &key), known = store->stacks.count;
    size_t size = offsetof(stack_key, locations) + depth * sizeof *key.locations;
    size_t index =
        store->arena.failed ? HWT_ABSENT : intern(&store->stacks, &store->arena, &key, size);
    if (index == known)
        store->totals = hwt_arena_grow(&store->arena, store->totals, known, sizeof *store->totals);
    if (store->arena.failed)
        return;
    store->sample_count += sample->count;
    store->totals[index].samples += sample->count;
    store->totals[index].value += sample->value;
}

typedef struct numbered_location {
    location place;
    size_t index;
} numbered_location;

static int by_place(const void *left, const void *right)
{
    const location *a = left, *b = right;
    if (a->module != b->module)
        return a->module < b->module ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

size_t *store_order_locations(const sample_store *store, hwt_arena *arena)
{
    size_t count = store->locations.count, *order = hwt_arena_array(arena, count, sizeof *order);
    numbered_location *sorted = order ? calloc(count + 1, sizeof *sorted) : NULL;
    arena->failed |= !sorted;
    if (!sorted)
        return NULL;
    for (size_t i = 0; i < count; i++)
        sorted[i] = (numbered_location){*store_location(store, i), i};
    qsort(sorted, count, sizeof *sorted, by_place);
    for (size_t i = 0; i < count; i++)
        order[i] = sorted[i].index;
    free(sorted);
    return order;
}

size_t store_count_in_module(const sample_store *store, const size_t *order, size_t first)
{
    size_t end = first + 1;
    while (end < store->locations.count &&
           store_location(store, order[end])->module == store_location(store, order[first])->module)
        end++;
    return end - first;
}

static void name_the_rest(const sample_store *store, naming *names, profile_builder *b)
{
    for (size_t i = 0; i < store->locations.count; i++) {
        const location *place = store_location(store, i);
        const char *path = store->modules[place->module].path;
        uint32_t *frame = names[i].count ? NULL : hwt_arena_array(b->arena, 1, sizeof *frame);
        if (!frame)
            continue;
        bool has_no_places = strcmp(path, KERNEL_MODULE) == 0 || strcmp(path, UNKNOWN_MODULE) == 0;
        *frame = builder_frame(b, (frame_info){.function = has_no_places ? path : NULL,
                                               .module = path,
                                               .offset = place->offset});
        names[i] = (naming){frame, 1};
    }
}

/* Once a function has called another, the link register points back into the function itself. */
static bool is_a_caller(const profile_builder *b, const naming *link, const naming *leaf)
{
    const char *caller = function_of(&b->profile, link->frames[link->count - 1])->name;
    const char *callee = function_of(&b->profile, leaf->frames[leaf->count - 1])->name;
    return caller && callee && caller != callee;
}

void store_build(const sample_store *store, naming *names, profile_builder *b)
{
    name_the_rest(store, names, b);
    if (b->arena->failed)
        return;
    b->profile.events->lost = store->lost;
    b->profile.events->throttled = store->throttled;
    for (size_t s = 0; s < store->stacks.count && !b->arena->failed; s++) {
        const uint32_t *words = store->stacks.items[s].key;
        const uint32_t *locations = words + offsetof(stack_key, locations) / sizeof *words;
        size_t count = store->stacks.items[s].size / sizeof *words - (size_t)(locations - words);
        const thread_key *thread = store->threads.items[words[0]].key;
        uint32_t frames[MAX_STACK_DEPTH], depth = 0, doubtful = words[1];
        for (size_t i = 0; i < count; i++) {
            const naming *n = &names[locations[i]];
            if (i > 0 && i == doubtful && !is_a_caller(b, n, &names[locations[i - 1]]))
                continue;
            for (size_t f = 0; f < n->count && depth < MAX_STACK_DEPTH; f++)
                frames[depth++] = n->frames[f];
        }
        uint32_t who = builder_thread(b, (thread_info){thread->pid, thread->id, thread->name});
        builder_add_weight(b, builder_stack(b, who, frames, depth), 0,
                           (profile_weight){store->totals[s].samples, store->totals[s].value});
    }
}

void store_free(sample_store *store)
{
    interner *tables[] = {&store->module_keys, &store->locations, &store->threads, &store->stacks};
    for (size_t i = 0; i < HWT_LENGTH(tables); i++)
        interner_free(tables[i]);
    spaces_free(&store->spaces);
    hwt_arena_free(&store->arena);
    *store = (sample_store){0};
}
