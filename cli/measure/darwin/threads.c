#include "measure/darwin/threads.h"

#include "measure/darwin/thread_ids.h"

#include <stdlib.h>
#include <string.h>

void readings_take(readings *r, const hwt_kpc_counts traced)
{
    r->recount[AT_PREVIOUS_TAKE] = r->recount[AT_TAKE];
    r->recount[AT_TAKE] = r->polled;
    memcpy(r->traced[AT_PREVIOUS_TAKE], r->traced[AT_TAKE], sizeof(hwt_kpc_counts));
    memcpy(r->traced[AT_TAKE], traced, sizeof(hwt_kpc_counts));
}

void readings_leave_out(readings *r)
{
    hwt_recount_reading *own = r->recount;
    own[AT_BEGIN].level_count = own[AT_TAKE].level_count;
    for (size_t level = 0; level < HWT_RECOUNT_LEVELS; level++)
        for (size_t i = 0; i < HWT_RECOUNT_FIELDS; i++)
            own[AT_BEGIN].levels[level][i] +=
                own[AT_TAKE].levels[level][i] - own[AT_PREVIOUS_TAKE].levels[level][i];
    for (size_t i = 0; i < HWTALLY_KPC_MAX_COUNTERS; i++)
        r->traced[AT_BEGIN][i] += r->traced[AT_TAKE][i] - r->traced[AT_PREVIOUS_TAKE][i];
}

static watched_thread *thread_of(thread_table *table, uint64_t id, pid_t pid)
{
    size_t index = hwt_map_get(&table->by_id, id);
    if (index != HWT_ABSENT)
        return &table->items[index];
    watched_thread *items =
        hwt_arena_grow(&table->arena, table->items, table->count, sizeof *items);
    if (!items || !hwt_map_put(&table->by_id, id, table->count)) {
        table->arena.failed = true;
        return NULL;
    }
    table->items = items;
    items[table->count] = (watched_thread){.id = id, .pid = pid};
    return &items[table->count++];
}

void thread_table_poll(thread_table *table, const hwt_recount *recount, pid_t pid, bool is_baseline)
{
    size_t count;
    uint64_t *ids = list_thread_ids(pid, &count);
    table->arena.failed |= !ids;
    is_baseline |= table->needs_baseline;
    table->needs_baseline = is_baseline && count == 0;
    for (size_t i = 0; i < table->count; i++)
        table->items[i].is_alive = false;
    for (size_t i = 0; ids && i < count; i++) {
        hwt_recount_reading reading;
        watched_thread *thread = thread_of(table, ids[i], pid);
        if (!thread)
            continue;
        thread->needs_baseline |= is_baseline;
        if (hwt_recount_read_thread(recount, pid, ids[i], &reading))
            continue;
        thread->was_polled = thread->is_alive = true;
        thread->counts.polled = reading;
        if (thread->needs_baseline)
            thread->counts.recount[AT_BEGIN] = thread->counts.recount[AT_TAKE] = reading;
        thread->needs_baseline = false;
    }
    free(ids);
}

void thread_table_take(thread_table *table, const thread_totals *totals)
{
    for (size_t i = 0; i < totals->thread_count; i++) {
        const traced_thread *traced = &totals->threads[i];
        if (!traced->is_launchers && (!traced->is_for_exec || traced->has_exec))
            thread_of(table, traced->id, traced->pid);
    }
    for (size_t i = 0; i < table->count; i++) {
        watched_thread *thread = &table->items[i];
        hwt_kpc_counts counts = {0};
        thread->was_traced = thread_totals_of(totals, thread->id, counts, &thread->is_whole_life);
        readings_take(&thread->counts, counts);
    }
}

void thread_table_free(thread_table *table)
{
    hwt_map_free(&table->by_id);
    hwt_arena_free(&table->arena);
    *table = (thread_table){0};
}
