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

bool system_pin(pid_t pid, int cpu)
{
    static cpu_set_t given;
    if (CPU_COUNT(&given) == 0 && sched_getaffinity(0, sizeof given, &given) != 0)
        return false;
    cpu_set_t one;
    CPU_ZERO(&one);
    if (cpu != ANY_CPU)
        CPU_SET((size_t)cpu, &one);
    return sched_setaffinity(pid, sizeof one, cpu == ANY_CPU ? &given : &one) == 0;
}

int system_set_groups(const hwt_os_user *who)
{
    return setgroups(who->group_count > 0 ? (size_t)who->group_count : 0, who->groups);
}
