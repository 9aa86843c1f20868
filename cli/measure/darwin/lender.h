/*
 * With --regions, hwtally programs the counters as root and the command reads them as an ordinary
 * user. The kernel allows that to one blessed process, and nobody can trace while it lives.
 */
#ifndef CLI_MEASURE_DARWIN_LENDER_H
#define CLI_MEASURE_DARWIN_LENDER_H

#include "measure/darwin/counters.h"
#include "process/program.h"

#include <sys/types.h>

/* A zeroed one lends nothing. */
typedef struct lender {
    scheduled_pass pass; /* a copy of the events, for the command to count */
    kpc_passes kpc;
    program wrapped;
    hwtally_error refusal; /* why it lends nothing although it is root */
} lender;

/* If the counters are busy, it lends nothing and says so in the warning. */
int lender_open(lender *l, const schedule *s, char *warning, size_t warning_size,
                hwtally_error *err);
void lender_close(lender *l);

/* Gives each of the whole command's events that is not counted its reason. */
void lender_explain(const lender *l, hwt_event_list *events);

/* Gives that reason to the events that the command's regions could not count. */
void lender_amend(const lender *l, hwt_measurements *regions);

/* Before each run: tells the program of the loan, and then lets its process use it. */
int lender_wrap(lender *l, const program *p, const program **wrapped, hwtally_error *err);
int lender_bless(const lender *l, pid_t child, hwtally_error *err);

#endif
