#include "profile/edit.h"

#include "profile/functions.h"
#include "support/errors.h"

#include <string.h>

int profiles_merge(profile_merger *p, hwt_merger *merger, const hwt_results *added,
                   const char *path, hwtally_error *err)
{
    hwt_arena *arena = &merger->results.arena;
    for (size_t i = 0; i < added->measurements.count; i++) {
        const hwt_measurement *m = &added->measurements.items[i];
        size_t index = m->profile ? hwt_merger_place_like(merger, m) : HWT_ABSENT;
        if (index == HWT_ABSENT)
            continue;
        if (merger->results.measurements.items[index].event_count > 1)
            return fail_usage(err, "report them apart",
                              "%.300s and an earlier profile of that name sampled different events",
                              path);
        while (p->count <= index &&
               (p->builders = hwt_arena_grow(arena, p->builders, p->count, sizeof *p->builders)))
            p->count++;
        if (!p->builders) {
            p->count = 0;
            return hwt_fail_no_memory(err);
        }
        p->builders[index].arena = arena;
        builder_add_profile(&p->builders[index], m->profile, NULL);
    }
    return HWTALLY_OK;
}

void profiles_finish_merging(profile_merger *p, hwt_merger *merger)
{
    for (size_t i = 0; i < p->count; i++)
        if (p->builders[i].arena)
            merger->results.measurements.items[i].profile = builder_finish(&p->builders[i]);
    *p = (profile_merger){0};
}

int profiles_keep_thread(hwt_results *results, const char *thread, hwtally_error *err)
{
    bool is_found = false;
    for (size_t i = 0; i < results->measurements.count; i++) {
        hwt_measurement *m = &results->measurements.items[i];
        if (!m->profile)
            continue;
        profile_builder b = {.arena = &results->arena};
        builder_add_profile(&b, m->profile, thread);
        if (!(m->profile = builder_finish(&b)))
            return hwt_fail_no_memory(err);
        is_found |= m->profile->stack_count > 0;
        m->events->sum = 0;
        for (size_t s = 0; s < m->profile->stack_count; s++)
            m->events->sum += (hwt_u128)m->profile->stacks[s].value * m->events->divisor;
        m->events->runs = NULL;
        m->events->run_count = 0;
        m->sources.count = 0;
        hwt_warn(&results->arena, m, "this is only the part from the thread '%.200s'", thread);
    }
    if (!is_found)
        return fail_usage(err, "give an id or a name as the report without --thread lists them",
                          "no sample is from a thread '%.200s'", thread);
    return HWTALLY_OK;
}

static bool has_module(const hwt_profile *p, const char *name)
{
    for (size_t i = 0; i < p->frame_count; i++)
        if (strcmp(base_name(p->frames[i].module), name) == 0)
            return true;
    return false;
}

static bool is_shared_library(const char *name)
{
    return *name == '[' || strstr(name, ".so.") || hwt_ends_with_fold(name, ".so") ||
           hwt_ends_with_fold(name, ".dylib");
}

/* The one program that has named functions in p and is not in the other profile, or NULL. */
static const char *own_program(const hwt_profile *p, const hwt_profile *other)
{
    const char *found = NULL, *previous = NULL;
    for (size_t i = 0; i < p->frame_count; i++) {
        const char *module = p->frames[i].module;
        if (!p->frames[i].function || is_shared_library(base_name(module)) ||
            hwt_same_text(module, previous) || hwt_same_text(module, found))
            continue;
        previous = module;
        if (has_module(other, base_name(module)))
            continue;
        if (found)
            return NULL;
        found = module;
    }
    return found;
}

void profiles_match_programs(hwt_profile *old, const hwt_profile *new, hwt_results *results)
{
    const char *before = own_program(old, new), *after = own_program(new, old);
    if (!before || !after)
        return;
    for (size_t i = 0; i < old->frame_count; i++)
        if (old->frames[i].function && strcmp(old->frames[i].module, before) == 0)
            old->frames[i].module = after;
    char text[640];
    hwt_format(text, sizeof text, "'%.255s' is taken for an earlier build of '%.255s'",
               base_name(before), base_name(after));
    hwt_strings_add_once(&results->arena, &results->warnings, text);
}
