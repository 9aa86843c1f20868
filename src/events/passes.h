/* Spreading events over the fewest runs of a program, when they do not fit the counters at once. */
#ifndef HWT_EVENTS_PASSES_H
#define HWT_EVENTS_PASSES_H

#include "events/event.h"
#include "events/placement.h"

#define HWT_NO_PASS SIZE_MAX
#define HWT_NO_ITEM SIZE_MAX

/* Events that belong in one pass. */
typedef struct hwt_bundle {
    size_t *events;
    size_t count;
    bool may_split; /* if they cannot fit together, that is no error */
    size_t pass;    /* the result; HWT_NO_PASS if it broke */
} hwt_bundle;

typedef struct hwt_pass_entry {
    size_t event;
    int counter; /* -1 if it needs none, or the kernel chooses */
} hwt_pass_entry;

/* In the order requested. An event that two bundles need may be in two passes. */
typedef struct hwt_pass {
    hwt_pass_entry *entries;
    size_t count;
    bool can_add_instructions; /* they are there already, or a counter is free for them */
} hwt_pass;

/* Start from {.events = list}. Its memory belongs to that list's arena. */
typedef struct hwt_pass_plan {
    hwt_event_list *events;
    hwt_bundle *bundles;
    size_t bundle_count;
    hwt_pass *passes;
    size_t pass_count;
    bool is_proven_fewest;
    uint32_t *allowed_counters; /* by event, and 0 for one that competes with none; or NULL */
} hwt_pass_plan;

/* Returns a bundle with room for count events, or NULL. Braces need no call. */
hwt_bundle *hwt_plan_add_bundle(hwt_pass_plan *plan, size_t count);

/* What a chip tells the planner. An item is something that takes a counter. */
typedef struct hwt_pass_items {
    size_t *item_of; /* by event; HWT_NO_ITEM for one that competes with none */
    size_t count;
    /* By item: another that must be in each pass that it is in, or HWT_NO_ITEM. It may be NULL. */
    size_t *leader_of;
    /* By item, where the counters are known; the plan is then the shortest there is. */
    const hwt_demand *demands;
    /* Gives HWTALLY_OK, HWTALLY_ERR_TOO_MANY with no message, or another error. */
    int (*fit)(const void *context, const size_t *items, size_t count, hwtally_error *err);
    const void *context;
} hwt_pass_items;

int hwt_plan_passes(hwt_pass_plan *plan, const hwt_pass_items *items, hwtally_error *err);

#endif
