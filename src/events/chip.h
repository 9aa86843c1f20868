/*
 * What a chip can count, and what it can count together. Queries measure nothing and need no root.
 */
#ifndef HWT_EVENTS_CHIP_H
#define HWT_EVENTS_CHIP_H

#include "events/passes.h"

#include <hwtally/events.h>

typedef struct hwt_chip hwt_chip;

struct hwt_chip {
    /*
     * Returns HWTALLY_OK if the chip has the event, whether or not this user may count it; else
     * HWTALLY_ERR_UNSUPPORTED, leaving err unset, or HWTALLY_ERR_NO_MEMORY.
     */
    int (*has_event)(const hwt_chip *chip, const hwt_event *event, hwtally_error *err);
    /* Takes or leaves each event of plan->events that needs a counter, and fills in the passes. */
    int (*plan)(const hwt_chip *chip, hwt_pass_plan *plan, hwtally_error *err);
    /* Operations that a core can start each cycle; 0 if unknown. */
    unsigned width, efficiency_width;
    /* Linux: topdown-total-slots is right only as a sum over both threads of a core. */
    bool counts_slots_by_core;
    hwtally_catalog *catalog; /* Apple's database, or NULL */
    bool for_machine;         /* Linux: plan for counting whole CPUs */
};

/* Opens this machine's chip or, on any system, the one that options->database_path describes. */
int hwt_chip_open(hwt_chip *chip, const hwtally_options *options, hwtally_error *err);
void hwt_chip_close(hwt_chip *chip);

#endif
