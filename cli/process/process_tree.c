#include "process/process_tree.h"

#include "os/posix.h"

#include <signal.h>

pid_list process_tree_list(pid_t root)
{
    pid_list tree = {0};
    system_add_children(&tree, root);
    for (size_t i = 0; i < tree.count; i++) {
        tree.has_siblings |= tree.count > i + 1;
        system_add_children(&tree, tree.items[i]);
    }
    return tree;
}

/* All are listed before any is signalled, because a dead parent no longer leads to its children. */
void process_tree_signal(pid_t root, int number)
{
    pid_list tree = process_tree_list(root);
    for (size_t i = 0; i < tree.count; i++)
        if (tree.items[i] > 1)
            kill(tree.items[i], number);
    hwt_arena_free(&tree.arena);
}

void process_name_after_exec(pid_t pid, char name[PROCESS_NAME_SIZE])
{
    enum { EXEC_NS = 5000000 };
    system_name_process(pid, name);
    hwt_os_sleep(EXEC_NS);
    system_name_process(pid, name);
}
