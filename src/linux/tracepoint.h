/* Tracepoints, named as in "sched:sched_switch". */
#ifndef HWT_LINUX_TRACEPOINT_H
#define HWT_LINUX_TRACEPOINT_H

#include "os/linux.h"

#include <hwtally/error.h>

/* Gives HWTALLY_ERR_UNKNOWN_EVENT, and no message, if the name is not that of a tracepoint. */
int hwt_tracepoint_id(const char *name, uint64_t *id, hwtally_error *err);

void hwt_tracepoint_list(hwt_os_visitor *visit, void *context);

#endif
