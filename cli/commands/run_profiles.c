#include "commands/run_profiles.h"

#include "profile/causes.h"
#include "profile/edit.h"
#include "profile/table.h"
#include "results/compare.h"
#include "support/source.h"

static void add_run_profile(hwt_arena *arena, hwt_measurement *benchmark, const hwt_tally *tally,
                            const hwt_measurement *whole)
{
    profile_builder b = builder_start(arena, 1);
    b.drops_offsets = true;
    profile_copy(&b, 0, whole,
                 &(copy_options){.thread = section_thread_name(arena, benchmark->name)});
    const hwt_profile *p = builder_finish(&b);
    hwt_tally *total = hwt_arena_array(arena, 1, sizeof *total);
    hwt_measurement *m = hwt_measurements_add(arena, &benchmark->run_profiles, NULL);
    if (!p || !total || !m)
        return;
    hwtally_value value = hwt_tally_get(tally);
    value.count = sum_of(p, 0).value;
    *total = (hwt_tally){.name = tally->name, .native = tally->native, .unit = tally->unit};
    hwt_tally_set(total, &value);
    *m = (hwt_measurement){.name = benchmark->name,
                           .kind = HWT_PROFILE,
                           .events = total,
                           .event_count = 1,
                           .profile = p};
}

void add_run_profiles(hwt_results *results, simulated_sampler *sampler,
                      const hwt_event_list *events)
{
    const hwt_measurements *all = &results->measurements;
    hwt_measurement whole = {.kind = HWT_PROFILE, .event_count = 1};
    for (hwt_measurement *m = all->items; m < all->items + all->count; m++) {
        for (size_t i = 0; m->kind == HWT_BENCHMARK && i < events->count; i++) {
            const hwt_tally *tally = hwt_find_tally(m, events->items[i].name);
            if (!tally || tally->status != HWTALLY_SIMULATED)
                continue;
            if (!whole.profile)
                whole.profile = simulated_sampler_finish(sampler, &results->warnings);
            results->arena.failed |= !whole.profile;
            if (results->arena.failed)
                return;
            whole.events = m->events + (tally - m->events);
            whole.profile_event = i;
            add_run_profile(&results->arena, m, tally, &whole);
        }
    }
}

static explained_side side_of(const hwt_measurement *benchmark, const char *event)
{
    const hwt_measurements *all = &benchmark->run_profiles;
    double work = hwt_work_of(benchmark, NULL);
    for (size_t i = 0; i < all->count && work >= 1 && work < 0x1p63; i++)
        if (hwt_find_tally(&all->items[i], event))
            return (explained_side){.profile = &all->items[i], .work = (uint64_t)work};
    return (explained_side){0};
}

void explain_by_run_profiles(hwt_results *results, size_t first, const hwt_measurement *old,
                             const hwt_measurement *new, const gate *g)
{
    for (size_t i = first; i < results->comparison_count; i++) {
        hwt_comparison *c = &results->comparisons[i];
        explained_side before = side_of(old, c->event), after = side_of(new, c->event);
        if (before.profile && after.profile && gate_finds_change(g, c))
            c->explanation = find_causes(before, after, read_source_line, false, &results->arena);
    }
}
