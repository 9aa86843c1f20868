/* A sampler is a meter that also puts stacks into a sink. Its value is the sum of the samples. */
#ifndef CLI_SAMPLE_SAMPLER_H
#define CLI_SAMPLE_SAMPLER_H

#include "measure/meter.h"
#include "sample/sink.h"

/* A prime, so that sampling does not keep step with a program's own timers. */
enum { DEFAULT_FREQUENCY = 997 };

enum { MAX_SAMPLED_EVENTS = 16 };

typedef enum unwind_method { UNWIND_BEST, UNWIND_FP, UNWIND_DWARF } unwind_method;

typedef struct sampling {
    uint64_t frequency, period; /* with neither, the sampler chooses */
    unwind_method unwind;
    uint64_t least_stack_copy; /* in bytes, for UNWIND_DWARF; or 0 */
    bool keeps_time_order;
    hwt_strings command; /* of SUBJECT_COMMAND */
    hwt_arena *arena;    /* for the profile and its warnings */
} sampling;

/*
 * As meter_open, for a schedule of one pass. An event that cannot be sampled is left with the
 * reason, which is also the error. Close the meter even after a failure.
 */
int sampler_open(meter **result, schedule *plan, const subject *what, const sampling *how,
                 hwtally_error *err);

/* Names the samples after the run, and adds to warnings. NULL if memory ran out. */
hwt_profile *sampler_finish(meter *m, hwt_strings *warnings);

/* What follows is for each system's sampler, which starts with this struct. */
typedef struct sampler {
    meter base;
    sample_sink sink;
    subject subject;
    hwt_event_list *events;
    const char *gap, *gap_remedy; /* why samples are missing, beyond those counted as lost */
    bool has_left_processes;
    hwt_strings warnings;
} sampler;

int sampler_start(sampler *s, const meter_ops *ops, schedule *plan, const subject *what,
                  const sampling *how, hwtally_error *err);

/* Wall time is sampled as CPU time is, and each wait is added to it. */
static inline bool is_wall_time(const hwt_event *event)
{
    return event->portable == HWT_WALL_TIME;
}

/* For meter_ops. */
void sampler_values(const meter *m, span since, size_t part, hwtally_value *values,
                    meter_part *description);

#endif
