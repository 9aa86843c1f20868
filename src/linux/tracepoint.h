/* Tracepoints, named as in "sched:sched_switch". */
#ifndef HWT_LINUX_TRACEPOINT_H
#define HWT_LINUX_TRACEPOINT_H

#include "os/linux.h"

#include <hwtally/error.h>

/* Returns HWTALLY_ERR_UNKNOWN_EVENT, leaving err unset, if name is not a tracepoint's. */
int hwt_tracepoint_id(const char *name, uint64_t *id, hwtally_error *err);

void hwt_tracepoint_list(hwt_os_visitor *visit, void *context);

/* Whether name is spelt as a tracepoint is, and not as a vendor's NAME:UMASK. */
bool hwt_tracepoint_could_be(const char *name);

/* Whether name is a pattern of tracepoints, such as "sched:*". */
bool hwt_tracepoint_is_pattern(const char *name);

/* Visits the tracepoints that match as file names do in a shell; none, if it is not a pattern. */
void hwt_tracepoint_match(const char *pattern, hwt_os_visitor *visit, void *context);

/* For a pattern that was given as one event: fails with the reason. */
int hwt_tracepoint_refuse_pattern(const char *pattern, hwtally_error *err);

#endif
