/*
 * One function to run at exit or at dlclose: after the program's handlers and destructors, and
 * before the counters are given back.
 */
#ifndef HWT_OS_EXIT_HOOK_H
#define HWT_OS_EXIT_HOOK_H

#include <stdbool.h>

/*
 * Marks a destructor that should follow the program's own. Mach-O has no order between object
 * files, so there it may precede them. Such destructors have no order among themselves, so one that
 * must follow the hook calls hwt_run_exit_hook first.
 */
#ifdef __ELF__
#define HWT_LATE_DESTRUCTOR __attribute__((destructor(101)))
#else
#define HWT_LATE_DESTRUCTOR __attribute__((destructor))
#endif

void hwt_set_exit_hook(void (*hook)(void));

/* Only the first call runs the hook. */
void hwt_run_exit_hook(void);

/* Whether the calling thread has been through hwt_run_exit_hook, with a hook set or not. */
bool hwt_is_past_exit_hook(void);

#endif
