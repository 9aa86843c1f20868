#include "measure/linux/exit_probe.h"

#include "measure/linux/ring.h"
#include "measure/linux/swap_guard.h"

#include <sys/wait.h>
#include <unistd.h>

static void note_report(const struct perf_event_header *record, void *was_reported)
{
    *(bool *)was_reported |= record->type == PERF_RECORD_READ;
}

static bool child_is_reported(ring_buffer *ring)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    bool was_reported = false;
    if (child > 0)
        waitpid(child, NULL, 0);
    ring_drain(ring, note_report, &was_reported);
    return was_reported;
}

bool kernel_reports_exits(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .inherit = 1,
                                   .inherit_stat = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    char online[HWT_CPU_LIST_SIZE];
    hwt_online_cpus(online);
    swap_guard own = {0};
    ring_buffer ring = {0};
    int fd = hwt_os_perf_open(&attr, 0, hwt_cpu_list_next(online, 0), -1);
    bool reports = fd >= 0 && !swap_guard_open(&own, 0, &(hwt_perf_plan){0}, NULL) &&
                   !ring_map(&ring, fd, (size_t)sysconf(_SC_PAGESIZE), NULL) &&
                   child_is_reported(&ring);
    ring_unmap(&ring);
    swap_guard_close(&own);
    if (fd >= 0)
        hwt_os_perf_close(fd);
    return reports;
}
