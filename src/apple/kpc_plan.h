/* Which events kpc will count, and on which counters; shared by the library and the command. */
#ifndef HWT_APPLE_KPC_PLAN_H
#define HWT_APPLE_KPC_PLAN_H

#include "apple/encode.h"
#include "apple/handles.h"
#include "apple/lease.h"

/* The place in a read of Apple Silicon's fixed counter of instructions. */
enum { HWT_ARM_INSTRUCTIONS = 1 };

typedef struct hwt_kpc_plan {
    hwt_event_list *events;
    hwt_apple_handles handles;
    hwt_lease_request request; /* request.counters is 0 if no event was taken */
    int8_t *counter_of;        /* by event, as planned; -1 if it is not kpc's */
} hwt_kpc_plan;

/* Takes the events that kpc can count. Unless options->backend insists, it takes none if the back
 * end that needs no root would do. Free the plan even after a failure. */
int hwt_kpc_plan_make(hwt_kpc_plan *plan, hwt_event_list *events, const hwtally_options *options,
                      hwtally_error *err);
void hwt_kpc_plan_free(hwt_kpc_plan *plan);

/* Joins the lease. Events that the kernel refuses are given up, or named in the error. */
int hwt_kpc_plan_start(hwt_kpc_plan *plan, hwt_lease_share *share, hwtally_error *err);

/* Whether no user code can run without counting some of this event of Apple Silicon. */
bool hwt_kpc_always_counts(const hwt_event *event);

/*
 * Sets the values of the plan's events from the differences between two reads; before may be NULL.
 * ran_user_code is false if the subject may have spent the whole time in the kernel.
 */
void hwt_kpc_values(const hwt_kpc_plan *plan, const uint8_t *slots, const uint64_t *before,
                    const uint64_t *after, bool ran_user_code, hwtally_value *values);

#endif
