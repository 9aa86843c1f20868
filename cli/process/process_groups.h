/* Stopping and continuing all of a command's processes. A signal to a group cannot miss a fork. */
#ifndef CLI_PROCESS_PROCESS_GROUPS_H
#define CLI_PROCESS_PROCESS_GROUPS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { MAX_PROCESS_GROUPS = 1024 };

typedef struct process_groups {
    size_t count;
    uint64_t next_search_ns;
    size_t woken_threads;   /* at the latest search: how many must run in order to stop */
    bool is_parallel;       /* then too: some process had several threads, or several children */
    bool has_left_some_out; /* for lack of room in items */
    pid_t items[MAX_PROCESS_GROUPS]; /* the command's, and those that it made, as ninja does */
} process_groups;

/* Also looks for new groups below root, as often as takes at most a tenth of the time. */
void groups_stop(process_groups *groups, pid_t root);

/* Returns whether any process got the signal. */
bool groups_signal(const process_groups *groups, int number);

#endif
