/*
 * Samples as they come in. Addresses become places in modules at once, so that memory grows with
 * distinct stacks alone; the places are named at the end.
 */
#ifndef CLI_SAMPLE_SAMPLES_H
#define CLI_SAMPLE_SAMPLES_H

#include "profile/builder.h"
#include "symbols/spaces.h"

enum { MAX_RAW_DEPTH = 512 };

typedef struct module {
    const char *path;  /* or a word in brackets */
    uint64_t identity; /* tells apart modules with one path: an inode, or the pid of a JIT */
    void *symbols;     /* the system's own */
} module;

typedef struct location {
    uint64_t module, offset;
} location;

typedef struct raw_sample {
    thread_info thread;
    const space *space;        /* or NULL */
    const uint64_t *addresses; /* the instruction, and then the return addresses */
    size_t depth;
    uint64_t link_register; /* the caller of a function that has made no frame; or 0 */
    uint64_t count, value;
    bool is_in_kernel;
} raw_sample;

/* A zeroed one is empty. */
typedef struct sample_store {
    module *modules;
    size_t module_count;
    interner module_keys, locations, threads, stacks;
    struct stack_total *totals; /* by stack */
    spaces spaces;
    uint64_t sample_count, lost, throttled;
    /* macOS: samples with no module, because their process had gone or their code had. */
    uint64_t too_late, unloaded;
    hwt_arena arena;
} sample_store;

/* HWT_ABSENT if memory ran out. */
size_t store_module(sample_store *store, const char *path, uint64_t identity);

void store_add(sample_store *store, const raw_sample *sample);

static inline const location *store_location(const sample_store *store, size_t index)
{
    return store->locations.items[index].key;
}

/* The indexes of the locations, by module and then by offset. NULL if memory ran out. */
size_t *store_order_locations(const sample_store *store, hwt_arena *arena);

/* How many of those, from the first on, are in its module. */
size_t store_count_in_module(const sample_store *store, const size_t *order, size_t first);

/* The frames at one location, the innermost first. Those with none get their module and offset. */
typedef struct naming {
    const uint32_t *frames;
    uint32_t count;
} naming;

/* names is by location. */
void store_build(const sample_store *store, naming *names, profile_builder *b);

void store_free(sample_store *store);

#endif
