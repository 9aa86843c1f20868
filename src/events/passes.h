/* Spreading events over the fewest runs of a program, when they do not fit the counters at once. */
#ifndef HWT_EVENTS_PASSES_H
#define HWT_EVENTS_PASSES_H

#include "events/event.h"
#include "events/placement.h"

#define HWT_NO_PASS SIZE_MAX
#define HWT_NO_ITEM SIZE_MAX

/* Events, as indexes into the list, that must be counted in the same pass. */
typedef struct hwt_bundle {
    size_t *events;
    size_t count;
    bool may_split; /* if they cannot fit together, spread them over passes instead of failing */
    size_t pass;    /* set by planning; HWT_NO_PASS if the bundle was split */
} hwt_bundle;

typedef struct hwt_pass_entry {
    size_t event;
    int counter; /* -1 if it needs none, or the kernel chooses */
} hwt_pass_entry;

/* One run's events, in the order requested. An event that two bundles need may be in two passes. */
typedef struct hwt_pass {
    hwt_pass_entry *entries;
    size_t count;
    bool can_add_instructions; /* instructions are in the pass, or a counter is free for them */
} hwt_pass;

/* Start from {.events = list}. The plan's memory belongs to the list's arena. */
typedef struct hwt_pass_plan {
    hwt_event_list *events;
    hwt_bundle *bundles;
    size_t bundle_count;
    hwt_pass *passes;
    size_t pass_count;
    bool is_proven_fewest;
    /* By event: its legal counters, or 0 if it competes for none; may be NULL. */
    uint32_t *allowed_counters;
} hwt_pass_plan;

/* Returns a bundle with room for count events, or NULL. hwt_plan_passes bundles braces itself. */
hwt_bundle *hwt_plan_add_bundle(hwt_pass_plan *plan, size_t count);

/*
 * What a chip tells the planner. An item takes one counter; two names for an event may share one.
 */
typedef struct hwt_pass_items {
    size_t *item_of; /* by event; HWT_NO_ITEM if the event competes for no counter */
    size_t count;
    /* By item: the item that must be in the same pass, or HWT_NO_ITEM. The array may be NULL. */
    size_t *leader_of;
    /* By item; NULL if the chip's counters are unknown. With it, the fewest passes are sought. */
    const hwt_demand *demands;
    /*
     * Returns HWTALLY_OK if the items fit together; else HWTALLY_ERR_TOO_MANY, leaving err unset,
     * or another error.
     */
    int (*fit)(const void *context, const size_t *items, size_t count, hwtally_error *err);
    const void *context;
} hwt_pass_items;

/* Fills in plan->passes, at least one. Fails if a bundle that may not split can never fit. */
int hwt_plan_passes(hwt_pass_plan *plan, const hwt_pass_items *items, hwtally_error *err);

#endif
