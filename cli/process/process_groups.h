/* Stopping and continuing all of a command's processes. A signal to a group cannot miss a fork. */
#ifndef CLI_PROCESS_PROCESS_GROUPS_H
#define CLI_PROCESS_PROCESS_GROUPS_H

#include <stdint.h>
#include <sys/types.h>

enum { MAX_PROCESS_GROUPS = 1024 };

/* Start from {.launcher, .first}, where the first is the command's own group. */
typedef struct process_groups {
    pid_t launcher, first;
    pid_t others[MAX_PROCESS_GROUPS]; /* that its descendants made, as ninja and timeout do */
    size_t other_count;
    uint64_t next_search_ns;
} process_groups;

/* Also looks for new groups, as often as takes at most a tenth of the time. */
void groups_stop(process_groups *groups);

void groups_signal(const process_groups *groups, int number);

#endif
