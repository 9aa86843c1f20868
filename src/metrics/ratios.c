/* The ratios that are added without being requested whenever both their events were counted. */
#include "events/names.h"
#include "metrics/metrics.h"
#include "metrics/recipes.h"

#include <math.h>

typedef struct ratio {
    const char *name;
    hwt_portable_id numerator, denominator;
    int factor;
} ratio;

static const ratio ratios[] = {
    {"cpus-busy", HWT_TASK_CLOCK, HWT_WALL_TIME, 1},
    {"ghz", HWT_CYCLES, HWT_TASK_CLOCK, 1},
    {"watts", HWT_ENERGY, HWT_WALL_TIME, 1},
    {"ipc", HWT_INSTRUCTIONS, HWT_CYCLES, 1},
    {"branch-miss-rate", HWT_BRANCH_MISSES, HWT_BRANCHES, 1},
    {"cache-miss-rate", HWT_CACHE_MISSES, HWT_CACHE_REFERENCES, 1},
    {"l1d-miss-rate", HWT_L1D_LOAD_MISSES, HWT_L1D_LOADS, 1},
    {"l1d-mpki", HWT_L1D_LOAD_MISSES, HWT_INSTRUCTIONS, 1000},
    {"l1i-mpki", HWT_L1I_MISSES, HWT_INSTRUCTIONS, 1000},
    {"l2-mpki", HWT_L2_MISSES, HWT_INSTRUCTIONS, 1000},
    {"llc-mpki", HWT_LLC_MISSES, HWT_INSTRUCTIONS, 1000},
    {"dtlb-mpki", HWT_DTLB_MISSES, HWT_INSTRUCTIONS, 1000},
    {"itlb-mpki", HWT_ITLB_MISSES, HWT_INSTRUCTIONS, 1000},
};

/* The first tally of each portable event, by the modes that it covers; [0] is for any modes. */
typedef const hwt_tally *tally_index[HWT_PORTABLE_END][HWT_BOTH_MODES + 1];

static void add_ratio(hwt_arena *arena, hwt_measurement *measurement, const ratio *r,
                      tally_index index)
{
    uint32_t modes = HWT_BOTH_MODES;
    while (modes && !(index[r->numerator][modes] && index[r->denominator][modes]))
        modes--;
    const hwt_tally *numerator = index[r->numerator][modes],
                    *denominator = index[r->denominator][modes];
    if (!numerator || !denominator)
        return;
    bool is_mixed = !modes && numerator->divisor && denominator->divisor;
    /* User-mode cycles divided by CPU time in both modes is not a clock rate. */
    if (is_mixed && r->denominator == HWT_TASK_CLOCK)
        return;
    /* Nor is one process's count over the time of all its children a rate. */
    bool is_over_time = r->denominator == HWT_TASK_CLOCK || r->numerator == HWT_ENERGY;
    if (is_over_time && numerator->status == HWTALLY_PARTIAL &&
        denominator->status != HWTALLY_PARTIAL)
        return;
    char formula[2 * HWT_MAX_EVENT_NAME];
    hwt_format(formula, sizeof formula, "%s%s/%s", r->factor > 1 ? "1000*" : "", numerator->name,
               denominator->name);
    const hwt_metric_label *label = hwt_metric_label_of(r->name);
    hwtally_metric metric = {.name = r->name,
                             .formula = formula,
                             .unit = label->unit,
                             .description = label->description};
    hwt_input_status inputs = {0};
    hwt_add_input_status(&inputs, numerator);
    hwt_add_input_status(&inputs, denominator);
    double value = r->factor * hwt_tally_value(numerator) / hwt_tally_value(denominator);
    hwt_finish_metric(&metric, &inputs, isfinite(value) ? value : NAN);
    hwt_add_metric(arena, measurement, &metric);
}

void hwt_add_ratios(hwt_arena *arena, hwt_measurement *measurement)
{
    tally_index index = {{0}};
    for (size_t i = measurement->event_count; i-- > 0;) {
        const hwt_tally *tally = &measurement->events[i];
        hwt_portable_id id = hwt_portable_of_name(tally->name);
        index[id][tally->modes & HWT_BOTH_MODES] = index[id][0] = tally;
    }
    for (size_t i = 0; i < HWT_LENGTH(ratios); i++)
        add_ratio(arena, measurement, &ratios[i], index);
}
