#include "results/cores.h"

#include <string.h>

const hwt_core_sums *hwt_tally_cores(const hwt_tally *tally)
{
    const hwt_core_sums *cores = tally->cores;
    return tally->divisor && cores && cores->covered == tally->sum ? cores : NULL;
}

static bool has_same_kinds(const hwt_core_sums *cores, const hwtally_core_split *split)
{
    bool is_same = cores->count == split->part_count;
    for (size_t i = 0; is_same && i < cores->count; i++)
        is_same = strcmp(cores->kinds[i].name, split->parts[i].name) == 0;
    return is_same;
}

static hwt_core_sums *make_core_sums(hwt_arena *arena, const hwtally_core_split *split)
{
    hwt_core_sums *cores =
        hwt_arena_array(arena, 1, sizeof *cores + split->part_count * sizeof *cores->kinds);
    for (; cores && cores->count < split->part_count; cores->count++)
        cores->kinds[cores->count].name = hwt_arena_share(arena, split->parts[cores->count].name);
    return arena->failed ? NULL : cores;
}

void hwt_tally_add_cores(hwt_arena *arena, hwt_tally *tally, const hwtally_value *value,
                         const hwtally_core_split *split)
{
    if (!split->part_count || value->status == HWTALLY_UNAVAILABLE)
        return;
    if (!tally->cores)
        tally->cores = make_core_sums(arena, split);
    if (!tally->cores || !has_same_kinds(tally->cores, split))
        return;
    tally->cores->covered += value->count;
    for (size_t i = 0; i < split->part_count; i++)
        tally->cores->kinds[i].sum += split->parts[i].count;
}

void hwt_tally_add_cores_of(hwt_arena *arena, hwt_tally *tally, const hwt_tally *other)
{
    const hwt_core_sums *cores = hwt_tally_cores(other);
    if (!cores)
        return;
    hwtally_value value = hwt_tally_get(other);
    hwtally_core_split split = {.part_count = cores->count};
    for (size_t i = 0; i < cores->count; i++) {
        hwt_tally part = {.sum = cores->kinds[i].sum, .divisor = other->divisor};
        split.parts[i] = (hwtally_core_part){cores->kinds[i].name, hwt_tally_get(&part).count};
    }
    hwt_tally_add_cores(arena, tally, &value, &split);
}

double hwt_slower_share(const hwt_tally *tally, char *name, size_t size)
{
    const hwt_core_sums *cores = hwt_tally_cores(tally);
    hwt_u128 slower = !cores && tally->has_core_split ? tally->efficiency_sum : 0;
    hwt_copy(name, size, cores ? "" : "efficiency");
    for (size_t i = 1; cores && i < cores->count; i++) {
        if (cores->kinds[i].sum)
            hwt_append(name, size, "%s%s", slower ? " and " : "", cores->kinds[i].name);
        slower += cores->kinds[i].sum;
    }
    return tally->sum ? (double)slower / (double)tally->sum : 0;
}
