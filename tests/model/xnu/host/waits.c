/*
 * Stands in front of libc's ways to wait for a child. The model then learns of deaths in their real
 * order, and wait4 gives the usage that XNU would.
 */
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "../kernel/process.h"
#include "entry.h"

static void add_time(struct timeval *time, int64_t ns)
{
    int64_t us = time->tv_sec * 1000000 + time->tv_usec + ns / 1000;
    *time = us > 0 ? (struct timeval){us / 1000000, us % 1000000} : (struct timeval){0};
}

static struct wait_usage look_at_children(pid_t child)
{
    struct wait_usage correction = {0};
    struct entry entry;
    if (!machine)
        return correction;
    enter(&entry);
    notice_deaths(entry.caller);
    const struct process *process = child > 0 ? process_find(child) : NULL;
    if (process)
        correction = process_wait_correction(process);
    leave(&entry);
    return correction;
}

/* The usage is corrected only for a child that is named and has died already. */
pid_t wait4(pid_t pid, int *stat_loc, int options, struct rusage *usage)
{
    pid_t (*real_wait4)(pid_t, int *, int, struct rusage *);
    *(void **)&real_wait4 = dlsym(RTLD_NEXT, "wait4");
    struct wait_usage correction = usage ? look_at_children(pid) : (struct wait_usage){0};
    pid_t ended = real_wait4(pid, stat_loc, options, usage);
    if (ended <= 0)
        return ended;
    look_at_children(0);
    if (usage) {
        add_time(&usage->ru_utime, correction.user_ns);
        add_time(&usage->ru_stime, correction.system_ns);
        usage->ru_minflt += correction.minor_faults;
        usage->ru_majflt += correction.major_faults;
    }
    return ended;
}

pid_t wait3(int *stat_loc, int options, struct rusage *usage)
{
    return wait4(-1, stat_loc, options, usage);
}

pid_t waitpid(pid_t pid, int *stat_loc, int options)
{
    return wait4(pid, stat_loc, options, NULL);
}

pid_t wait(int *stat_loc)
{
    return wait4(-1, stat_loc, 0, NULL);
}
