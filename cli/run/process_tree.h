/* A command's descendants. */
#ifndef CLI_RUN_PROCESS_TREE_H
#define CLI_RUN_PROCESS_TREE_H

#include <sys/types.h>

/* Where the system allows it, descendants whose parent ends become the caller's children. */
void process_tree_adopt_orphans(void);

/* Signals every descendant of root that can be found, but not root itself. */
void process_tree_signal(pid_t root, int number);

#endif
