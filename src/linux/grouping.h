/* The steps of grouping that the pass planner uses too, so that what it plans will open. */
#ifndef HWT_LINUX_GROUPING_H
#define HWT_LINUX_GROUPING_H

#include "linux/plan.h"

/*
 * Returns the slots event that leads a top-down member's group; NULL if it needs none or has none.
 */
const hwt_perf_member *hwt_perf_leader_of(const hwt_perf_plan *plan, const hwt_perf_member *member);

/* Leaves, with a reason, each member that could not be counted even in a pass of its own. */
int hwt_perf_drop_uncountable(hwt_perf_plan *plan, hwtally_error *err);

bool hwt_watchdog_is_on(void);

#endif
