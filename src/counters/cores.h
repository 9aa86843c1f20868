/* A value divided among the kinds of core. */
#ifndef HWT_COUNTERS_CORES_H
#define HWT_COUNTERS_CORES_H

#include <hwtally/events.h>

#include <stdbool.h>

/* Whether any of the handle's back ends can divide a value by named kinds of core. */
bool hwt_handle_can_split(const hwtally_counters *counters);

/*
 * Divides the event at index; part_count is 0 if its back end cannot. The snapshots must have
 * passed hwtally_delta.
 */
void hwt_handle_split(const hwtally_counters *counters, const hwtally_snapshot *before,
                      const hwtally_snapshot *after, size_t index, hwtally_core_split *split);

#endif
