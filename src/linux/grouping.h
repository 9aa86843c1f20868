/* The parts of grouping that planning passes shares, so that what is planned is what opens. */
#ifndef HWT_LINUX_GROUPING_H
#define HWT_LINUX_GROUPING_H

#include "linux/plan.h"

/* The slots event that leads a top-down event; NULL if the member needs none, or has none. */
const hwt_perf_member *hwt_perf_leader_of(const hwt_perf_plan *plan, const hwt_perf_member *member);

/* Leaves out, with the reason, each member that would not be counted even in a pass of its own. */
int hwt_perf_drop_uncountable(hwt_perf_plan *plan, hwtally_error *err);

bool hwt_watchdog_is_on(void);

#endif
