/*
 * kpc's state is machine-wide, so a process holds it once, for all its handles. The first to ask
 * programs the counters, later ones join if their events are there, and the last restores them.
 */
#ifndef HWT_APPLE_LEASE_H
#define HWT_APPLE_LEASE_H

#include "apple/lease_export.h"

/* Counters are numbered as in the database, fixed ones first. */
typedef struct hwt_lease_request {
    const hwtally_kperf *kperf;
    bool is_intel;
    bool allow_refused; /* carry on without the events that the kernel refuses */
    hwt_kpc_overflow overflow;
    uint32_t fixed_count;
    uint32_t counters; /* bit n: counter n is wanted */
    uint64_t words[HWTALLY_KPC_MAX_COUNTERS];
    /* An event that is on every chip's list of allowed ones, and its counter; 0 if none is known.
     */
    uint64_t allowed_word;
    uint32_t allowed_counter;
} hwt_lease_request;

typedef struct hwt_lease_share {
    hwt_kpc kpc; /* a copy, so that checks need no lock */
    uint64_t term;
    bool lacks_list;                         /* the kernel refuses every event */
    uint32_t refused;                        /* bit n: the event of requested counter n */
    uint8_t slots[HWTALLY_KPC_MAX_COUNTERS]; /* by requested counter: its place in a read */
} hwt_lease_share;

int hwt_lease_join(const hwt_lease_request *request, hwt_lease_share *share, hwtally_error *err);
int hwt_lease_check(const hwt_lease_share *share, hwtally_error *err);
int hwt_lease_leave(const hwt_lease_share *share, hwtally_error *err);

/* What lets a descendant join the lease that this process holds. */
void hwt_lease_describe(hwt_lease_export *loan);

/* Ends the lease for everyone. Async-signal-safe; it also runs at exit. */
void hwt_lease_revoke(void);

#endif
