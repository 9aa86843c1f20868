/*
 * A rig is a machine, a way to count on it, and work whose counts are known. The contract suite is
 * linked with one implementation of this header, and runs on each rig that it offers.
 */
#ifndef CONTRACT_RIG_H
#define CONTRACT_RIG_H

#include "support/measurement.h"

enum { RIG_MAX_EVENTS = 8, RIG_DEPENDS_ON_HOST = -1 };

typedef struct rig_event {
    const char *name;
    uint64_t per_unit; /* what one unit of work adds */
    uint64_t slack;    /* how much too high a count may be, on a real machine */
    uint32_t modes;    /* what the name covers; 0 if that depends on the host */
} rig_event;

/* A busy host can charge a thread for any amount of time, so CPU time is only a lower bound. */
#define RIG_CLOCK_SLACK (UINT64_MAX / 2)

typedef struct rig_description {
    char name[48];
    hwtally_options options;
    uint32_t backend; /* that counts the first event; 0 if that depends on the host */
    uint32_t status;  /* of a count that missed nothing; 0 stands for HWTALLY_EXACT */

    /* They fit together. The first is never 0 for a unit, and the last can be had 64 times over. */
    rig_event events[RIG_MAX_EVENTS];

    /* The result of opening the first event with :u, :k and :uk, or RIG_DEPENDS_ON_HOST. */
    int modifier_codes[3];
    int process_scope_code;

    const char *missing_event; /* it exists, but cannot be counted here */
    int missing_code;

    bool holds_the_machine; /* a running handle shuts out other processes */
} rig_description;

/* Describes the rig with this index. Returns false past the last. */
bool rig_describe(size_t index, rig_description *description);

/* The rest are about the rig that was described last. */

/* Starts the machine afresh. Returns false if this host cannot be that machine. */
bool rig_boot(void);

/* The calling thread does some units of work, in user mode. */
void rig_work(unsigned units);

/* Fails the test if the machine is not as it was at boot. Stopped handles may still be open. */
void rig_assert_idle(void);
/* The same, once every handle has been closed. */
void rig_assert_released(void);

/* A real machine cannot do these, and returns false. */
bool rig_work_in_kernel(unsigned units);
/* Running counts come to stand less than a unit of work short of 2^bits. */
bool rig_approach_wrap(unsigned bits);
/* The nth kernel call from now (1 is the next) fails. */
bool rig_fail_call(unsigned nth);
/* Cancels that order, and says whether it was carried out. */
bool rig_call_failed(void);

#endif
