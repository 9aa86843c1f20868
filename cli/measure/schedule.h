/* Which events each pass counts. Without --passes there is one, which has them all. */
#ifndef CLI_MEASURE_SCHEDULE_H
#define CLI_MEASURE_SCHEDULE_H

#include "measure/request.h"

typedef struct scheduled_pass {
    hwt_event_list events;
    size_t reference_event; /* the instructions by which passes are compared, or HWT_NO_ITEM */
} scheduled_pass;

/* Where an event's reported value comes from. */
typedef struct event_place {
    size_t pass, index;
} event_place;

/* The arrays belong to the request's arena. schedule_free frees the passes' event lists. */
typedef struct schedule {
    const request *request;
    scheduled_pass *passes;
    size_t pass_count;
    event_place *places;   /* by requested event */
    size_t *family_passes; /* by family of metrics; HWT_NO_PASS if it fits in none */
} schedule;

/* Free the schedule even after a failure. */
int schedule_make(schedule *s, request *r, bool in_passes, bool for_machine, hwtally_error *err);
void schedule_free(schedule *s);

const hwt_event *schedule_event(const schedule *s, size_t requested);

/* Call it after meter_open. Fails if no event is counted or, with is_strict, if any is not. */
int schedule_verify(const schedule *s, bool is_strict, bool is_clock_enough, hwtally_error *err);

/* request_explain, for an error from schedule_make or from a meter. The schedule may be zeroed. */
void schedule_explain(const schedule *s, hwtally_error *err);

#endif
