#include "process/process_groups.h"

#include "os/posix.h"
#include "process/process_tree.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

void groups_signal(const process_groups *groups, int number)
{
    kill(-groups->first, number);
    for (size_t i = 0; i < groups->other_count; i++)
        kill(-groups->others[i], number);
}

static bool has_group(const process_groups *groups, pid_t group)
{
    for (size_t i = 0; i < groups->other_count; i++)
        if (groups->others[i] == group)
            return true;
    return group == groups->first;
}

/* A process can also join another's group, so one counts only if its leader is ours or gone. */
static void find_groups(process_groups *groups)
{
    pid_list tree = process_tree_list(groups->launcher);
    groups->other_count = 0;
    for (size_t i = 0; i < tree.count && groups->other_count < MAX_PROCESS_GROUPS; i++) {
        pid_t group = getpgid(tree.items[i]);
        if (group > 1 && !has_group(groups, group) &&
            (group == tree.items[i] || (kill(group, 0) < 0 && errno == ESRCH)) &&
            group != getpgrp())
            groups->others[groups->other_count++] = group;
    }
    hwt_arena_free(&tree.arena);
}

/* The list is replaced while every group runs, so none that it drops is left stopped. */
void groups_stop(process_groups *groups)
{
    enum { TIME_PER_SEARCH = 10 };
    uint64_t start = hwt_os_now();
    if (start >= groups->next_search_ns) {
        find_groups(groups);
        groups->next_search_ns = start + TIME_PER_SEARCH * (hwt_os_now() - start);
    }
    groups_signal(groups, SIGSTOP);
}
