#include "process/system.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

#include <dirent.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

void system_add_children(pid_list *list, pid_t parent)
{
    char path[320];
    hwt_format(path, sizeof path, "/proc/%d/task", (int)parent);
    DIR *threads = opendir(path);
    for (const struct dirent *thread; threads && (thread = readdir(threads));) {
        hwt_bytes children;
        hwt_format(path, sizeof path, "/proc/%d/task/%s/children", (int)parent, thread->d_name);
        if (hwt_read_file(path, 1 << 24, &children))
            continue;
        list->parent_threads++;
        uint64_t pid;
        for (const char *at = children.data; (at = hwt_parse_u64(at, 10, &pid)); at += *at == ' ')
            pid_list_add(list, (pid_t)pid);
        free(children.data);
    }
    if (threads)
        closedir(threads);
}

void system_name_process(pid_t pid, char name[PROCESS_NAME_SIZE])
{
    char path[32];
    hwt_bytes line;
    hwt_format(path, sizeof path, "/proc/%d/comm", (int)pid);
    if (hwt_read_file(path, 1 << 12, &line))
        return;
    hwt_copy_part(name, PROCESS_NAME_SIZE, line.data, strcspn(line.data, "\n"));
    free(line.data);
}

void system_adopt_orphans(bool adopts)
{
    prctl(PR_SET_CHILD_SUBREAPER, (unsigned long)adopts);
}

void system_die_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL);
}

int system_current_cpu(void)
{
    return sched_getcpu();
}

/* Those that hwtally started with; none if they are not known. */
static const cpu_set_t *given_cpus(void)
{
    static cpu_set_t given;
    if (CPU_COUNT(&given) == 0)
        sched_getaffinity(0, sizeof given, &given);
    return &given;
}

bool system_pin(pid_t pid, int cpu)
{
    cpu_set_t chosen = *given_cpus();
    if (cpu != ANY_CPU && CPU_COUNT(&chosen) > 0) {
        CPU_ZERO(&chosen);
        CPU_SET((size_t)cpu, &chosen);
    }
    return sched_setaffinity(pid, sizeof chosen, &chosen) == 0;
}

void system_avoid_cpu(int cpu)
{
    cpu_set_t chosen = *given_cpus();
    if (cpu != ANY_CPU && CPU_COUNT(&chosen) > 1)
        CPU_CLR((size_t)cpu, &chosen);
    sched_setaffinity(0, sizeof chosen, &chosen);
}

/* From Linux 6.12, a waking task takes the CPU from one that has asked for longer time slices. */
void system_wake_promptly(bool is_prompt)
{
    enum { SHORTEST_TIME_SLICE_NS = 100000 };
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attr = {0}; /* the kernel's sched_attr, which most C libraries lack */
    if (syscall(SYS_sched_getattr, 0, &attr, sizeof attr, 0) != 0 || attr.policy != SCHED_OTHER)
        return;
    attr.runtime = is_prompt ? SHORTEST_TIME_SLICE_NS : 0;
    syscall(SYS_sched_setattr, 0, &attr, 0);
}

int system_set_groups(const hwt_os_user *who)
{
    return setgroups(who->group_count > 0 ? (size_t)who->group_count : 0, who->groups);
}
