/* Turning perf_event's bare errnos into a cause and a remedy. */
#ifndef HWT_LINUX_DIAGNOSE_H
#define HWT_LINUX_DIAGNOSE_H

#include "base/error.h"

#include <sys/types.h>

/* What a failed open was trying to count, which decides how low perf_event_paranoid must be. */
typedef enum hwt_perf_access {
    HWT_ACCESS_USER_MODE,
    HWT_ACCESS_KERNEL_MODE,
    HWT_ACCESS_MACHINE,
    HWT_ACCESS_OTHER_PROCESS
} hwt_perf_access;

/* error is a positive errno. Returns the code, which is never HWTALLY_OK. */
int hwt_perf_explain_open(int error, hwt_perf_access access, hwtally_error *err);

/* Refuses a thread that this user may not count, whatever the event and perf_event_paranoid. */
int hwt_perf_check_owner(pid_t thread, hwtally_error *err);

#define hwt_fail_no_pmu(err)                                                        \
    hwt_fail(err, HWTALLY_ERR_NO_PMU,                                               \
             "use bare metal or a virtual PMU; or --simulate in `hwtally stat`, "   \
             "`compare` and `record`, for instructions, branches and cache misses", \
             "this machine has no hardware counters, like most virtual machines")

/* Reads /proc/sys/kernel/name. Returns false if it is missing or is not a number. */
bool hwt_read_kernel_setting(const char *name, int *value);
bool hwt_is_under_seccomp(void);

#endif
