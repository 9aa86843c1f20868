#include "process/process_groups.h"

#include "os/posix.h"
#include "process/process_tree.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

bool groups_signal(const process_groups *groups, int number)
{
    bool has_any = false;
    for (size_t i = 0; i < groups->count; i++)
        has_any |= groups->items[i] > 1 && kill(-groups->items[i], number) == 0;
    return has_any;
}

static bool has_pid(const pid_t *pids, size_t count, pid_t pid)
{
    while (count > 0 && pids[count - 1] != pid)
        count--;
    return count > 0;
}

/* A process can also join another's group, so one counts only if its leader is ours or gone. */
static bool is_ours(pid_t group, const pid_list *tree)
{
    return group > 1 && group != getpgrp() &&
           (has_pid(tree->items, tree->count, group) || (kill(group, 0) < 0 && errno == ESRCH));
}

/* A group stays until it is empty, since on a Mac an orphan is no longer below the root. */
static void find_groups(process_groups *groups, pid_t root)
{
    for (size_t i = groups->count; i-- > 1;)
        if (kill(-groups->items[i], 0) < 0)
            groups->items[i] = groups->items[--groups->count];
    pid_list tree = process_tree_list(root);
    groups->woken_threads = tree.parent_threads ? tree.parent_threads - 1 : 0;
    groups->is_parallel = tree.has_siblings || groups->woken_threads > tree.count;
    for (size_t i = 0; i < tree.count; i++) {
        pid_t group = getpgid(tree.items[i]);
        if (has_pid(groups->items, groups->count, group) || !is_ours(group, &tree))
            continue;
        if ((groups->has_left_some_out = groups->count == MAX_PROCESS_GROUPS))
            break;
        /* The launcher reads the list too, and must never see a stale entry. */
        groups->items[groups->count] = group;
        atomic_thread_fence(memory_order_release);
        groups->count++;
    }
    hwt_arena_free(&tree.arena);
}

void groups_stop(process_groups *groups, pid_t root)
{
    enum { TIME_PER_SEARCH = 10 };
    uint64_t start = hwt_os_now();
    if (start >= groups->next_search_ns) {
        find_groups(groups, root);
        groups->next_search_ns = start + TIME_PER_SEARCH * (hwt_os_now() - start);
    }
    groups_signal(groups, SIGSTOP);
}
