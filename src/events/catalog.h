/* The inside of a hwtally_catalog, which is filled from Apple's database or from Linux's lists. */
#ifndef HWT_EVENTS_CATALOG_H
#define HWT_EVENTS_CATALOG_H

#include "base/arena.h"
#include "base/suggest.h"

#include <hwtally/events.h>

struct hwtally_catalog {
    hwtally_database database;
    hwtally_event *events;
    size_t count;
    /* By event: the counters that capture its instruction's address. Only for Apple's databases. */
    uint32_t *capturing_counters;
    char *text;          /* a malloc'ed buffer that strings may point into, or NULL */
    uint32_t cpu_family; /* hw.cpufamily, if this is the running Mac's own database; else 0 */
    hwt_arena arena;
};

/* Appends a zeroed event, or returns NULL. Call hwt_catalog_sort before any look-up. */
hwtally_event *hwt_catalog_add(hwtally_catalog *catalog);
void hwt_catalog_sort(hwtally_catalog *catalog);

/* These return NULL if there is no such event. */
hwtally_event *hwt_catalog_by_name(const hwtally_catalog *catalog, const char *name);
const hwtally_event *hwt_catalog_by_name_or_alias(const hwtally_catalog *catalog, const char *name);

#endif
