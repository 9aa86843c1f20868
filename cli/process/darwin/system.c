#include "process/system.h"

#include "os/darwin.h"
#include "process/darwin/xnu.h"

#include <errno.h>
#include <string.h>

void system_add_children(pid_list *list, pid_t parent)
{
    enum { MOST = 4096 };
    pid_t children[MOST];
    size_t count = darwin_list_children(parent, children, MOST);
    for (size_t i = 0; i < count; i++)
        pid_list_add(list, children[i]);
}

void system_name_process(pid_t pid, char name[PROCESS_NAME_SIZE])
{
    char found[PROCESS_NAME_SIZE] = "";
    if (!hwt_os_process_name(pid, found, sizeof found - 1))
        memcpy(name, found, sizeof found);
}

void system_adopt_orphans(bool adopts)
{
    (void)adopts;
}

void system_die_with_parent(void)
{
}

int system_current_cpu(void)
{
    return ANY_CPU;
}

bool system_pin(pid_t pid, int cpu)
{
    (void)pid;
    (void)cpu;
    return false;
}

void system_avoid_cpu(int cpu)
{
    (void)cpu;
}

/* macOS already favours a thread that mostly sleeps. */
void system_wake_promptly(bool is_prompt)
{
    (void)is_prompt;
}

int system_set_groups(const hwt_os_user *who)
{
    errno = hwt_os_init_groups(who->user, who->groups, who->group_count > 0 ? who->group_count : 0);
    return errno ? -1 : 0;
}
