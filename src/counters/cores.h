/* A value divided among the kinds of core. */
#ifndef HWT_COUNTERS_CORES_H
#define HWT_COUNTERS_CORES_H

#include <hwtally/events.h>

#include <stdbool.h>

bool hwt_handle_can_split(const hwtally_counters *counters);

/* What the event's back end tells apart by name, from two snapshots that are known to be sound. */
void hwt_handle_split(const hwtally_counters *counters, const hwtally_snapshot *before,
                      const hwtally_snapshot *after, size_t index, hwtally_core_split *split);

#endif
