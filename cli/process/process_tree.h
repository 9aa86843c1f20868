/* A command's descendants. */
#ifndef CLI_PROCESS_PROCESS_TREE_H
#define CLI_PROCESS_PROCESS_TREE_H

#include "process/system.h"

/* Every descendant of root that can be found, but not root itself. Free the list's arena. */
pid_list process_tree_list(pid_t root);

/* Signals them. */
void process_tree_signal(pid_t root, int number);

/* Waits a moment, since a process that has just been forked still has its parent's name. */
void process_name_after_exec(pid_t pid, char name[PROCESS_NAME_SIZE]);

#endif
