/* A command's descendants. */
#ifndef CLI_PROCESS_PROCESS_TREE_H
#define CLI_PROCESS_PROCESS_TREE_H

#include <sys/types.h>

/* Signals every descendant of root that can be found, but not root itself. */
void process_tree_signal(pid_t root, int number);

#endif
