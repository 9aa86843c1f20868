/* Which events kpc will count, and on which counters; shared by the library and the command. */
#ifndef HWT_APPLE_KPC_PLAN_H
#define HWT_APPLE_KPC_PLAN_H

#include "apple/encode.h"
#include "apple/handles.h"
#include "apple/lease.h"

/* The index of Apple Silicon's fixed instruction counter among the counts that kpc returns. */
enum { HWT_ARM_INSTRUCTIONS = 1 };

typedef struct hwt_kpc_plan {
    hwt_event_list *events;
    hwt_apple_handles handles;
    hwt_lease_request request; /* request.counters is 0 if no event was taken */
    int8_t *counter_of;        /* by event, as planned; -1 if kpc does not count the event */
} hwt_kpc_plan;

/*
 * Takes the events that kpc can count. Unless options->backend is HWTALLY_BACKEND_KPC, it takes
 * none if recount could count them all. Free the plan even after a failure.
 */
int hwt_kpc_plan_make(hwt_kpc_plan *plan, hwt_event_list *events, const hwtally_options *options,
                      hwtally_error *err);
void hwt_kpc_plan_free(hwt_kpc_plan *plan);

/* Joins the lease. An event that the kernel refuses is left if allow_refused, or else fails. */
int hwt_kpc_plan_start(hwt_kpc_plan *plan, hwt_lease_share *share, hwtally_error *err);

/* Whether this Apple Silicon event is above 0 for any user code that runs. */
bool hwt_kpc_always_counts(const hwt_event *event);

/*
 * Sets the values of the plan's events to after minus before, which may be NULL for zeros. slots is
 * a hwt_lease_share's. ran_user_code is false if all the time may have been spent in the kernel.
 */
void hwt_kpc_values(const hwt_kpc_plan *plan, const uint8_t *slots, const uint64_t *before,
                    const uint64_t *after, bool ran_user_code, hwtally_value *values);

#endif
