#include "measure/simulated/marks.h"

#include "measure/simulated/lines.h"
#include "regions/protocol.h"

bool mark_label_parse(const char *text, mark_label *label)
{
    text = skip_text(skip_number(skip_text(text, HWT_SIMULATED_LABEL), 16, &label->region), " ");
    text = skip_number(skip_text(skip_number(text, 10, &label->pid), " "), 10, &label->thread);
    return text && !*text;
}

static region_cost *cost_of(region_costs *all, mark_label label)
{
    uint64_t key = label.pid << 42 ^ label.thread << 20 ^ label.region;
    for (size_t index; (index = hwt_map_get(&all->by_key, key)) != HWT_ABSENT; key++)
        if (memcmp(&all->items[index].label, &label, sizeof label) == 0)
            return &all->items[index];
    region_cost *items = hwt_arena_grow(&all->arena, all->items, all->count, sizeof *items);
    if (!items)
        return NULL;
    all->items = items;
    items[all->count].label = label;
    all->arena.failed |= !hwt_map_put(&all->by_key, key, all->count);
    return &items[all->count++];
}

void region_costs_add(region_costs *all, mark_label label, const hwt_costs *since_last_mark)
{
    region_cost *cost = cost_of(all, label);
    if (!cost)
        return;
    hwt_costs_add(&cost->sum, since_last_mark);
    cost->latest = *since_last_mark;
}

void region_costs_forget(region_costs *all, uint64_t pid)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].label.pid == pid)
            all->items[i].label.pid = 0;
}

void region_costs_free(region_costs *all)
{
    hwt_map_free(&all->by_key);
    hwt_arena_free(&all->arena);
    *all = (region_costs){0};
}
