/* Whether a process that is not our child still runs. */
#ifndef CLI_MEASURE_LINUX_LIVENESS_H
#define CLI_MEASURE_LINUX_LIVENESS_H

#include "base/text.h"
#include "os/linux.h"

#include <string.h>

static inline bool process_is_running(pid_t pid)
{
    char path[64], status[16384];
    hwt_format(path, sizeof path, "/proc/%d/status", (int)pid);
    if (hwt_os_read_text(path, status, sizeof status) < 0)
        return false;
    /* A main thread that has exited shows as a zombie while the others go on. */
    return !strstr(status, "\nState:\tZ") || !strstr(status, "\nThreads:\t1\n");
}

static inline bool thread_is_running(pid_t id)
{
    char path[64], status[512];
    hwt_format(path, sizeof path, "/proc/%d/status", (int)id);
    return hwt_os_read_text(path, status, sizeof status) == 0 && !strstr(status, "\nState:\tZ");
}

#endif
