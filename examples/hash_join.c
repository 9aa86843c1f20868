/*
 * A hash join: one thread builds a table, and four probe it. The rows are shared out unevenly on
 * purpose, and the report's imbalance shows it.
 *
 *     hwtally stat --regions build/examples/hash_join
 */
#include <hwtally.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { TABLE_BITS = 22, KEYS = 1 << 20, BATCH = 1 << 14, THREADS = 4 };
#define SLOTS ((size_t)1 << TABLE_BITS)

typedef struct worker {
    pthread_t thread;
    const uint32_t *table;
    uint32_t first_row, batches;
    size_t matches;
} worker;

static uint32_t slot_of(uint32_t key)
{
    return key * 2654435761U >> (32 - TABLE_BITS);
}

/* The table holds the even keys; 0 marks an empty slot. */
static void build(uint32_t *table)
{
    hwtally_begin("build");
    for (uint32_t key = 2; key <= 2 * KEYS; key += 2) {
        size_t slot = slot_of(key);
        while (table[slot])
            slot = (slot + 1) % SLOTS;
        table[slot] = key;
    }
    hwtally_end_items("build", KEYS);
}

static uint32_t key_of(uint32_t row)
{
    return row % (2 * KEYS) + 1;
}

static size_t look_up(const uint32_t *table, uint32_t first_row, const uint32_t *slots)
{
    size_t matches = 0;
    for (uint32_t i = 0; i < BATCH; i++) {
        size_t slot = slots[i];
        while (table[slot] && table[slot] != key_of(first_row + i))
            slot = (slot + 1) % SLOTS;
        matches += table[slot] != 0;
    }
    return matches;
}

/* The marks are around whole batches: a region for each row would measure mostly itself. */
static void *probe(void *argument)
{
    worker *w = argument;
    const hwtally_region *hashing = hwtally_region_get("hash");
    const hwtally_region *looking_up = hwtally_region_get("look up");
    static _Thread_local uint32_t slots[BATCH];
    hwtally_begin("probe");
    for (uint32_t batch = 0; batch < w->batches; batch++) {
        uint32_t first_row = w->first_row + batch * BATCH;
        hwtally_region_begin(hashing);
        for (uint32_t i = 0; i < BATCH; i++)
            slots[i] = slot_of(key_of(first_row + i));
        hwtally_region_end_items(hashing, BATCH);

        hwtally_region_begin(looking_up);
        w->matches += look_up(w->table, first_row, slots);
        hwtally_region_end_items(looking_up, BATCH);
    }
    hwtally_end_items("probe", (uint64_t)w->batches * BATCH);
    return NULL;
}

int main(void)
{
    uint32_t *table = calloc(SLOTS, sizeof *table), rows = 0;
    if (!table)
        return 1;
    build(table);

    worker workers[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){.table = table, .first_row = rows, .batches = i == 0 ? 128 : 64};
        rows += workers[i].batches * BATCH;
        if (pthread_create(&workers[i].thread, NULL, probe, &workers[i]) != 0)
            abort();
    }
    size_t matches = 0;
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        matches += workers[i].matches;
    }
    printf("%zu of %u rows matched\n", matches, rows);
    free(table);
    return matches != rows / 2;
}
