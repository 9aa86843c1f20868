/*
 * The lease is this process's hold on kpc's machine-wide state, shared by all its handles. The
 * first handle to join programs the counters, later ones may join if their events are programmed,
 * and the last to leave restores the state. These functions are thread-safe.
 */
#ifndef HWT_APPLE_LEASE_H
#define HWT_APPLE_LEASE_H

#include "apple/lease_export.h"

/* Counters are numbered as in the database, fixed ones first. */
typedef struct hwt_lease_request {
    const hwtally_kperf *kperf;
    bool is_intel;
    bool allow_refused; /* continue without the events that the kernel refuses */
    hwt_kpc_overflow overflow;
    uint32_t fixed_count;
    uint32_t counters; /* bit n: counter n is wanted */
    uint64_t words[HWTALLY_KPC_MAX_COUNTERS];
    /*
     * An event that every chip's kernel allows, and its counter; 0 if none is known. If the kernel
     * refuses it too, refuses_all is set.
     */
    uint64_t allowed_word;
    uint32_t allowed_counter;
} hwt_lease_request;

/* What one holder of the lease keeps from hwt_lease_join to hwt_lease_leave. */
typedef struct hwt_lease_share {
    hwt_kpc kpc; /* a copy, so that checks need no lock */
    uint64_t generation;
    bool refuses_all; /* the kernel refuses every event, as one older than its chip does */
    uint32_t refused; /* bit n: the kernel refused the event of requested counter n */
    uint8_t slots[HWTALLY_KPC_MAX_COUNTERS]; /* by requested counter: its index in a read */
} hwt_lease_share;

/* Gives HWTALLY_ERR_CONFLICT if the lease is already held without the requested events. */
int hwt_lease_join(const hwt_lease_request *request, hwt_lease_share *share, hwtally_error *err);

/* Gives HWTALLY_ERR_DISTURBED if the lease was revoked or the counters were reprogrammed. */
int hwt_lease_check(const hwt_lease_share *share, hwtally_error *err);
int hwt_lease_leave(const hwt_lease_share *share, hwtally_error *err);

/* Fills in what a descendant needs to join the lease that this process holds. */
void hwt_lease_describe(hwt_lease_export *exported);

/* Ends the lease for all its holders. Async-signal-safe; it also runs at exit. */
void hwt_lease_revoke(void);

#endif
