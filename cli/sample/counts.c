#include "sample/counts.h"

#include <stdlib.h>
#include <string.h>

uint32_t counts_callers(code_counts *c, const uint32_t *list, size_t length)
{
    return (uint32_t)intern(&c->callers, &c->arena, list, length * sizeof *list);
}

static uint64_t *row_at(const code_counts *c, size_t index)
{
    return c->rows + index * (1 + c->event_count);
}

static uint32_t locate_code(symboliser *symbols, const space *process, uint64_t address)
{
    uint32_t location;
    return symboliser_locate(symbols, process, address, &location)
               ? location
               : symboliser_placeholder(symbols, UNKNOWN_MODULE);
}

static bool make_room(code_counts *c, size_t count)
{
    if (c->row_count + count <= c->capacity)
        return true;
    size_t capacity = 2 * (c->row_count + count);
    uint64_t *rows = realloc(c->rows, capacity * (1 + c->event_count) * sizeof *rows);
    if (rows) {
        c->rows = rows;
        c->capacity = capacity;
    }
    return rows;
}

void counts_add(code_counts *c, uint32_t callers, symboliser *symbols, const space *process,
                const uint64_t *words, size_t count)
{
    const size_t width = 1 + c->event_count;
    uint64_t first = (uint64_t)callers << 32 | locate_code(symbols, process, *words), key = first;
    for (size_t i = 0; i < count; i++) {
        key = (key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15);
        key += words[i * width] - *words + 1;
    }
    size_t index = hwt_map_get(&c->by_block, key);
    if (index != HWT_ABSENT && *row_at(c, index) == first && index + count <= c->row_count) {
        for (size_t i = 0; i < count; i++)
            for (size_t word = 1; word < width; word++)
                row_at(c, index + i)[word] += words[i * width + word];
        return;
    }
    if (!make_room(c, count) || !hwt_map_put(&c->by_block, key, c->row_count)) {
        c->arena.failed = true;
        return;
    }
    memcpy(row_at(c, c->row_count), words, count * width * sizeof *words);
    for (size_t i = 0; i < count; i++)
        *row_at(c, c->row_count++) =
            (uint64_t)callers << 32 | locate_code(symbols, process, words[i * width]);
}

static size_t append_frames(uint32_t *frames, size_t depth, const frame_list *list)
{
    for (size_t i = 0; i < list->count && depth < MAX_STACK_DEPTH; i++)
        frames[depth++] = list->frames[i];
    return depth;
}

static uint32_t add_stack(const code_counts *c, uint64_t key, const frame_list *names,
                          profile_builder *b)
{
    const interned *callers = &c->callers.items[key >> 32];
    const uint32_t *list = callers->key;
    uint32_t frames[MAX_STACK_DEPTH];
    size_t depth = append_frames(frames, 0, &names[(uint32_t)key]);
    for (size_t i = 1; i < callers->size / sizeof *list; i++)
        depth = append_frames(frames, depth, &names[list[i]]);
    return builder_stack(b, list[0], frames, depth);
}

static bool has_same_frames(const frame_list *a, const frame_list *b)
{
    return a->count == b->count && memcmp(a->frames, b->frames, a->count * sizeof *a->frames) == 0;
}

static void add_instructions(code_counts *c, const symboliser *symbols, const frame_list *names,
                             profile_builder *b)
{
    uint64_t *sums =
        hwt_arena_array(&c->arena, symbols->location_count, c->event_count * sizeof *sums);
    for (size_t i = 0; sums && i < c->row_count; i++)
        for (size_t event = 0; event < c->event_count; event++)
            sums[(uint32_t)*row_at(c, i) * c->event_count + event] += row_at(c, i)[1 + event];
    for (uint32_t location = 0; sums && location < symbols->location_count; location++) {
        const frame_list *list = &names[location];
        profile_instruction place = {.offset = location_offset(symbols, location),
                                     .frame = list->frames[0],
                                     .outermost = list->frames[list->count - 1]};
        builder_add_instruction(b, place, 0, sums + location * c->event_count, c->event_count);
    }
}

void counts_move(code_counts *c, const symboliser *symbols, const frame_list *names,
                 profile_builder *b)
{
    hwt_map_free(&c->by_block);
    if (c->row_count && !c->arena.failed)
        add_instructions(c, symbols, names, b);
    b->arena->failed |= c->arena.failed;
    uint32_t stack = 0;
    for (size_t i = 0; i < c->row_count && !b->arena->failed; i++) {
        const uint64_t *row = row_at(c, i), *before = i ? row_at(c, i - 1) : NULL;
        uint32_t location = (uint32_t)*row;
        /* Most instructions are on the line of the one before. */
        if (!before || *before >> 32 != *row >> 32 ||
            !has_same_frames(&names[location], &names[(uint32_t)*before]))
            stack = add_stack(c, *row, names, b);
        for (size_t event = 0; event < c->event_count; event++)
            builder_add_weight(b, stack, event,
                               (profile_weight){row[1 + event], row[1 + event], 0});
    }
    counts_free(c);
}

void counts_free(code_counts *c)
{
    interner_free(&c->callers);
    hwt_map_free(&c->by_block);
    free(c->rows);
    hwt_arena_free(&c->arena);
    *c = (code_counts){0};
}
