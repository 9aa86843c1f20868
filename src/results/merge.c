#include "results/merge.h"

#include "events/names.h"
#include "results/cores.h"

#include <stdlib.h>
#include <string.h>

/* Measurements whose seeds differ are kept apart. */
static size_t find_at(const hwt_merger *merger, hwt_kind kind, size_t parent, const char *name,
                      uint64_t seed, uint64_t *key)
{
    for (*key = hwt_hash_text(seed + (uint64_t)parent * 4 + kind, name);; ++*key) {
        size_t index = hwt_map_get(&merger->by_key, *key);
        if (index == HWT_ABSENT)
            return index;
        const hwt_measurement *known = &merger->results.measurements.items[index];
        if (known->kind == kind && merger->parents[index] == parent &&
            strcmp(known->name, name) == 0)
            return index;
    }
}

size_t hwt_merger_find(const hwt_merger *merger, hwt_kind kind, size_t parent, const char *name)
{
    uint64_t key;
    return find_at(merger, kind, parent, name, 0, &key);
}

static size_t place_at(hwt_merger *merger, hwt_kind kind, size_t parent, const char *name,
                       uint64_t seed)
{
    uint64_t key;
    size_t index = find_at(merger, kind, parent, name, seed, &key);
    if (index != HWT_ABSENT)
        return index;
    hwt_arena *arena = &merger->results.arena;
    hwt_measurements *all = &merger->results.measurements;
    index = all->count;
    size_t depth = parent == HWT_ABSENT ? 0 : all->items[parent].path.count;
    const char **path = hwt_arena_array(arena, depth + 1, sizeof *path);
    size_t *parents = hwt_arena_grow(arena, merger->parents, index, sizeof *parents);
    const char *copy = hwt_arena_copy(arena, name);
    hwt_measurement *added = arena->failed ? NULL : hwt_measurements_extend(arena, all);
    if (!added || !hwt_map_put(&merger->by_key, key, index)) {
        all->count = index;
        arena->failed = true;
        return HWT_ABSENT;
    }
    merger->parents = parents;
    parents[index] = parent;
    added->name = copy;
    added->kind = kind;
    for (size_t i = 0; i <= depth; i++)
        path[i] = i < depth ? all->items[parent].path.items[i] : added->name;
    if (kind == HWT_REGION)
        added->path = (hwt_strings){path, depth + 1};
    return index;
}

size_t hwt_merger_place(hwt_merger *merger, hwt_kind kind, size_t parent, const char *name)
{
    return place_at(merger, kind, parent, name, 0);
}

/* A profile has a measurement for each event, all of one name. */
static uint64_t seed_of(const hwt_measurement *m)
{
    if (m->kind != HWT_PROFILE || m->event_count == 0)
        return 0;
    const char *event = m->events->name;
    hwt_portable_id id = hwt_portable_of_name(event);
    uint64_t seed = id;
    for (const char *c = id ? event + strcspn(event, ":") : event; *c; c++)
        seed = seed * 131 + (unsigned char)hwt_lower(*c);
    /* Events of different units are different, even if name= gave them one name. */
    return (seed * 131 + m->events->unit) * 4;
}

size_t hwt_merger_place_like(hwt_merger *merger, const hwt_measurement *measurement)
{
    size_t parent = HWT_ABSENT;
    for (size_t i = 0; i + 1 < measurement->path.count; i++)
        parent = hwt_merger_place(merger, HWT_REGION, parent, measurement->path.items[i]);
    return place_at(merger, measurement->kind, parent, measurement->name, seed_of(measurement));
}

static const hwtally_value not_everywhere = {.reason = "only some of the merged results counted it",
                                             .remedy = "count the same events everywhere"};

static hwt_tally blank_like(hwt_arena *arena, const hwt_tally *tally)
{
    return (hwt_tally){.name = hwt_arena_share(arena, tally->name), .unit = tally->unit};
}

/* Rounded like the total, so that self equals the total in a region with no inner regions. */
static hwt_u128 mean_self(const hwt_tally *tally)
{
    return tally->divisor ? (tally->self_sum + tally->divisor / 2) / tally->divisor : 0;
}

static void add_tally(hwt_arena *arena, hwt_tally *sum, const hwt_tally *part)
{
    hwtally_value value = hwt_tally_get(part);
    bool is_mixed = sum->divisor && part->divisor && sum->modes != part->modes;
    if (is_mixed)
        hwt_value_degrade(&value, HWTALLY_PARTIAL, "its parts cover different processor modes",
                          "give the event a modifier, such as :u");
    hwt_tally_add_part(arena, sum, &value);
    hwt_tally_add_cores_of(arena, sum, part);
    sum->self_sum += mean_self(part);
    if (part->empty_cost > sum->empty_cost)
        sum->empty_cost = part->empty_cost;
    if (!sum->native)
        sum->native = hwt_arena_share(arena, part->native);
}

/* Finds tally's event in another measurement. index is tried first: a name may occur twice. */
static const hwt_tally *counterpart(const hwt_measurement *in, const hwt_tally *tally, size_t index)
{
    bool is_in_place = index < in->event_count && strcmp(in->events[index].name, tally->name) == 0;
    const hwt_tally *found = is_in_place ? &in->events[index] : hwt_find_tally(in, tally->name);
    return found && found->unit == tally->unit ? found : NULL;
}

static hwt_tally *copy_tallies(hwt_arena *arena, const hwt_measurement *m, size_t spare_count)
{
    hwt_tally *events = hwt_arena_array(arena, m->event_count + spare_count, sizeof *events);
    return events && m->event_count ? memcpy(events, m->events, m->event_count * sizeof *events)
                                    : events;
}

static void add_events(hwt_arena *arena, hwt_measurement *sum, const hwt_measurement *part)
{
    size_t known = sum->event_count;
    hwt_tally *events = NULL;
    for (size_t i = 0; i < part->event_count; i++) {
        if (known && counterpart(sum, &part->events[i], i))
            continue;
        events = events ? events : copy_tallies(arena, sum, part->event_count - i);
        hwt_tally blank = blank_like(arena, &part->events[i]);
        if (arena->failed)
            return;
        sum->events = events;
        events[sum->event_count] = blank;
        if (known)
            hwt_tally_add_part(arena, &events[sum->event_count], &not_everywhere);
        sum->event_count++;
    }
    for (size_t i = 0; i < sum->event_count; i++) {
        const hwt_tally *tally = counterpart(part, &sum->events[i], i);
        if (tally)
            add_tally(arena, &sum->events[i], tally);
        else
            hwt_tally_add_part(arena, &sum->events[i], &not_everywhere);
    }
}

/* Like add_events for a sum that has none yet, but in part's own array. */
static void take_tallies(hwt_arena *arena, hwt_measurement *sum, const hwt_measurement *part)
{
    sum->events = part->events;
    sum->event_count = part->event_count;
    for (size_t i = 0; i < part->event_count; i++) {
        hwt_tally tally = part->events[i];
        sum->events[i] = (hwt_tally){.name = tally.name, .unit = tally.unit};
        add_tally(arena, &sum->events[i], &tally);
    }
}

/* What a row keeps of a measurement, with these tallies. */
static hwt_measurement row_like(hwt_arena *arena, const hwt_measurement *row, hwt_tally *events)
{
    return (hwt_measurement){.name = hwt_arena_share(arena, row->name),
                             .events = events,
                             .event_count = row->event_count,
                             .id = row->id,
                             .pid = row->pid,
                             .calls = row->calls,
                             .items = row->items,
                             .bytes = row->bytes,
                             .start_ns = row->start_ns,
                             .was_left_open = row->was_left_open};
}

static void add_row(hwt_arena *arena, hwt_measurements *rows, const hwt_measurement *row,
                    hwt_tally *events)
{
    hwt_measurement copy = row_like(arena, row, events);
    hwt_measurement *place = hwt_measurements_extend(arena, rows);
    if (place)
        *place = copy;
}

/* events may be the row's own. */
static void copy_row_tallies(hwt_arena *arena, hwt_tally *events, const hwt_measurement *row)
{
    for (size_t i = 0; i < row->event_count; i++) {
        hwt_tally tally = row->events[i];
        hwtally_value value = hwt_tally_get(&tally);
        events[i] = blank_like(arena, &tally);
        hwt_tally_add_part(arena, &events[i], &value);
        hwt_tally_add_cores_of(arena, &events[i], &tally);
        events[i].self_sum = mean_self(&tally);
    }
}

void hwt_copy_row(hwt_arena *arena, hwt_measurements *rows, const hwt_measurement *row)
{
    hwt_tally *events = hwt_arena_array(arena, row->event_count, sizeof *events);
    if (!events)
        return;
    copy_row_tallies(arena, events, row);
    add_row(arena, rows, row, events);
}

static bool shares_tallies_with_thread(const hwt_measurement *m)
{
    return m->threads.count == 1 && m->threads.items->events == m->events;
}

/* Must come before any change to m's tallies. */
static void separate_thread(hwt_arena *arena, hwt_measurement *m)
{
    if (!shares_tallies_with_thread(m))
        return;
    hwt_measurement *row = m->threads.items;
    hwt_tally *events = hwt_arena_array(arena, row->event_count, sizeof *events);
    if (!events)
        return;
    copy_row_tallies(arena, events, row);
    row->events = events;
}

/* What the merger may do with the memory of a part. */
typedef enum part_use { PART_COPIED, PART_BORROWED, PART_TAKEN } part_use;

static void take_threads(hwt_arena *arena, hwt_measurement *sum, const hwt_measurement *part)
{
    hwt_measurements *rows = &sum->threads;
    *rows = part->threads;
    if (rows->count > HWT_MOST_THREADS_LISTED)
        rows->count = HWT_MOST_THREADS_LISTED;
    for (size_t i = 0; i < rows->count; i++) {
        hwt_measurement *row = &rows->items[i];
        copy_row_tallies(arena, row->events, row);
        *row = row_like(arena, row, row->events);
    }
}

static void add_events_and_threads(hwt_arena *arena, hwt_measurement *sum,
                                   const hwt_measurement *part, part_use use)
{
    bool is_first = sum->event_count == 0, is_shared = shares_tallies_with_thread(part);
    if (is_first && use == PART_TAKEN && !is_shared) {
        take_tallies(arena, sum, part);
        take_threads(arena, sum, part);
        return;
    }
    separate_thread(arena, sum);
    add_events(arena, sum, part);
    for (size_t i = 0; i < part->threads.count && sum->threads.count < HWT_MOST_THREADS_LISTED;
         i++) {
        const hwt_measurement *row = &part->threads.items[i];
        if (is_shared && is_first)
            add_row(arena, &sum->threads, row, sum->events);
        else if (!is_shared && use == PART_BORROWED)
            add_row(arena, &sum->threads, row, row->events);
        else
            hwt_copy_row(arena, &sum->threads, row);
    }
}

/* The sum counts as one run, with the status of the first part that failed. */
static void add_exit_code(hwt_arena *arena, hwt_measurement *sum, const hwt_measurement *part)
{
    if (!part->exit_codes)
        return;
    if (!sum->exit_codes) {
        sum->exit_codes = hwt_arena_array(arena, 1, sizeof *sum->exit_codes);
        sum->run_count = sum->exit_codes != NULL;
    }
    long failed = hwt_first_failed_run(part);
    if (failed >= 0 && sum->exit_codes && *sum->exit_codes == 0)
        *sum->exit_codes = part->exit_codes[failed];
}

static void merge_part(hwt_merger *merger, size_t index, const hwt_measurement *part,
                       const char *source, part_use use)
{
    if (index == HWT_ABSENT || part->event_count == 0)
        return;
    hwt_arena *arena = &merger->results.arena;
    hwt_measurement *sum = &merger->results.measurements.items[index];
    add_events_and_threads(arena, sum, part, use);
    add_exit_code(arena, sum, part);
    sum->calls += part->calls;
    sum->items += part->items;
    sum->bytes += part->bytes;
    sum->thread_count += part->thread_count;
    sum->variation |= part->variation;
    sum->was_left_open |= part->was_left_open;
    sum->is_removed |= part->is_removed;
    sum->timed_out |= part->timed_out;
    sum->interrupted |= part->interrupted;
    for (size_t i = 0; i < part->sources.count; i++)
        hwt_copy_row(arena, &sum->sources, &part->sources.items[i]);
    if (source && part->sources.count == 0) {
        hwt_measurement row = *part;
        row.name = source;
        row.id = sum->sources.count;
        hwt_copy_row(arena, &sum->sources, &row);
    }
    for (size_t i = 0; i < part->warnings.count; i++)
        hwt_add_warning_from(arena, &sum->warnings, source, part->warnings.items[i]);
}

void hwt_merger_add(hwt_merger *merger, size_t index, const hwt_measurement *part,
                    const char *source)
{
    merge_part(merger, index, part, source, PART_COPIED);
}

static void merge_results(hwt_merger *merger, const hwt_results *results, const char *source,
                          part_use use)
{
    for (size_t i = 0; i < results->measurements.count; i++) {
        const hwt_measurement *part = &results->measurements.items[i];
        merge_part(merger, hwt_merger_place_like(merger, part), part, source, use);
    }
    merger->results.has_lost_regions |= results->has_lost_regions;
    for (size_t i = 0; i < results->warnings.count; i++)
        hwt_add_warning_from(&merger->results.arena, &merger->results.warnings, source,
                             results->warnings.items[i]);
}

void hwt_merger_add_results(hwt_merger *merger, const hwt_results *results, const char *source)
{
    merge_results(merger, results, source, PART_COPIED);
}

void hwt_merger_borrow_results(hwt_merger *merger, const hwt_results *results)
{
    merge_results(merger, results, NULL, PART_BORROWED);
}

/* Later results are copied, or each would leave its memory in the merger for good. */
void hwt_merger_take_results(hwt_merger *merger, hwt_results *results)
{
    hwt_arena *arena = &merger->results.arena;
    hwt_measurements *parts = &results->measurements;
    if (merger->results.measurements.count > 0 || parts->count == 0) {
        merge_results(merger, results, NULL, PART_COPIED);
    } else {
        hwt_arena_adopt(arena, &results->arena);
        merge_results(merger, results, NULL, PART_TAKEN);
        hwt_arena_release(arena, parts->items, parts->count * sizeof *parts->items);
    }
    arena->failed |= results->arena.failed;
    hwt_arena_free(&results->arena);
    *results = (hwt_results){0};
}

/* Parents precede their children, so subtree sizes are summed backwards and placed forwards. */
static bool order_as_tree(hwt_merger *merger)
{
    hwt_measurements *all = &merger->results.measurements;
    size_t *sizes = calloc(all->count + 1, 3 * sizeof *sizes), next_top = 0;
    if (!sizes)
        return false;
    size_t *next_inside = sizes + all->count, *places = next_inside + all->count;
    for (size_t i = all->count; i-- > 0;) {
        sizes[i]++;
        if (merger->parents[i] != HWT_ABSENT)
            sizes[merger->parents[i]] += sizes[i];
    }
    for (size_t i = 0; i < all->count; i++) {
        size_t parent = merger->parents[i];
        size_t *next = parent == HWT_ABSENT ? &next_top : &next_inside[parent];
        places[i] = *next;
        next_inside[i] = *next + 1;
        *next += sizes[i];
    }
    for (size_t i = 0; i < all->count; i++) {
        for (size_t to = places[i]; to != i; to = places[i]) {
            hwt_measurement displaced = all->items[to];
            all->items[to] = all->items[i];
            all->items[i] = displaced;
            places[i] = places[to];
            places[to] = to;
        }
    }
    free(sizes);
    return true;
}

void hwt_mark_partial(hwt_arena *arena, hwt_measurement *region, const char *reason,
                      const char *remedy)
{
    separate_thread(arena, region);
    for (size_t i = 0; i < region->event_count; i++) {
        hwtally_value value = hwt_tally_get(&region->events[i]);
        hwt_value_degrade(&value, HWTALLY_PARTIAL, reason, remedy);
        region->events[i].status = (uint8_t)value.status;
        region->events[i].reason = value.reason;
        region->events[i].remedy = value.remedy;
    }
}

void hwt_mark_incomplete(hwt_arena *arena, hwt_measurement *region)
{
    hwt_mark_partial(arena, region,
                     "a process of the command never reported some or all of its regions",
                     "see the warnings; each process that marks regions must end by exit(), "
                     "before the command ends");
}

hwt_results hwt_merger_finish(hwt_merger *merger)
{
    merger->results.arena.failed |= !order_as_tree(merger);
    hwt_results results = merger->results;
    for (size_t i = 0; i < results.measurements.count; i++) {
        hwt_measurement *m = &results.measurements.items[i];
        hwt_sort_rows(&m->threads);
        if (results.has_lost_regions && m->kind == HWT_REGION)
            hwt_mark_incomplete(&results.arena, m);
    }
    hwt_map_free(&merger->by_key);
    *merger = (hwt_merger){0};
    return results;
}
