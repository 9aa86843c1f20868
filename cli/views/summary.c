#include "views/summary.h"

#include "base/number.h"

#include <math.h>

run_summary summarise_runs(const uint64_t *runs, size_t count)
{
    run_summary summary = {.minimum = UINT64_MAX};
    hwt_u128 sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (runs[i] == UINT64_MAX)
            continue;
        summary.count++;
        sum += runs[i];
        summary.minimum = runs[i] < summary.minimum ? runs[i] : summary.minimum;
        summary.maximum = runs[i] > summary.maximum ? runs[i] : summary.maximum;
    }
    if (summary.count == 0)
        return (run_summary){0};

    /* Offsets from the minimum keep small differences between large counts. */
    hwt_u128 offsets = sum - (hwt_u128)summary.minimum * summary.count;
    double mean_offset = (double)offsets / (double)summary.count, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double distance =
            runs[i] == UINT64_MAX ? 0 : (double)(runs[i] - summary.minimum) - mean_offset;
        squares += distance * distance;
    }
    summary.mean = (double)summary.minimum + mean_offset;
    summary.deviation = summary.count > 1 ? sqrt(squares / (double)(summary.count - 1)) : 0;
    return summary;
}
