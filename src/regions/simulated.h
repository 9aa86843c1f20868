/*
 * The label under which a program has Callgrind report a stretch of one thread's work:
 *
 *     hwtally REGION PID THREAD
 *
 * REGION is hexadecimal. The stretch is that region's own, outside any region inside it, and the
 * program's results file gives the region's id as one more.
 */
#ifndef HWT_REGIONS_SIMULATED_H
#define HWT_REGIONS_SIMULATED_H

#define HWT_SIMULATED_LABEL "hwtally "

/* The reason that a program gives, in place of the usual one, for a count that is incomplete. */
#define HWT_SIMULATED_LEFT_OPEN "a call of the region was left open"

enum {
    HWT_SIMULATED_DIGITS = 5,
    HWT_SIMULATED_NO_REGION = 0xfffff,
    HWT_SIMULATED_EMPTY_REGION = 0xffffe
};

#endif
