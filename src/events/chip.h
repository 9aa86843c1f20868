/* What a chip can count, and what it can count together. Asking runs nothing and needs no root. */
#ifndef HWT_EVENTS_CHIP_H
#define HWT_EVENTS_CHIP_H

#include "events/passes.h"

#include <hwtally/events.h>

typedef struct hwt_chip hwt_chip;

struct hwt_chip {
    /* Whether the name means something here, privileges aside: HWTALLY_OK, or else
     * HWTALLY_ERR_UNSUPPORTED with no message, or a lack of memory. */
    int (*has_event)(const hwt_chip *chip, const hwt_event *event, hwtally_error *err);
    /* Takes or leaves each event that needs a counter, and says in which passes they run. */
    int (*plan)(const hwt_chip *chip, hwt_pass_plan *plan, hwtally_error *err);
    /* Operations that a core can start each cycle; 0 if unknown. */
    unsigned width, efficiency_width;
    /* Linux: topdown-total-slots is right only as a sum over both threads of a core. */
    bool counts_slots_by_core;
    hwtally_catalog *catalog; /* Apple's database, or NULL */
    bool for_machine;         /* Linux: plan for counting whole CPUs */
};

/* This machine's chip or, on any system, the one at options->database_path. */
int hwt_chip_open(hwt_chip *chip, const hwtally_options *options, hwtally_error *err);
void hwt_chip_close(hwt_chip *chip);

#endif
