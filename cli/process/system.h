/* System-specific steps of starting and stopping commands: linux/system.c or darwin/system.c. */
#ifndef CLI_PROCESS_SYSTEM_H
#define CLI_PROCESS_SYSTEM_H

#include "base/arena.h"
#include "os/user.h"

#include <sys/types.h>

/* A zeroed pid_list is empty. */
typedef struct pid_list {
    pid_t *items;
    size_t count;
    size_t parent_threads; /* Linux: of all the processes whose children were added */
    bool has_siblings;     /* from process_tree_list: some process has several children */
    hwt_arena arena;
} pid_list;

static inline void pid_list_add(pid_list *list, pid_t pid)
{
    pid_t *items = hwt_arena_grow(&list->arena, list->items, list->count, sizeof *items);
    if (!items)
        return;
    list->items = items;
    items[list->count++] = pid;
}

void system_add_children(pid_list *list, pid_t parent);

enum { PROCESS_NAME_SIZE = 40 };

/* Leaves name as it was if the process cannot be found. */
void system_name_process(pid_t pid, char name[PROCESS_NAME_SIZE]);

/* Where the system allows it, descendants whose parent ends become the caller's children. */
void system_adopt_orphans(bool adopts);

/* Where the system allows it, the caller is killed when its parent ends. */
void system_die_with_parent(void);

enum { ANY_CPU = -1 };

/* The CPU that the caller is on, or ANY_CPU if the system keeps no process on one. */
int system_current_cpu(void);

/*
 * Keeps the process, and its future children, on that CPU. ANY_CPU gives it those that hwtally
 * started with.
 */
bool system_pin(pid_t pid, int cpu);

/* Keeps the caller off that CPU, unless it has no other. ANY_CPU ends that. */
void system_avoid_cpu(int cpu);

/* Asks that the caller get a CPU as soon as it wakes, with no larger share of one. */
void system_wake_promptly(bool is_prompt);

/* Gives the process that user's groups. Returns 0, or -1 with errno set. Async-signal-safe. */
int system_set_groups(const hwt_os_user *who);

#endif
