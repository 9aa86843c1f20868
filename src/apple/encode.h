/* From a requested event to a kpc config word and its legal counters, by the database alone. */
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
    uint32_t modes;
} hwt_kpc_event;

/* The event must not be one of the system's. */
int hwt_kpc_encode(const hwtally_catalog *catalog, const hwt_event *event, hwt_kpc_event *encoded,
                   hwtally_error *err);

static inline hwt_demand hwt_kpc_demand(const hwt_kpc_event *encoded)
{
    return (hwt_demand){.allowed = encoded->counters, .key = encoded->word, .counter = -1};
}

#endif
