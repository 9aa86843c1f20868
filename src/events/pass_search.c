#include "events/pass_search.h"

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

#define NONE SIZE_MAX

enum { SEARCH_BUDGET = 100000000 }; /* in looks at a seat: a fraction of a second */

/* An item that wants a seat in one pass, or in any if pass is NONE. */
typedef struct guest {
    size_t item, pass;
} guest;

typedef struct search {
    const hwt_demand *demands;
    size_t item_count;
    hwt_item_group *groups;
    size_t group_count;
    size_t pass_count;

    const hwt_demand **choosiest_first;
    size_t *trial_passes; /* by party */
    guest *seats;         /* by pass, then counter */
    uint32_t *tried;      /* by pass: counters looked behind for the present guest */
    bool *is_seated;      /* by item */
    long budget;
} search;

/* Bipartite matching: takes the first free seat, or else moves an earlier guest aside. */
static bool seat_guest(search *s, guest who)
{
    size_t first = who.pass == NONE ? 0 : who.pass;
    size_t end = who.pass == NONE ? s->pass_count : who.pass + 1;
    for (int may_move = 0; may_move < 2; may_move++) {
        for (size_t pass = first; pass < end; pass++) {
            uint32_t left = s->demands[who.item].allowed;
            for (; (left &= ~s->tried[pass]); left &= left - 1) {
                int counter = __builtin_ctz(left);
                guest *place = &s->seats[pass * HWT_MAX_COUNTERS + (size_t)counter];
                s->budget--;
                s->tried[pass] |= (uint32_t)may_move << counter;
                if (place->item == NONE || (may_move && seat_guest(s, *place))) {
                    *place = who;
                    return true;
                }
            }
        }
    }
    return false;
}

static bool seat_afresh(search *s, size_t item, size_t pass)
{
    size_t first = pass == NONE ? 0 : pass, count = pass == NONE ? s->pass_count : 1;
    memset(s->tried + first, 0, count * sizeof *s->tried);
    s->is_seated[item] = true;
    return seat_guest(s, (guest){item, pass});
}

static bool is_in_pass(const search *s, size_t item, size_t pass)
{
    for (size_t counter = 0; counter < HWT_MAX_COUNTERS; counter++)
        if (s->seats[pass * HWT_MAX_COUNTERS + counter].item == item)
            return true;
    return false;
}

/* Seats the first parties in their trial passes, and every other item wherever it will go. */
static bool seat_all(search *s, size_t placed_parties)
{
    memset(s->seats, 0xff, s->pass_count * HWT_MAX_COUNTERS * sizeof *s->seats);
    memset(s->is_seated, 0, s->item_count * sizeof *s->is_seated);
    s->budget -= (long)(s->pass_count * HWT_MAX_COUNTERS + s->item_count);
    for (size_t p = 0; p < placed_parties; p++) {
        for (size_t i = 0; i < s->groups[p].count; i++) {
            size_t item = s->groups[p].items[i], pass = s->trial_passes[p];
            s->budget -= HWT_MAX_COUNTERS;
            if (!is_in_pass(s, item, pass) && !seat_afresh(s, item, pass))
                return false;
        }
    }
    for (size_t i = 0; i < s->item_count; i++) {
        size_t item = (size_t)(s->choosiest_first[i] - s->demands);
        if (!s->is_seated[item] && !seat_afresh(s, item, NONE))
            return false;
    }
    return true;
}

/* Empty passes are all alike, so a party tries only one of them. */
static bool place_parties(search *s, size_t placed, size_t used_passes)
{
    if (s->budget < 0 || !seat_all(s, placed))
        return false;
    if (placed == s->group_count)
        return true;
    for (size_t pass = 0; pass <= used_passes && pass < s->pass_count; pass++) {
        s->trial_passes[placed] = pass;
        if (place_parties(s, placed + 1, used_passes + (pass == used_passes)))
            return true;
    }
    return false;
}

/* Items confined to some counters need at least their number, over that of the counters. */
static size_t lower_bound(const search *s)
{
    size_t bound = 1;
    for (size_t i = 0; i < s->item_count; i++) {
        uint32_t counters = s->choosiest_first[i]->allowed;
        if (i > 0 && counters == s->choosiest_first[i - 1]->allowed)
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
    while (!seat_all(s, s->group_count))
        s->pass_count++;
}

/* Returns whether the result is known to be the best. */
static bool find_fewest(search *s)
{
    size_t fewest_possible = s->pass_count = lower_bound(s);
    use_given_passes(s);
    size_t best = s->pass_count;
    s->budget = SEARCH_BUDGET;
    while (s->group_count > 0 && best > fewest_possible) {
        s->pass_count = best - 1;
        if (!place_parties(s, 0, 0))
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
        .choosiest_first = hwt_arena_array(&arena, item_count, sizeof(const hwt_demand *)),
        .trial_passes = hwt_arena_array(&arena, group_count, sizeof *s.trial_passes),
        .seats = hwt_arena_array(&arena, most_passes * HWT_MAX_COUNTERS, sizeof *s.seats),
        .tried = hwt_arena_array(&arena, most_passes, sizeof *s.tried),
        .is_seated = hwt_arena_array(&arena, item_count, sizeof *s.is_seated),
    };
    *layout = (hwt_pass_layout){0};
    if (!arena.failed) {
        for (size_t i = 0; i < item_count; i++)
            s.choosiest_first[i] = &demands[i];
        qsort(s.choosiest_first, item_count, sizeof(const hwt_demand *), compare_demands);
        layout->is_proven_fewest = find_fewest(&s);
        layout->pass_count = s.pass_count;
        layout->items = calloc(s.pass_count, HWT_MAX_COUNTERS * sizeof *layout->items);
    }
    for (size_t i = 0; layout->items && i < s.pass_count * HWT_MAX_COUNTERS; i++)
        layout->items[i] = s.seats[i].item;
    hwt_arena_free(&arena);
    return layout->items != NULL;
}
