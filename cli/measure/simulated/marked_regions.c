#include "measure/simulated/marked_regions.h"

#include "regions/protocol.h"
#include "simulated/events.h"

/* A region, or one of its threads. */
typedef struct share {
    hwt_costs self, total;
    bool is_reported;
} share;

typedef struct filling {
    hwt_measurements *all;
    const hwt_event_list *events;
    const hwtally_error *damage;
    size_t *parents;
    share **shares; /* by region: one for each thread listed, and then the whole */
    hwt_map by_id;
    hwt_costs empty;
    hwt_arena scratch;
} filling;

/* The regions come in the order of their tree. */
static void index_regions(filling *f)
{
    size_t count = f->all->count;
    const hwt_measurement *regions = f->all->items;
    f->parents = hwt_arena_array(&f->scratch, count, sizeof *f->parents);
    f->shares = hwt_arena_array(&f->scratch, count, sizeof(share *));
    for (size_t i = 0; i < count && !f->scratch.failed; i++) {
        size_t parent = i ? i - 1 : HWT_ABSENT;
        while (parent != HWT_ABSENT && regions[parent].path.count >= regions[i].path.count)
            parent = f->parents[parent];
        f->parents[i] = parent;
        f->shares[i] = hwt_arena_array(&f->scratch, regions[i].threads.count + 1, sizeof(share));
        f->scratch.failed |= !hwt_map_put(&f->by_id, regions[i].id, i);
    }
}

static void add_share(share *s, const region_cost *cost, bool is_own)
{
    hwt_costs_add(&s->total, &cost->sum);
    if (is_own)
        hwt_costs_add(&s->self, &cost->sum);
    s->is_reported |= is_own;
}

static void add_cost(filling *f, const region_cost *cost)
{
    /* The last of the empty calls is the one that finds the caches warm. */
    if (cost->label.region == HWT_SIMULATED_EMPTY_REGION)
        f->empty = cost->latest;
    size_t own = hwt_map_get(&f->by_id, cost->label.region + 1);
    for (size_t i = own; i != HWT_ABSENT; i = f->parents[i]) {
        const hwt_measurements *rows = &f->all->items[i].threads;
        add_share(&f->shares[i][rows->count], cost, i == own);
        for (size_t row = 0; row < rows->count; row++)
            if (rows->items[row].id == cost->label.thread)
                add_share(&f->shares[i][row], cost, i == own);
    }
}

static bool release_1_0_says_left_open(const hwt_measurement *m)
{
    return m->event_count && hwt_same_text(m->events[0].reason, HWT_LEFT_OPEN_IN_RELEASE_1_0);
}

/* Clears was_left_open, which the values' status replaces. */
static void fill(const filling *f, hwt_measurement *m, const share *s)
{
    for (size_t i = 0; i < m->event_count && i < f->events->count; i++) {
        const hwt_event *event = &f->events->items[i];
        hwtally_value value = hwt_simulated_value(event, &s->total);
        if (!m->calls)
            hwt_value_degrade(&value, HWTALLY_UNAVAILABLE, "the region has begun, but never ended",
                              "end it before the program does");
        if (!s->is_reported)
            hwt_value_degrade(&value, HWTALLY_UNAVAILABLE, "Valgrind reported nothing for this",
                              "run the program itself under --simulate, with no other tool");
        if (m->was_left_open)
            hwt_value_degrade(&value, HWTALLY_PARTIAL, "a call of the region was left open",
                              "end every region, or use HWTALLY_REGION");
        if (f->damage->code)
            hwt_value_degrade(&value, HWTALLY_PARTIAL, f->damage->cause, f->damage->remedy);
        hwt_tally *tally = &m->events[i];
        hwt_tally_set(tally, &value);
        tally->native = event->backend ? event->native : NULL;
        tally->self_sum = tally->divisor ? hwt_simulated_value(event, &s->self).count : 0;
        tally->empty_cost = hwt_simulated_value(event, &f->empty).count;
    }
    m->was_left_open = false;
}

void fill_marked_regions(hwt_results *regions, uint64_t pid, const region_costs *costs,
                         const hwt_event_list *events, const hwtally_error *damage)
{
    /* Only such a report numbers its regions. */
    if (regions->measurements.count == 0 || !regions->measurements.items->id)
        return;
    filling f = {.all = &regions->measurements, .events = events, .damage = damage};
    index_regions(&f);
    for (size_t i = 0; i < costs->count && !f.scratch.failed; i++)
        if (costs->items[i].label.pid == pid)
            add_cost(&f, &costs->items[i]);
    for (size_t i = 0; i < f.all->count && !f.scratch.failed; i++) {
        hwt_measurement *region = &f.all->items[i];
        region->was_left_open |= release_1_0_says_left_open(region);
        for (size_t row = 0; row < region->threads.count; row++) {
            hwt_measurement *thread = &region->threads.items[row];
            thread->was_left_open |= release_1_0_says_left_open(thread);
            region->was_left_open |= thread->was_left_open;
            fill(&f, thread, &f.shares[i][row]);
        }
        fill(&f, region, &f.shares[i][region->threads.count]);
    }
    regions->arena.failed |= f.scratch.failed;
    hwt_map_free(&f.by_id);
    hwt_arena_free(&f.scratch);
}
