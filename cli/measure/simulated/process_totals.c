/*
 * A forked child starts with its parent's counts, and an exec throws them away. A dump just before
 * each puts both right. Where there was none, counts are left out rather than added twice.
 */
#include "measure/simulated/process_totals.h"

/* One program in one process. Later dumps give no pid, but begin where the last one ended. */
typedef struct lineage {
    uint64_t from, to, first_thread;
    bool is_forked, has_threads, has_ended;
    costs at_end;
} lineage;

static void put(process_totals *a, hwt_map *map, uint64_t key, size_t value)
{
    a->arena.failed |= !hwt_map_put(map, key, value);
}

static lineage *begin_lineage(process_totals *a, const dump *d)
{
    for (size_t i = 0; i < a->region_count; i++)
        if (a->regions[i].pid == d->pid)
            a->regions[i].pid = 0;
    lineage *all = hwt_arena_grow(&a->arena, a->lineages, a->lineage_count, sizeof *all);
    if (!all)
        return NULL;
    a->lineages = all;
    all[a->lineage_count] = (lineage){.first_thread = d->thread, .is_forked = d->from > 0};
    a->programs += d->from == 0;
    a->children += d->from > 0;
    return &all[a->lineage_count++];
}

/* A process ends with a dump for each of its threads, all with the same pid and range. */
static bool is_further_thread(const dump *d)
{
    return d->trigger == DUMP_AT_END && d->thread > 1;
}

/* Processes that have done just the same may be taken for each other, which changes no sum. */
static lineage *find_lineage(const process_totals *a, const dump *d)
{
    for (size_t i = a->lineage_count; i-- > 0;) {
        lineage *l = &a->lineages[i];
        if (is_further_thread(d) ? l->has_ended && l->from == d->from && l->to == d->to
                                 : !l->has_ended && l->to == d->from)
            return l;
    }
    return NULL;
}

static bool was_announced(const process_totals *a, const dump *first)
{
    return first->from ? hwt_map_get(&a->fork_points, first->from) != HWT_ABSENT
                       : a->programs <= a->by_trigger[DUMP_BEFORE_EXEC];
}

/* What a thread has dumped since its last mark, which belongs to the stretch that the next ends. */
static costs *carry_of(process_totals *a, const lineage *l, uint64_t thread)
{
    uint64_t key = (uint64_t)(l - a->lineages) << 32 ^ thread;
    size_t index = hwt_map_get(&a->carry_by_key, key);
    if (index != HWT_ABSENT)
        return &a->carries[index];
    costs *all = hwt_arena_grow(&a->arena, a->carries, a->carry_count, sizeof *all);
    if (!all)
        return NULL;
    a->carries = all;
    put(a, &a->carry_by_key, key, a->carry_count);
    return &all[a->carry_count++];
}

static region_cost *region_of(process_totals *a, const dump *d)
{
    uint64_t key = d->mark.pid << 42 ^ d->mark.thread << 20 ^ d->mark.region;
    size_t index;
    for (; (index = hwt_map_get(&a->region_by_key, key)) != HWT_ABSENT; key++) {
        region_cost *known = &a->regions[index];
        if (known->pid == d->mark.pid && known->thread == d->mark.thread &&
            known->region == d->mark.region)
            return known;
    }
    region_cost *all = hwt_arena_grow(&a->arena, a->regions, a->region_count, sizeof *all);
    if (!all)
        return NULL;
    a->regions = all;
    all[a->region_count] =
        (region_cost){.pid = d->mark.pid, .thread = d->mark.thread, .region = d->mark.region};
    put(a, &a->region_by_key, key, a->region_count);
    return &all[a->region_count++];
}

static void add_to_stretch(process_totals *a, const lineage *l, const dump *d)
{
    costs *carry = carry_of(a, l, d->thread);
    if (!carry)
        return;
    costs_add(carry, &d->costs);
    region_cost *region = d->trigger == DUMP_AT_MARK ? region_of(a, d) : NULL;
    if (!region)
        return;
    costs_add(&region->sum, carry);
    region->latest = *carry;
    *carry = (costs){0};
}

/*
 * When threads are kept apart, a dump before a fork covers only the caller. So the threads that a
 * child lists at its end may be copies of its parent's, and none of them is counted.
 */
static void add_further_thread(process_totals *a, lineage *l, const dump *d)
{
    if (!l->is_forked) {
        costs_add(&a->total, &d->costs);
        return;
    }
    for (size_t i = 0; i < COST_KINDS; i++)
        a->total.of[i] -= l->at_end.of[i];
    l->at_end = (costs){0};
    a->gap = GAP_THREADS;
}

void process_totals_add(void *context, const dump *d)
{
    process_totals *a = context;
    a->dump_count++;
    bool is_first = d->pid && !is_further_thread(d);
    bool counts = !is_first || was_announced(a, d);
    lineage *l = is_first ? begin_lineage(a, d) : find_lineage(a, d);
    if (!l || !counts)
        a->gap = GAP_UNSEEN_CALL;
    if (!l)
        return;
    if (l->has_ended) {
        add_further_thread(a, l, d);
        return;
    }
    l->from = d->from;
    l->to = d->to;
    l->has_threads |= d->thread != l->first_thread;
    l->has_ended = d->trigger == DUMP_AT_END;
    a->by_trigger[d->trigger]++;
    if (d->trigger >= DUMP_BEFORE_FORK)
        put(a, &a->fork_points, d->to, 0);
    if (d->trigger == DUMP_BEFORE_EXEC && l->has_threads)
        a->gap = GAP_THREADS;
    if (counts)
        costs_add(&a->total, &d->costs);
    if (counts && l->has_ended)
        l->at_end = d->costs;
    add_to_stretch(a, l, d);
}

dump_gap process_totals_find_gap(const process_totals *a, uint64_t programs)
{
    const uint64_t *seen = a->by_trigger;
    uint64_t outer = seen[DUMP_BEFORE_FORK], inner = seen[DUMP_BEFORE_INNER_FORK];
    uint64_t forks = seen[DUMP_BEFORE_SPAWN] + (outer > inner ? outer : inner);
    if (a->gap)
        return a->gap;
    if (seen[DUMP_AT_END] < 1 + forks)
        return GAP_NO_END;
    bool is_balanced =
        seen[DUMP_AT_END] == 1 + forks && a->children == forks && a->programs == programs;
    return is_balanced ? GAP_NONE : GAP_UNSEEN_CALL;
}

void process_totals_free(process_totals *a)
{
    hwt_map_free(&a->region_by_key);
    hwt_map_free(&a->carry_by_key);
    hwt_map_free(&a->fork_points);
    hwt_arena_free(&a->arena);
    *a = (process_totals){0};
}
