/*
 * Encoding an event for kpc, XNU's counter interface, from the database alone. A config word is the
 * 64-bit value that programs one configurable counter: an event's selector and its mode bits.
 */
#ifndef HWT_APPLE_ENCODE_H
#define HWT_APPLE_ENCODE_H

#include "apple/database.h"
#include "events/event.h"
#include "events/placement.h"

typedef struct hwt_kpc_event {
    const hwtally_event *entry; /* NULL for a raw code that the database lacks */
    char name[64];
    uint64_t word; /* 0 for a fixed counter */
    uint32_t counters;
    uint32_t capturing_counters; /* those of counters that capture its instruction's address */
    uint32_t modes;
} hwt_kpc_event;

/* Sets *encoded, whose entry points into catalog. The event must not be hwt_portable_is_system. */
int hwt_kpc_encode(const hwtally_catalog *catalog, const hwt_event *event, hwt_kpc_event *encoded,
                   hwtally_error *err);

static inline hwt_demand hwt_kpc_demand(const hwt_kpc_event *encoded)
{
    return (hwt_demand){.allowed = encoded->counters, .key = encoded->word, .counter = -1};
}

#endif
