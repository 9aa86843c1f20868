/*
 * A forked child starts with its parent's counts, and an exec throws them away. A dump just before
 * each corrects both. Where there was none, counts are left out rather than added twice.
 */
#include "measure/simulated/process_totals.h"

/*
 * A process image: one program in one process. Only its first dump has a pid; each later one is
 * matched by starting at the basic block where the previous one ended.
 */
typedef struct process_image {
    uint64_t from, to, first_thread;
    bool is_forked, has_threads, has_ended;
    hwt_costs at_end;
} process_image;

static void put(process_totals *totals, hwt_map *map, uint64_t key, size_t value)
{
    totals->arena.failed |= !hwt_map_put(map, key, value);
}

static process_image *begin_image(process_totals *totals, const dump *d)
{
    region_costs_forget(&totals->regions, d->pid);
    process_image *all =
        hwt_arena_grow(&totals->arena, totals->images, totals->image_count, sizeof *all);
    if (!all)
        return NULL;
    totals->images = all;
    all[totals->image_count] = (process_image){.first_thread = d->thread, .is_forked = d->from > 0};
    totals->programs += d->from == 0;
    totals->children += d->from > 0;
    return &all[totals->image_count++];
}

/* A process ends with a dump for each of its threads, all with the same pid and range. */
static bool is_further_thread(const dump *d)
{
    return d->trigger == DUMP_AT_END && d->thread > 1;
}

/* Processes with equal block counts may be confused with each other, which changes no sum. */
static process_image *find_image(const process_totals *totals, const dump *d)
{
    for (size_t i = totals->image_count; i-- > 0;) {
        process_image *image = &totals->images[i];
        if (is_further_thread(d) ? image->has_ended && image->from == d->from && image->to == d->to
                                 : !image->has_ended && image->to == d->from)
            return image;
    }
    return NULL;
}

static bool follows_parent_dump(const process_totals *totals, const dump *first)
{
    return first->from ? hwt_map_get(&totals->fork_points, first->from) != HWT_ABSENT
                       : totals->programs <= totals->by_trigger[DUMP_BEFORE_EXEC];
}

/* Returns what a thread has dumped since its last mark. The next mark adds that to a region. */
static hwt_costs *pending_of(process_totals *totals, const process_image *image, uint64_t thread)
{
    uint64_t key = (uint64_t)(image - totals->images) << 32 ^ thread;
    size_t index = hwt_map_get(&totals->pending_by_key, key);
    if (index != HWT_ABSENT)
        return &totals->pending_costs[index];
    hwt_costs *all =
        hwt_arena_grow(&totals->arena, totals->pending_costs, totals->pending_count, sizeof *all);
    if (!all)
        return NULL;
    totals->pending_costs = all;
    put(totals, &totals->pending_by_key, key, totals->pending_count);
    return &all[totals->pending_count++];
}

static void add_to_region(process_totals *totals, const process_image *image, const dump *d)
{
    hwt_costs *pending = pending_of(totals, image, d->thread);
    if (!pending)
        return;
    hwt_costs_add(pending, &d->costs);
    if (d->trigger != DUMP_AT_MARK)
        return;
    region_costs_add(&totals->regions, d->mark, pending);
    *pending = (hwt_costs){0};
}

/*
 * With --separate-threads, a dump before a fork covers only the caller. So the threads that a child
 * lists at its end may be copies of its parent's, and none of them is counted.
 */
static void add_further_thread(process_totals *totals, process_image *image, const dump *d)
{
    if (!image->is_forked) {
        hwt_costs_add(&totals->total, &d->costs);
        return;
    }
    for (size_t i = 0; i < HWT_COST_COUNT; i++)
        totals->total.of[i] -= image->at_end.of[i];
    image->at_end = (hwt_costs){0};
    totals->gap = GAP_THREADS;
}

void process_totals_add(void *context, const dump *d)
{
    process_totals *totals = context;
    totals->dump_count++;
    bool is_first = d->pid && !is_further_thread(d);
    bool counts = !is_first || follows_parent_dump(totals, d);
    process_image *image = is_first ? begin_image(totals, d) : find_image(totals, d);
    if (!image || !counts)
        totals->gap = GAP_UNSEEN_CALL;
    if (!image)
        return;
    if (image->has_ended) {
        add_further_thread(totals, image, d);
        return;
    }
    image->from = d->from;
    image->to = d->to;
    image->has_threads |= d->thread != image->first_thread;
    image->has_ended = d->trigger == DUMP_AT_END;
    totals->by_trigger[d->trigger]++;
    if (d->trigger >= DUMP_BEFORE_FORK)
        put(totals, &totals->fork_points, d->to, 0);
    if (d->trigger == DUMP_BEFORE_EXEC && image->has_threads)
        totals->gap = GAP_THREADS;
    if (counts)
        hwt_costs_add(&totals->total, &d->costs);
    if (counts && image->has_ended)
        image->at_end = d->costs;
    add_to_region(totals, image, d);
}

dump_gap process_totals_find_gap(const process_totals *totals, uint64_t programs)
{
    const uint64_t *seen = totals->by_trigger;
    uint64_t outer = seen[DUMP_BEFORE_FORK], inner = seen[DUMP_BEFORE_INNER_FORK];
    uint64_t forks = seen[DUMP_BEFORE_SPAWN] + (outer > inner ? outer : inner);
    if (totals->gap)
        return totals->gap;
    if (seen[DUMP_AT_END] < 1 + forks)
        return GAP_NO_END;
    bool is_balanced =
        seen[DUMP_AT_END] == 1 + forks && totals->children == forks && totals->programs == programs;
    return is_balanced ? GAP_NONE : GAP_UNSEEN_CALL;
}

void process_totals_free(process_totals *totals)
{
    region_costs_free(&totals->regions);
    hwt_map_free(&totals->pending_by_key);
    hwt_map_free(&totals->fork_points);
    hwt_arena_free(&totals->arena);
    *totals = (process_totals){0};
}
