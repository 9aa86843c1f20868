#include "run/process_tree.h"

#include "base/arena.h"

#include <signal.h>

typedef struct pid_list {
    pid_t *items;
    size_t count;
    hwt_arena arena;
} pid_list;

static void add(pid_list *list, pid_t pid)
{
    pid_t *items = hwt_arena_grow(&list->arena, list->items, list->count, sizeof *items);
    if (!items)
        return;
    list->items = items;
    items[list->count++] = pid;
}

#ifdef __APPLE__

#include <libproc.h>

void process_tree_adopt_orphans(void)
{
}

static void add_children(pid_list *list, pid_t parent)
{
    enum { MOST = 4096 };
    pid_t children[MOST] = {0};
    proc_listchildpids(parent, children, sizeof children);
    for (size_t i = 0; i < MOST && children[i] > 0; i++)
        add(list, children[i]);
}

#else

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/prctl.h>

void process_tree_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void add_children(pid_list *list, pid_t parent)
{
    char path[320];
    hwt_format(path, sizeof path, "/proc/%d/task", (int)parent);
    DIR *threads = opendir(path);
    for (const struct dirent *thread; threads && (thread = readdir(threads));) {
        hwt_bytes children;
        hwt_format(path, sizeof path, "/proc/%d/task/%s/children", (int)parent, thread->d_name);
        if (hwt_read_file(path, 1 << 24, &children))
            continue;
        uint64_t pid;
        for (const char *at = children.data; (at = hwt_parse_u64(at, 10, &pid)); at += *at == ' ')
            add(list, (pid_t)pid);
        free(children.data);
    }
    if (threads)
        closedir(threads);
}

#endif

/* They are all found first, because a dead parent no longer leads to its children. */
void process_tree_signal(pid_t root, int number)
{
    pid_list tree = {0};
    add_children(&tree, root);
    for (size_t i = 0; i < tree.count; i++)
        add_children(&tree, tree.items[i]);
    for (size_t i = 0; i < tree.count; i++)
        if (tree.items[i] > 1)
            kill(tree.items[i], number);
    hwt_arena_free(&tree.arena);
}
