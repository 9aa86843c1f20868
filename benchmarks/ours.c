#include "ours.h"

#include <stdio.h>
#include <stdlib.h>

static hwtally_counters *counters;
static const hwtally_region *region;

hwtally_counters *ours_start(const char *events)
{
    hwtally_error err;
    if (hwtally_open(&counters, events, NULL, &err) == HWTALLY_OK &&
        hwtally_start(counters, &err) == HWTALLY_OK)
        return counters;
    fprintf(stderr, "skipped: %s\n", err.cause);
    return NULL;
}

void ours_read(size_t times)
{
    hwtally_snapshot snapshot;
    while (times--)
        hwtally_read(counters, &snapshot);
}

void ours_measure(size_t times)
{
    hwtally_snapshot before, after;
    hwtally_value values[2];
    while (times--) {
        hwtally_read(counters, &before);
        hwtally_read(counters, &after);
        if (hwtally_delta(counters, &before, &after, values, 2, NULL))
            abort();
    }
}

void ours_start_regions(const char *events)
{
    hwtally_error err;
    const hwtally_options exact = HWTALLY_OPTIONS_INIT;
    insist(hwtally_regions_enable(events, &exact, &err), &err);
    region = hwtally_region_get("handle");
}

void ours_region_by_name(size_t times)
{
    while (times--) {
        hwtally_begin("8 bytes.");
        hwtally_end("8 bytes.");
    }
}

void ours_region_by_handle(size_t times)
{
    while (times--) {
        hwtally_region_begin(region);
        hwtally_region_end(region);
    }
}
