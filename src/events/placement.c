#include "events/placement.h"

#include "base/text.h"

int hwt_demand_compare(const hwt_demand *a, const hwt_demand *b)
{
    int by_counter_count = __builtin_popcount(a->allowed) - __builtin_popcount(b->allowed);
    if (by_counter_count)
        return by_counter_count;
    if (a->allowed != b->allowed)
        return a->allowed < b->allowed ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

/* Bipartite matching: takes the lowest free counter, or else moves an earlier demand elsewhere. */
static bool place_demand(const hwt_demand *demand, const hwt_demand *assigned[HWT_MAX_COUNTERS],
                         uint32_t *tried)
{
    for (int counter = 0; counter < HWT_MAX_COUNTERS; counter++) {
        if ((demand->allowed >> counter & 1) && !assigned[counter]) {
            assigned[counter] = demand;
            return true;
        }
    }
    for (int counter = 0; counter < HWT_MAX_COUNTERS; counter++) {
        if (!((demand->allowed & ~*tried) >> counter & 1))
            continue;
        *tried |= UINT32_C(1) << counter;
        if (place_demand(assigned[counter], assigned, tried)) {
            assigned[counter] = demand;
            return true;
        }
    }
    return false;
}

static const hwt_demand *next_in_order(const hwt_demand *demands, size_t count,
                                       const hwt_demand *previous)
{
    const hwt_demand *next = NULL;
    for (size_t i = 0; i < count; i++)
        if ((!previous || hwt_demand_compare(&demands[i], previous) > 0) &&
            (!next || hwt_demand_compare(&demands[i], next) < 0))
            next = &demands[i];
    return next;
}

bool hwt_place(hwt_demand *demands, size_t count, uint32_t *contested)
{
    const hwt_demand *assigned[HWT_MAX_COUNTERS] = {0};
    for (const hwt_demand *next = NULL; (next = next_in_order(demands, count, next));) {
        *contested = 0;
        if (!place_demand(next, assigned, contested))
            return false;
    }
    for (int counter = 0; counter < HWT_MAX_COUNTERS; counter++)
        for (size_t i = 0; assigned[counter] && i < count; i++)
            if (hwt_demand_compare(&demands[i], assigned[counter]) == 0)
                demands[i].counter = counter;
    return true;
}

void hwt_format_counters(char *out, size_t size, uint32_t counters)
{
    out[0] = '\0';
    for (int first = 0; first < HWT_MAX_COUNTERS; first++) {
        if (!(counters >> first & 1))
            continue;
        int last = first;
        while (last + 1 < HWT_MAX_COUNTERS && counters >> (last + 1) & 1)
            last++;
        hwt_append(out, size, "%s%d", *out ? "," : "", first);
        if (last > first)
            hwt_append(out, size, "-%d", last);
        first = last;
    }
}
