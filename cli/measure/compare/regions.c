#include "measure/compare/regions.h"

#include <string.h>

void regions_gather(variant *one, hwt_results *results)
{
    hwt_results own = {.arena = results->arena};
    hwt_measurement *whole = hwt_measurements_add(&own.arena, &own.measurements, NULL);
    if (whole) {
        *whole = one->result;
        collector_finish(&one->collector, &one->series, true, &own);
        one->result = own.measurements.items[0];
        one->regions = (hwt_measurements){own.measurements.items + 1, own.measurements.count - 1};
    }
    /* These would be the counts of the process that ran the last benchmark. */
    if (one->running_benchmark) {
        one->result.event_count = one->result.metric_count = one->result.asked_metric_count = 0;
        one->result.elapsed_ns = one->result.active_ns = 0;
    }
    results->arena = own.arena;
    results->has_lost_regions |= own.has_lost_regions;
    for (size_t i = 0; i < own.warnings.count; i++)
        hwt_add_warning_from(&results->arena, &results->warnings, one->name, own.warnings.items[i]);
}

static const char *label(hwt_arena *arena, const variant *one, const char *name)
{
    size_t size = name ? strlen(one->name) + strlen(name) + sizeof ": " : 1;
    char *text = hwt_arena_array(arena, size, 1);
    if (text && name)
        hwt_format(text, size, "%s: %s", one->name, name);
    return text ? text : "";
}

void regions_save(const variant *one, hwt_results *results)
{
    hwt_arena *arena = &results->arena;
    for (size_t i = 0; i < one->regions.count; i++) {
        const hwt_measurement *region = &one->regions.items[i];
        hwt_strings path = {0};
        hwt_strings_add(
            arena, &path,
            label(arena, one, region->path.count ? region->path.items[0] : region->name));
        for (size_t depth = 1; depth < region->path.count; depth++)
            hwt_strings_add(arena, &path, region->path.items[depth]);
        hwt_measurement *saved = hwt_measurements_add(arena, &results->measurements, NULL);
        if (arena->failed)
            return;
        *saved = *region;
        saved->path = region->path.count ? path : region->path;
        saved->name = path.items[path.count - 1];
    }
}

static bool same_path(const hwt_strings *a, const hwt_strings *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (strcmp(a->items[i], b->items[i]) != 0)
            return false;
    return a->count == b->count;
}

/*
 * Finds of's region at index in another variant. Orders mostly agree, so the search starts there.
 */
static const hwt_measurement *find_like(const variant *in, const variant *of, size_t index)
{
    for (size_t i = 0; i < in->regions.count; i++) {
        const hwt_measurement *region = &in->regions.items[(index + i) % in->regions.count];
        if (same_path(&region->path, &of->regions.items[index].path) &&
            strcmp(region->name, of->regions.items[index].name) == 0)
            return region;
    }
    return NULL;
}

static void warn_of_unmatched(const variant *in, const variant *of, hwt_results *results)
{
    for (size_t i = 0; i < of->regions.count; i++) {
        const char *name =
            find_like(in, of, i) ? NULL : hwt_full_name(&results->arena, &of->regions.items[i]);
        char text[1024];
        if (!name || hwt_strings_have(&in->failed_benchmarks, name))
            continue;
        hwt_format(text, sizeof text, "the %s '%.300s' is in '%.300s' but not in '%.300s'",
                   hwt_kind_name(of->regions.items[i].kind), name, of->name, in->name);
        hwt_add_warning_from(&results->arena, &results->warnings, NULL, text);
    }
}

void regions_compare(const variant *baseline, const variant *candidate, hwt_compare_options how,
                     hwt_results *results)
{
    hwt_arena *arena = &results->arena;
    for (size_t i = 0; i < candidate->regions.count; i++) {
        const hwt_measurement *a = find_like(baseline, candidate, i);
        if (!a)
            continue;
        const char *name = hwt_full_name(arena, a);
        how.baseline_name = label(arena, baseline, name);
        how.candidate_name = label(arena, candidate, name);
        const hwt_measurement *b = &candidate->regions.items[i];
        const char *unit, *baseline_unit;
        hwt_work_of(a, &baseline_unit);
        hwt_work_of(b, &unit);
        hwt_compare_options own = how;
        if (hwt_strings_have(&baseline->failed_benchmarks, a->name) ||
            hwt_strings_have(&candidate->failed_benchmarks, a->name))
            own.why_incomparable = "a run of the benchmark failed";
        if (!own.why_incomparable && a->kind == HWT_BENCHMARK)
            own.why_incomparable = strcmp(unit, baseline_unit) != 0
                                       ? "they measure their work in different units"
                                   : hwt_why_incomparable(a) ? hwt_why_incomparable(a)
                                                             : hwt_why_incomparable(b);
        hwt_compare(results, a, b, &own);
    }
    warn_of_unmatched(baseline, candidate, results);
    warn_of_unmatched(candidate, baseline, results);
}
