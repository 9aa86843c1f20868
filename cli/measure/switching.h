/* When counting is on within a run: --delay and --control. */
#ifndef CLI_MEASURE_SWITCHING_H
#define CLI_MEASURE_SWITCHING_H

#include "measure/control.h"
#include "results/results.h"

enum { MAX_DELAY_RANGES = 64 };

typedef struct switching_options {
    const char *delay, *control; /* as typed, or NULL */
} switching_options;

/* A zeroed one leaves counting on throughout. */
typedef struct switching {
    bool starts_off;
    /* From the start of a run, in rising order. The first switches on, the second off, and so on.
     */
    uint64_t times_ns[2 * MAX_DELAY_RANGES];
    size_t time_count;
    control_channel control;
} switching;

/* Call it before looking for the command, whose first word -D takes if it was given no time. */
int switching_check_delay(const char *delay, hwtally_error *err);

/* Close s->control afterwards. */
int switching_open(switching *s, const switching_options *given, hwtally_error *err);

/* Whether any of a run may be left out. */
static inline bool switching_is_used(const switching *s)
{
    return s->time_count || s->control.is_open;
}

/* Warns that m covers only a part of each run, and of commands that were not understood. */
void switching_explain(const switching *s, hwt_arena *arena, hwt_measurement *m);

#endif
