/* Counts what it costs to fill and sort a million numbers, with whatever this machine can count. */
#include <hwtally.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A Mac counts these with no root. Under sudo, and on Linux, try adding branch-misses. */
#define EVENTS "wall-time,task-clock,page-faults,cycles,instructions"
enum { EVENT_COUNT = 5, NUMBER_COUNT = 1000000 };

static uint32_t numbers[NUMBER_COUNT];

static int compare(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static void fill_and_sort(void)
{
    for (uint32_t i = 0; i < NUMBER_COUNT; i++)
        numbers[i] = i * 2654435761U;
    qsort(numbers, NUMBER_COUNT, sizeof numbers[0], compare);
}

static int fail(const hwtally_error *err, hwtally_counters *counters)
{
    fprintf(stderr, "%s\n  %s\n", err->cause, err->remedy);
    hwtally_close(counters);
    return 1;
}

int main(void)
{
    /* Without this flag, an event that the machine cannot count would fail the open. */
    hwtally_options options = HWTALLY_OPTIONS_INIT;
    options.flags = HWTALLY_ALLOW_MISSING;

    hwtally_error err;
    hwtally_counters *counters;
    if (hwtally_open(&counters, EVENTS, &options, &err) || hwtally_start(counters, &err))
        return fail(&err, counters);

    hwtally_snapshot before, after;
    hwtally_read(counters, &before);
    fill_and_sort();
    hwtally_read(counters, &after);

    hwtally_value values[EVENT_COUNT];
    if (hwtally_delta(counters, &before, &after, values, EVENT_COUNT, &err))
        return fail(&err, counters);

    printf("Filling and sorting %d numbers:\n", NUMBER_COUNT);
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        hwtally_event_info info = {.size = sizeof info};
        hwtally_describe(counters, i, &info, NULL);
        if (values[i].status == HWTALLY_UNAVAILABLE)
            printf("  %-14s %12s\n    %s\n", info.name, "n/a", values[i].reason);
        else
            printf("  %-14s %12" PRIu64 " %-5s  %s\n", info.name, values[i].count, info.unit,
                   hwtally_status_name(values[i].status));
    }
    hwtally_close(counters);
    return 0;
}
