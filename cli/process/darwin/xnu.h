/* The calls to XNU that only the command makes. As in os/darwin.h, an int is 0 or an errno. */
#ifndef CLI_PROCESS_DARWIN_XNU_H
#define CLI_PROCESS_DARWIN_XNU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* kdebug's data travels in *size bytes of data, in both directions. */
int darwin_kdebug(int operation, int value, void *data, size_t *size);

/* Gives how many of a process's children fit in pids. Orphans are children of pid 1. */
size_t darwin_list_children(pid_t parent, pid_t *pids, size_t room);

/* The clock of trace records. */
uint64_t darwin_ticks(void);

/* Watches a process for fork and posix_spawn. Close the descriptor afterwards. */
int darwin_watch_forks(pid_t pid, int *watch_fd);
int darwin_has_forked(int watch_fd, bool *forked);

#endif
