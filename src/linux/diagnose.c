#include "linux/diagnose.h"

#include "base/number.h"
#include "os/linux.h"

#include <errno.h>
#include <string.h>

bool hwt_read_kernel_setting(const char *name, int *value)
{
    char path[96], text[32];
    uint64_t magnitude;
    hwt_format(path, sizeof path, "/proc/sys/kernel/%s", name);
    if (hwt_os_read_text(path, text, sizeof text) < 0 ||
        !hwt_is_u64(text + (*text == '-'), 10, &magnitude) || magnitude > INT32_MAX)
        return false;
    *value = *text == '-' ? -(int)magnitude : (int)magnitude;
    return true;
}

bool hwt_is_under_seccomp(void)
{
    char status[4096];
    return hwt_os_read_text("/proc/self/status", status, sizeof status) == 0 &&
           strstr(status, "Seccomp:\t2");
}

/* Opens the event that needs the least privilege, on a thread or on 0. Returns 0 or an errno. */
static int try_dummy_event(pid_t thread)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .disabled = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    int fd = hwt_os_perf_open(&attr, thread, -1, -1);
    if (fd >= 0)
        hwt_os_perf_close(fd);
    return fd < 0 ? -fd : 0;
}

static int explain_denial(int error, hwt_perf_access access, hwtally_error *err)
{
    static const struct {
        int level;
        const char *subject;
    } needs[] = {
        [HWT_ACCESS_USER_MODE] = {2, "counting"},
        [HWT_ACCESS_KERNEL_MODE] = {1, "counting in kernel mode"},
        [HWT_ACCESS_MACHINE] = {0, "counting the whole machine"},
        [HWT_ACCESS_OTHER_PROCESS] = {2, "counting"},
    };
    int paranoid = 0, dummy_error = try_dummy_event(0);
    if (dummy_error == EPERM && hwt_is_under_seccomp())
        return hwt_fail(err, HWTALLY_ERR_PERMISSION,
                        "start the container with --cap-add PERFMON, or allow the call in its "
                        "seccomp profile",
                        "a seccomp filter blocks perf_event_open, as in Docker by default");
    /* Mainline kernels treat anything above 2 as 2, and then the dummy event opens. */
    int allowed = access == HWT_ACCESS_KERNEL_MODE || access == HWT_ACCESS_MACHINE || dummy_error
                      ? needs[access].level
                      : INT32_MAX;
    if (hwt_read_kernel_setting("perf_event_paranoid", &paranoid) && paranoid > allowed) {
        hwt_set_error(err, HWTALLY_ERR_PERMISSION, 0, "",
                      "kernel.perf_event_paranoid is %d, which keeps %s for root", paranoid,
                      needs[access].subject);
        hwt_set_remedy(err, "run `sudo sysctl kernel.perf_event_paranoid=%d`, or use sudo",
                       allowed);
        if (err)
            err->system_error = error;
        return HWTALLY_ERR_PERMISSION;
    }
    if (access == HWT_ACCESS_OTHER_PROCESS)
        return hwt_fail_errno(err, HWTALLY_ERR_PERMISSION, error, "use sudo",
                              "the process belongs to another user, or is protected");
    return hwt_fail_errno(err, HWTALLY_ERR_PERMISSION, error,
                          "run as root, or check the SELinux, AppArmor and lockdown settings",
                          "the kernel denies access to this event");
}

int hwt_perf_check_owner(pid_t thread, hwtally_error *err)
{
    return try_dummy_event(thread) == EACCES && try_dummy_event(0) == 0
               ? explain_denial(EACCES, HWT_ACCESS_OTHER_PROCESS, err)
               : HWTALLY_OK;
}

int hwt_perf_explain_open(int error, hwt_perf_access access, hwtally_error *err)
{
    switch (error) {
    case EACCES:
    case EPERM:
        return explain_denial(error, access, err);
    case ENOENT:
    case ENODEV:
    case ENXIO:
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "`hwtally list` shows what it can count",
                        "this CPU or kernel has no such event");
    case EINVAL:
    case EOPNOTSUPP:
        return hwt_fail_errno(err, HWTALLY_ERR_REFUSED, error,
                              "check its code and modifier; `hwtally list` shows what works here",
                              "the kernel refuses this event");
    case EBUSY:
        return hwt_fail(err, HWTALLY_ERR_BUSY, "stop the other profiler",
                        "another program holds the counters exclusively");
    case EMFILE:
    case ENFILE:
        return hwt_fail_errno(err, HWTALLY_ERR_LIMIT, error,
                              "raise the limit with `ulimit -n`, or count fewer events",
                              "each event needs a file descriptor for each thread, and no more "
                              "can be spared");
    case ENOMEM:
        return hwt_fail_no_memory(err);
    case ENOSYS:
        return hwt_fail(err, HWTALLY_ERR_NO_PMU, "use a kernel built with CONFIG_PERF_EVENTS",
                        "this kernel or sandbox has no perf_event_open");
    default:
        return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, HWT_REPORT_BUG,
                              "perf_event_open failed");
    }
}
