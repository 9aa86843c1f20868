/* Who may configure kperf and kdebug. */
#ifndef XNU_KTRACE_H
#define XNU_KTRACE_H

#include "machine.h"

enum { KTRACE_KDEBUG = 1, KTRACE_KPERF = 2 };

/* Those that return int give 0 or a Darwin errno. */

/* Lets root and the owner through. */
int ktrace_check_read(const struct thread *caller);

/* Makes the caller the owner, if it may be. */
int ktrace_configure(const struct thread *caller, uint32_t subsystem);

/* Resets these subsystems, and gives up ownership once none is left. */
void ktrace_reset(uint32_t subsystems);

/* The owner's pid, or 0. Notices if the owner has died. */
int ktrace_owner(void);

int ktrace_bless(int pid);

/* `process` owns ktrace from now on, whenever nobody else wants it. */
void ktrace_start_background(const struct process *process);

#endif
