#include "os/file_time.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <libproc.h>
#endif

#define WHOLE_SECOND UINT64_C(1000000000)

static uint64_t as_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * WHOLE_SECOND + (uint64_t)time.tv_nsec;
}

#ifdef __APPLE__

#define MODIFIED st_mtimespec

uint64_t hwt_os_process_start(pid_t pid)
{
    struct proc_bsdinfo info;
    if (proc_pidinfo(pid, PROC_PIDTBSDINFO, 0, &info, sizeof info) != (int)sizeof info)
        return 0;
    return info.pbi_start_tvsec * WHOLE_SECOND + info.pbi_start_tvusec * 1000;
}

#else

#define MODIFIED st_mtim

/* The 22nd field is in ticks since boot. The second, which may hold spaces, ends in a bracket. */
uint64_t hwt_os_process_start(pid_t pid)
{
    hwt_bytes status;
    char path[32] = "/proc/self/stat";
    if (pid != getpid())
        hwt_format(path, sizeof path, "/proc/%d/stat", (int)pid);
    if (hwt_read_file(path, 4096, &status))
        return 0;
    const char *at = strrchr(status.data, ')');
    for (int field = 2; at && field < 22; field++)
        at = strchr(at + 1, ' ');
    uint64_t ticks = at ? strtoull(at, NULL, 10) : 0;
    free(status.data);
    struct timespec now, since_boot;
    if (!ticks || clock_gettime(CLOCK_REALTIME, &now) || clock_gettime(CLOCK_BOOTTIME, &since_boot))
        return 0;
    return as_ns(now) - as_ns(since_boot) + ticks * (WHOLE_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

#endif

uint64_t hwt_os_written_at(const char *path)
{
    struct stat status;
    bool has_data = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
    return has_data ? as_ns(status.MODIFIED) : 0;
}

/* A file's time lags by up to a timer tick, and some file systems round it down to two seconds. */
bool hwt_os_predates_process(uint64_t written_at)
{
    uint64_t lag = written_at % WHOLE_SECOND ? WHOLE_SECOND / 100 : 2 * WHOLE_SECOND;
    return written_at + lag < hwt_os_process_start(getpid());
}
