#include "events/passes.h"

#include "events/pass_search.h"

#include <stdlib.h>
#include <string.h>

/* Asking the kernel is slow, so a pass that has refused this many groups is treated as full. */
enum { MAX_REFUSALS = 16 };

typedef struct pass_draft {
    size_t items[HWT_MAX_COUNTERS];
    size_t count, refusals;
} pass_draft;

typedef struct planner {
    hwt_pass_plan *plan;
    const hwt_pass_items *items;
    hwt_arena scratch;
    hwt_item_group *groups;
    size_t group_count;
    pass_draft *passes;
    size_t pass_count;
} planner;

hwt_bundle *hwt_plan_add_bundle(hwt_pass_plan *plan, size_t count)
{
    hwt_arena *arena = &plan->events->arena;
    size_t *events = hwt_arena_array(arena, count, sizeof *events);
    hwt_bundle *bundles = hwt_arena_grow(arena, plan->bundles, plan->bundle_count, sizeof *bundles);
    if (!events || !bundles)
        return NULL;
    plan->bundles = bundles;
    bundles[plan->bundle_count] = (hwt_bundle){.events = events, .count = count};
    return &bundles[plan->bundle_count++];
}

static bool bundle_braces(hwt_pass_plan *plan)
{
    const hwt_event_list *events = plan->events;
    for (size_t first = 0, end; first < events->count; first = end) {
        uint32_t group = events->items[first].group;
        for (end = first + 1; group && end < events->count && events->items[end].group == group;)
            end++;
        if (!group)
            continue;
        hwt_bundle *bundle = hwt_plan_add_bundle(plan, end - first);
        if (!bundle)
            return false;
        for (size_t i = first; i < end; i++)
            bundle->events[i - first] = i;
    }
    return true;
}

/* Adds the item unless the pass has it. Returns false if that would exceed HWT_MAX_COUNTERS. */
static bool add_to_pass(pass_draft *pass, size_t item)
{
    for (size_t i = 0; i < pass->count; i++)
        if (pass->items[i] == item)
            return true;
    if (pass->count == HWT_MAX_COUNTERS)
        return false;
    pass->items[pass->count++] = item;
    return true;
}

static bool add_with_leader(const planner *p, pass_draft *pass, size_t item)
{
    size_t leader = p->items->leader_of ? p->items->leader_of[item] : HWT_NO_ITEM;
    return add_to_pass(pass, item) && (leader == HWT_NO_ITEM || add_to_pass(pass, leader));
}

static int add_item_group(planner *p, const size_t *items, size_t count, size_t bundle,
                          hwtally_error *err)
{
    hwt_item_group *group = &p->groups[p->group_count++];
    *group = (hwt_item_group){hwt_arena_array(&p->scratch, count, sizeof *items), count, 0, bundle};
    if (!group->items)
        return hwt_fail_no_memory(err);
    memcpy(group->items, items, count * sizeof *items);
    return HWTALLY_OK;
}

static int add_bundle_group(planner *p, size_t index, hwtally_error *err)
{
    hwt_bundle *bundle = &p->plan->bundles[index];
    pass_draft alone = {0};
    int code = HWTALLY_OK;
    for (size_t i = 0; i < bundle->count; i++) {
        size_t item = p->items->item_of[bundle->events[i]];
        if (item != HWT_NO_ITEM && !add_with_leader(p, &alone, item))
            code = HWTALLY_ERR_TOO_MANY;
    }
    bundle->pass = 0;
    if (alone.count == 0)
        return HWTALLY_OK;
    if (!code)
        code = p->items->fit(p->items->context, alone.items, alone.count, err);
    if (code != HWTALLY_ERR_TOO_MANY)
        return code ? code : add_item_group(p, alone.items, alone.count, index, err);
    bundle->pass = HWT_NO_PASS;
    if (bundle->may_split)
        return HWTALLY_OK;
    return hwt_fail(err, code, "make the group smaller, or drop its braces",
                    "the group of %zu events that starts with %s can never fit the counters",
                    bundle->count, p->plan->events->items[bundle->events[0]].name);
}

static int add_single_item_groups(planner *p, hwtally_error *err)
{
    bool *has_group = hwt_arena_array(&p->scratch, p->items->count, sizeof *has_group);
    if (!has_group)
        return hwt_fail_no_memory(err);
    for (size_t i = 0; i < p->group_count; i++)
        for (size_t j = 0; j < p->groups[i].count; j++)
            has_group[p->groups[i].items[j]] = true;
    int code = HWTALLY_OK;
    for (size_t item = 0; item < p->items->count && !code; item++)
        if (!has_group[item])
            code = add_item_group(p, &item, 1, SIZE_MAX, err);
    return code;
}

static int largest_first(const void *left, const void *right)
{
    const hwt_item_group *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    if (a->items[0] != b->items[0])
        return a->items[0] < b->items[0] ? -1 : 1;
    return (a->bundle > b->bundle) - (a->bundle < b->bundle);
}

static int put_in_first_fit(planner *p, hwt_item_group *group, hwtally_error *err)
{
    for (group->pass = 0;; group->pass++) {
        pass_draft *pass = &p->passes[group->pass];
        if (pass->refusals >= MAX_REFUSALS)
            continue;
        pass_draft joined = *pass;
        int code = HWTALLY_OK;
        for (size_t i = 0; i < group->count && !code; i++)
            code = add_with_leader(p, &joined, group->items[i]) ? HWTALLY_OK : HWTALLY_ERR_TOO_MANY;
        if (!code && pass->count > 0 && joined.count > pass->count)
            code = p->items->fit(p->items->context, joined.items, joined.count, err);
        if (code == HWTALLY_ERR_TOO_MANY) {
            pass->refusals++;
            continue;
        }
        *pass = joined;
        p->pass_count += group->pass == p->pass_count;
        return code;
    }
}

/* Improves on the first-fit passes. Afterwards each draft's items are indexed by counter. */
static int search_for_fewest(planner *p, hwtally_error *err)
{
    hwt_pass_layout layout;
    if (!hwt_search_passes(&layout, p->items->demands, p->items->count, p->groups, p->group_count))
        return hwt_fail_no_memory(err);
    p->plan->is_proven_fewest = layout.is_proven_fewest;
    p->pass_count = layout.pass_count;
    for (size_t i = 0; i < layout.pass_count; i++) {
        p->passes[i].count = HWT_MAX_COUNTERS;
        memcpy(p->passes[i].items, layout.items + i * HWT_MAX_COUNTERS, sizeof p->passes[i].items);
    }
    free(layout.items);
    return HWTALLY_OK;
}

/*
 * An event that competes for no counter goes in the first pass, and in the passes of its bundles.
 */
static void mark_free_events(const planner *p, size_t pass, bool *is_wanted)
{
    const hwt_pass_plan *plan = p->plan;
    memset(is_wanted, pass == 0, plan->events->count * sizeof *is_wanted);
    for (size_t b = 0; b < plan->bundle_count; b++)
        for (size_t i = 0; plan->bundles[b].pass == pass && i < plan->bundles[b].count; i++)
            is_wanted[plan->bundles[b].events[i]] = true;
}

static bool fill_pass(const planner *p, size_t index, bool *is_wanted)
{
    hwt_event_list *events = p->plan->events;
    hwt_pass *pass = &p->plan->passes[index];
    const pass_draft *source = &p->passes[index];
    mark_free_events(p, index, is_wanted);
    for (size_t event = 0; event < events->count; event++) {
        size_t item = p->items->item_of[event], place = 0;
        while (item != HWT_NO_ITEM && place < source->count && source->items[place] != item)
            place++;
        if (item == HWT_NO_ITEM ? !is_wanted[event] : place == source->count)
            continue;
        pass->entries =
            hwt_arena_grow(&events->arena, pass->entries, pass->count, sizeof *pass->entries);
        if (!pass->entries)
            return false;
        bool is_placed = item != HWT_NO_ITEM && p->items->demands;
        pass->entries[pass->count++] =
            (hwt_pass_entry){event, is_placed ? (int)place : events->items[event].counter};
    }
    return true;
}

static int write_plan(planner *p, hwtally_error *err)
{
    hwt_pass_plan *plan = p->plan;
    for (size_t i = 0; i < p->group_count; i++)
        if (p->groups[i].bundle != SIZE_MAX)
            plan->bundles[p->groups[i].bundle].pass = p->groups[i].pass;
    plan->pass_count = p->pass_count ? p->pass_count : 1;
    plan->is_proven_fewest |= plan->pass_count == 1;
    plan->passes = hwt_arena_array(&plan->events->arena, plan->pass_count, sizeof *plan->passes);
    bool *is_wanted = hwt_arena_array(&p->scratch, plan->events->count, sizeof *is_wanted);
    bool has_memory = plan->passes && is_wanted;
    for (size_t i = 0; i < plan->pass_count && has_memory; i++)
        has_memory = fill_pass(p, i, is_wanted);
    return has_memory ? HWTALLY_OK : hwt_fail_no_memory(err);
}

static int plan_with(planner *p, hwtally_error *err)
{
    if (!bundle_braces(p->plan))
        return hwt_fail_no_memory(err);
    size_t most_groups = p->plan->bundle_count + p->items->count + 1;
    p->groups = hwt_arena_array(&p->scratch, most_groups, sizeof *p->groups);
    p->passes = hwt_arena_array(&p->scratch, most_groups, sizeof *p->passes);
    if (!p->groups || !p->passes)
        return hwt_fail_no_memory(err);
    int code = HWTALLY_OK;
    for (size_t i = 0; i < p->plan->bundle_count && !code; i++)
        code = add_bundle_group(p, i, err);
    if (!code && !p->items->demands)
        code = add_single_item_groups(p, err);
    if (code)
        return code;
    qsort(p->groups, p->group_count, sizeof *p->groups, largest_first);
    for (size_t i = 0; i < p->group_count && !code; i++)
        code = put_in_first_fit(p, &p->groups[i], err);
    if (!code && p->items->demands)
        code = search_for_fewest(p, err);
    return code ? code : write_plan(p, err);
}

int hwt_plan_passes(hwt_pass_plan *plan, const hwt_pass_items *items, hwtally_error *err)
{
    planner p = {.plan = plan, .items = items};
    int code = plan_with(&p, err);
    hwt_arena_free(&p.scratch);
    return code;
}
