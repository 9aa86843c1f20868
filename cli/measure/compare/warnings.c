#include "measure/compare/warnings.h"

#include "metrics/derived.h"
#include "results/cores.h"
#include "stats/shift.h"
#include "text/quantity.h"

#include <math.h>
#include <stdlib.h>

#define NOTABLE_DRIFT 0.1
#define NOTABLE_SLOWER_SHARE 0.05

static void warn_of_outliers(hwt_arena *arena, hwt_measurement *m, const hwt_tally *tally,
                             double *runs, size_t count)
{
    size_t low, high;
    double first = runs[0], median = hwt_median_of(runs, count).value;
    hwt_count_outliers(runs, count, &low, &high);
    if (low)
        hwt_warn(
            arena, m,
            "'%.200s': %zu of %zu runs %s far below the rest in %s, down to %s against a median "
            "of %s. Check that every run does the same work",
            m->name, low, count, low == 1 ? "is an outlier," : "are outliers,", tally->name,
            hwt_brief_quantity(runs[0], tally->unit).number,
            hwt_brief_quantity(median, tally->unit).number);
    /* A few slow runs in hundreds are normal, and hardly affect the rank test. */
    if (high && 20 * high >= count)
        hwt_warn(
            arena, m,
            "'%.200s': %zu of %zu runs %s far above the rest in %s, up to %s against a median of "
            "%s. %s",
            m->name, high, count, high == 1 ? "is an outlier," : "are outliers,", tally->name,
            hwt_brief_quantity(runs[count - 1], tally->unit).number,
            hwt_brief_quantity(median, tally->unit).number,
            first == runs[count - 1] ? "The first was the worst, so try more --warmup"
                                     : "Something else may have been running");
}

static void warn_of_drift(hwt_arena *arena, hwt_measurement *m, const hwt_tally *tally,
                          double *logs, size_t count)
{
    size_t third = count / 3;
    hwt_estimate shift;
    if (!hwt_unpaired_shift(logs, third, logs + count - third, third, &shift))
        return;
    if ((shift.low > 0 || shift.high < 0) && fabs(expm1(shift.value)) > NOTABLE_DRIFT)
        hwt_warn(
            arena, m,
            "'%.200s': %s drifted %s by %s from the first third of the runs to the last. Pairing "
            "cancels the machine's drift, but not state that the command leaves; see --prepare",
            m->name, tally->name, shift.value > 0 ? "up" : "down",
            hwt_percentage(fabs(expm1(shift.value)), 0).number);
}

static void warn_of_slower_cores(hwt_arena *arena, hwt_measurement *m)
{
    for (size_t i = 0; i < m->event_count; i++) {
        char kinds[96];
        double share = hwt_slower_share(&m->events[i], kinds, sizeof kinds);
        if (share > NOTABLE_SLOWER_SHARE) {
            hwt_warn(arena, m,
                     "'%.200s': %s of its %s came from %s cores, which are slower. Close other "
                     "programs, and on a laptop plug it in",
                     m->name, hwt_percentage(share, 0).number, m->events[i].name, kinds);
            return;
        }
    }
}

void warn_of_unsteady_runs(hwt_arena *arena, hwt_measurement *measurement)
{
    warn_of_slower_cores(arena, measurement);
    const hwt_tally *tally = hwt_primary_tally(measurement);
    double *runs = tally ? calloc(tally->run_count + 1, 2 * sizeof *runs) : NULL;
    if (!runs)
        return;
    double *logs = runs + tally->run_count;
    size_t count = 0;
    for (size_t run = 0; run < tally->run_count; run++) {
        if (tally->runs[run] == HWT_NO_COUNT)
            continue;
        runs[count] = (double)tally->runs[run];
        logs[count] = log1p(runs[count]);
        count++;
    }
    if (count > 0) {
        warn_of_outliers(arena, measurement, tally, runs, count);
        warn_of_drift(arena, measurement, tally, logs, count);
    }
    free(runs);
}

void warn_of_waiting_in_lockstep(hwt_arena *arena, hwt_measurement *measurement, uint64_t cpu_ns,
                                 uint64_t given_ns)
{
    if (cpu_ns < given_ns / 3)
        hwt_warn(
            arena, measurement,
            "'%.200s' mostly waits, or other programs keep the CPUs busy: it ran for %s of its "
            "turns. Lockstep judges only that part. To compare waiting too, leave out --lockstep",
            measurement->name, hwt_percentage((double)cpu_ns / (double)given_ns, 0).number);
}

void warn_of_unstopped_groups(hwt_results *results)
{
    hwt_strings_add_once(&results->arena, &results->warnings,
                         "a command had more than 1,024 process groups at once. The further ones "
                         "ran during the other commands' turns too; leave out --lockstep");
}

bool lockstep_may_help(const hwt_results *results)
{
    for (size_t i = 0; i < results->measurements.count; i++) {
        const hwt_measurement *m = &results->measurements.items[i];
        /* The share is low because on a busy machine a command also waits for a CPU. */
        if (m->active_ns < m->elapsed_ns / 20)
            return false;
    }
    for (size_t i = 0; i < results->comparison_count; i++) {
        const hwt_comparison *c = &results->comparisons[i];
        if (c->unit == HWT_UNIT_NS && c->verdict == HWT_INCONCLUSIVE && !isnan(c->change.low))
            return true;
    }
    return false;
}

void warn_of_region_overhead(hwt_results *results, const hwt_measurement *command)
{
    /* Setting regions up and reporting them takes about a million instructions. */
    const uint64_t short_run = 100000000;
    const hwt_tally *tally = hwt_find_tally(command, "instructions");
    if (tally && tally->divisor && tally->sum / tally->divisor < short_run)
        hwt_strings_add_once(&results->arena, &results->warnings,
                             "the whole commands' counts include setting up and reporting their "
                             "regions, which dilutes a change in runs this short. Limit those "
                             "counts in a comparison without --regions");
}
