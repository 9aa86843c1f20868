/* Tracepoints, named as in "sched:sched_switch". */
#ifndef HWT_LINUX_TRACEPOINT_H
#define HWT_LINUX_TRACEPOINT_H

#include "os/linux.h"

#include <hwtally/error.h>

/* Returns HWTALLY_ERR_UNKNOWN_EVENT, leaving err unset, if name is not a tracepoint's. */
int hwt_tracepoint_id(const char *name, uint64_t *id, hwtally_error *err);

void hwt_tracepoint_list(hwt_os_visitor *visit, void *context);

#endif
