/* How often a Mac samples each event. The kernel has no floor, and too fast a rate hangs it. */
#ifndef CLI_SAMPLE_DARWIN_PERIODS_H
#define CLI_SAMPLE_DARWIN_PERIODS_H

#include "sample/darwin/decoder.h"
#include "sample/sampler.h"

static inline bool is_timed(const hwt_event *event)
{
    return event->portable == HWT_TASK_CLOCK || is_wall_time(event);
}

/*
 * Sets the period of each of traced, and the rates in the sink. The sampler's events must have been
 * taken. -F or -c applies to those that can take it, and is an error if none can.
 */
int choose_periods(sampler *s, const sampling *how, traced_event *traced, hwtally_error *err);

#endif
