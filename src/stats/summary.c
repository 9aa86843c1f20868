#include "stats/summary.h"

#include <math.h>

hwt_summary hwt_summarise(const uint64_t *runs, size_t count)
{
    hwt_summary summary = {.minimum = UINT64_MAX};
    for (size_t i = 0; i < count; i++) {
        if (runs[i] == UINT64_MAX)
            continue;
        summary.count++;
        summary.minimum = runs[i] < summary.minimum ? runs[i] : summary.minimum;
        summary.maximum = runs[i] > summary.maximum ? runs[i] : summary.maximum;
    }
    if (summary.count == 0)
        return (hwt_summary){0};

    /* Offsets from the minimum keep small differences between large counts. */
    double mean_offset = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        if (runs[i] != UINT64_MAX)
            mean_offset += (double)(runs[i] - summary.minimum) / (double)summary.count;
    for (size_t i = 0; i < count; i++) {
        double distance =
            runs[i] == UINT64_MAX ? 0 : (double)(runs[i] - summary.minimum) - mean_offset;
        squares += distance * distance;
    }
    summary.mean = (double)summary.minimum + mean_offset;
    summary.deviation = summary.count > 1 ? sqrt(squares / (double)(summary.count - 1)) : 0;
    return summary;
}
