#include "commands/explain.h"

#include "profile/causes.h"
#include "results/compare.h"
#include "support/source.h"

#include <string.h>

variant_profile *open_profiles(pairing *c)
{
    hwt_arena *arena = &c->results.arena;
    variant_profile *all = c->runner.meter->has_records
                               ? hwt_arena_array(arena, c->variants.count, sizeof *all)
                               : NULL;
    for (size_t i = 0; all && i < c->variants.count; i++) {
        all[i].variant = &c->variants.items[i];
        if (simulated_sampler_open(&all[i].sampler, &c->request.events, &all[i].arena))
            c->variants.items[i].listener = &all[i].sampler.listener;
        all[i].sampler.tree = c->variants.items[i].tree;
    }
    return all;
}

void close_profiles(const pairing *c, variant_profile *all)
{
    for (size_t i = 0; all && i < c->variants.count; i++) {
        simulated_sampler_close(&all[i].sampler);
        hwt_arena_free(&all[i].arena);
    }
}

static const hwt_measurement *find_benchmark(const variant *one, const char *compared_name)
{
    size_t prefix = strlen(one->name) + strlen(": ");
    for (size_t i = 0; i < one->regions.count && strlen(compared_name) >= prefix; i++) {
        const hwt_measurement *m = &one->regions.items[i];
        if (m->kind == HWT_BENCHMARK && strcmp(m->name, compared_name + prefix) == 0)
            return m;
    }
    return NULL;
}

/* Returns false if memory ran out. room must outlive the side. */
static bool describe_side(variant_profile *p, const char *compared_name, const char *event,
                          hwt_results *results, hwt_measurement *room, explained_side *side)
{
    hwt_strings warnings = {0};
    if (!p->named && !p->arena.failed)
        p->named = simulated_sampler_finish(&p->sampler, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        hwt_strings_add_once(&results->arena, &results->warnings, warnings.items[i]);
    results->arena.failed |= !p->named;
    const hwt_measurement *whole = &p->variant->result;
    const hwt_measurement *benchmark = find_benchmark(p->variant, compared_name);
    size_t index = (size_t)(hwt_find_tally(whole, event) - whole->events);
    *room = (hwt_measurement){.name = compared_name,
                              .kind = HWT_PROFILE,
                              .events = &whole->events[index],
                              .event_count = 1,
                              .profile = p->named,
                              .profile_event = index};
    *side = (explained_side){
        room, benchmark ? section_thread_name(&results->arena, benchmark->name) : NULL,
        benchmark ? (uint64_t)hwt_work_of(benchmark, NULL) : 1, p->variant->tree};
    return p->named;
}

static bool has_change_in_region(const hwt_results *results, size_t whole, const gate *g)
{
    const hwt_comparison *all = results->comparisons;
    for (size_t i = whole; i < results->comparison_count; i++)
        if (strcmp(all[i].event, all[whole].event) == 0 && gate_finds_change(g, &all[i]))
            return true;
    return false;
}

void explain_variants(hwt_results *results, size_t first, variant_profile *baseline,
                      variant_profile *candidate, const gate *g, bool keeps_profiles)
{
    const char *last_explained = NULL;
    for (size_t i = first; i < results->comparison_count; i++) {
        hwt_comparison *c = &results->comparisons[i];
        bool is_whole = strcmp(c->candidate, candidate->variant->name) == 0;
        bool has_change =
            is_whole ? has_change_in_region(results, i, g)
                     : gate_finds_change(g, c) && find_benchmark(candidate->variant, c->candidate);
        hwt_measurement room[2];
        explained_side old, new;
        if (!has_change || c->status != HWTALLY_SIMULATED ||
            !hwt_find_tally(&candidate->variant->result, c->event) ||
            !describe_side(baseline, c->baseline, c->event, results, &room[0], &old) ||
            !describe_side(candidate, c->candidate, c->event, results, &room[1], &new))
            continue;
        c->explanation = find_causes(old, new, read_source_line,
                                     keeps_profiles && !hwt_same_text(last_explained, c->candidate),
                                     &results->arena);
        last_explained = c->candidate;
    }
}
