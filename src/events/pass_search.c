#include "events/pass_search.h"

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

#define NONE SIZE_MAX

enum { SEARCH_BUDGET = 100000000 }; /* counters examined: a fraction of a second */

/* An item that needs a counter in one pass, or in any pass if pass is NONE. */
typedef struct placement {
    size_t item, pass;
} placement;

typedef struct search {
    const hwt_demand *demands;
    size_t item_count;
    hwt_item_group *groups;
    size_t group_count;
    size_t pass_count;

    const hwt_demand **most_constrained_first;
    size_t *trial_passes;  /* by group */
    placement *placements; /* by pass, then counter */
    uint32_t *tried; /* by pass: counters whose item the current placement has tried to move */
    bool *is_placed; /* by item */
    long budget;
} search;

/* Bipartite matching: takes the first free counter, or else moves an earlier item elsewhere. */
static bool place_item(search *s, placement wanted)
{
    size_t first = wanted.pass == NONE ? 0 : wanted.pass;
    size_t end = wanted.pass == NONE ? s->pass_count : wanted.pass + 1;
    for (int may_move = 0; may_move < 2; may_move++) {
        for (size_t pass = first; pass < end; pass++) {
            uint32_t left = s->demands[wanted.item].allowed;
            for (; (left &= ~s->tried[pass]); left &= left - 1) {
                int counter = __builtin_ctz(left);
                placement *occupant = &s->placements[pass * HWT_MAX_COUNTERS + (size_t)counter];
                s->budget--;
                s->tried[pass] |= (uint32_t)may_move << counter;
                if (occupant->item == NONE || (may_move && place_item(s, *occupant))) {
                    *occupant = wanted;
                    return true;
                }
            }
        }
    }
    return false;
}

static bool place_new_item(search *s, size_t item, size_t pass)
{
    size_t first = pass == NONE ? 0 : pass, count = pass == NONE ? s->pass_count : 1;
    memset(s->tried + first, 0, count * sizeof *s->tried);
    s->is_placed[item] = true;
    return place_item(s, (placement){item, pass});
}

static bool is_in_pass(const search *s, size_t item, size_t pass)
{
    for (size_t counter = 0; counter < HWT_MAX_COUNTERS; counter++)
        if (s->placements[pass * HWT_MAX_COUNTERS + counter].item == item)
            return true;
    return false;
}

/*
 * Places the first placed_groups groups in their trial passes, and other items wherever they fit.
 */
static bool place_all_items(search *s, size_t placed_groups)
{
    memset(s->placements, 0xff, s->pass_count * HWT_MAX_COUNTERS * sizeof *s->placements);
    memset(s->is_placed, 0, s->item_count * sizeof *s->is_placed);
    s->budget -= (long)(s->pass_count * HWT_MAX_COUNTERS + s->item_count);
    for (size_t p = 0; p < placed_groups; p++) {
        for (size_t i = 0; i < s->groups[p].count; i++) {
            size_t item = s->groups[p].items[i], pass = s->trial_passes[p];
            s->budget -= HWT_MAX_COUNTERS;
            if (!is_in_pass(s, item, pass) && !place_new_item(s, item, pass))
                return false;
        }
    }
    for (size_t i = 0; i < s->item_count; i++) {
        size_t item = (size_t)(s->most_constrained_first[i] - s->demands);
        if (!s->is_placed[item] && !place_new_item(s, item, NONE))
            return false;
    }
    return true;
}

/* Backtracks over the passes of the remaining groups. Empty passes are alike, so one is tried. */
static bool place_groups(search *s, size_t placed, size_t used_passes)
{
    if (s->budget < 0 || !place_all_items(s, placed))
        return false;
    if (placed == s->group_count)
        return true;
    for (size_t pass = 0; pass <= used_passes && pass < s->pass_count; pass++) {
        s->trial_passes[placed] = pass;
        if (place_groups(s, placed + 1, used_passes + (pass == used_passes)))
            return true;
    }
    return false;
}

/* n items that can use only the same k counters need at least n / k passes. */
static size_t lower_bound(const search *s)
{
    size_t bound = 1;
    for (size_t i = 0; i < s->item_count; i++) {
        uint32_t counters = s->most_constrained_first[i]->allowed;
        if (i > 0 && counters == s->most_constrained_first[i - 1]->allowed)
            continue;
        size_t confined = 0, width = (size_t)__builtin_popcount(counters);
        for (size_t j = 0; j < s->item_count; j++)
            confined += !(s->demands[j].allowed & ~counters);
        size_t passes = (confined + width - 1) / width;
        bound = passes > bound ? passes : bound;
    }
    return bound;
}

static void use_given_passes(search *s)
{
    for (size_t p = 0; p < s->group_count; p++) {
        s->trial_passes[p] = s->groups[p].pass;
        if (s->groups[p].pass >= s->pass_count)
            s->pass_count = s->groups[p].pass + 1;
    }
    while (!place_all_items(s, s->group_count))
        s->pass_count++;
}

/* Leaves the best layout found in s, and returns whether it is proven to have the fewest passes. */
static bool find_fewest(search *s)
{
    size_t fewest_possible = s->pass_count = lower_bound(s);
    use_given_passes(s);
    size_t best = s->pass_count;
    s->budget = SEARCH_BUDGET;
    while (s->group_count > 0 && best > fewest_possible) {
        s->pass_count = best - 1;
        if (!place_groups(s, 0, 0))
            break;
        best--;
        for (size_t p = 0; p < s->group_count; p++)
            s->groups[p].pass = s->trial_passes[p];
    }
    bool is_proven = best == fewest_possible || s->budget >= 0;
    s->pass_count = best;
    use_given_passes(s);
    return is_proven;
}

static int compare_demands(const void *a, const void *b)
{
    return hwt_demand_compare(*(const hwt_demand *const *)a, *(const hwt_demand *const *)b);
}

bool hwt_search_passes(hwt_pass_layout *layout, const hwt_demand *demands, size_t item_count,
                       hwt_item_group *groups, size_t group_count)
{
    hwt_arena arena = {0};
    size_t most_passes = item_count + group_count + 1;
    search s = {
        .demands = demands,
        .item_count = item_count,
        .groups = groups,
        .group_count = group_count,
        .most_constrained_first = hwt_arena_array(&arena, item_count, sizeof(const hwt_demand *)),
        .trial_passes = hwt_arena_array(&arena, group_count, sizeof *s.trial_passes),
        .placements = hwt_arena_array(&arena, most_passes * HWT_MAX_COUNTERS, sizeof *s.placements),
        .tried = hwt_arena_array(&arena, most_passes, sizeof *s.tried),
        .is_placed = hwt_arena_array(&arena, item_count, sizeof *s.is_placed),
    };
    *layout = (hwt_pass_layout){0};
    if (!arena.failed) {
        for (size_t i = 0; i < item_count; i++)
            s.most_constrained_first[i] = &demands[i];
        qsort(s.most_constrained_first, item_count, sizeof(const hwt_demand *), compare_demands);
        layout->is_proven_fewest = find_fewest(&s);
        layout->pass_count = s.pass_count;
        layout->items = calloc(s.pass_count, HWT_MAX_COUNTERS * sizeof *layout->items);
    }
    for (size_t i = 0; layout->items && i < s.pass_count * HWT_MAX_COUNTERS; i++)
        layout->items[i] = s.placements[i].item;
    hwt_arena_free(&arena);
    return layout->items != NULL;
}
