/*
 * One function to run at exit: after the program's own handlers, and before the counters are given
 * back. Destructors have no portable order, so the one that gives them back runs the hook first.
 */
#ifndef HWT_OS_EXIT_HOOK_H
#define HWT_OS_EXIT_HOOK_H

void hwt_set_exit_hook(void (*hook)(void));

/* Only the first call runs it. */
void hwt_run_exit_hook(void);

#endif
