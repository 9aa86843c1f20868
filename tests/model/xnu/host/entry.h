/* Going into the kernel and coming back: the lock, and knowing who is calling. */
#ifndef XNU_ENTRY_H
#define XNU_ENTRY_H

#include <signal.h>

#include "../kernel/machine.h"

/* One stay in the kernel. Signals wait until it is over, as they do for a system call. */
struct entry {
    struct thread *caller;
    sigset_t signal_mask;
    int saved_errno;
    int signal; /* to raise on leaving */
};

/* The model thread that a real one is. All zeros is none. */
struct identity {
    unsigned boot;
    int pid;
    int slot;
    uint64_t id;
};

/* Finds libc's own functions. Comes before anything else here. */
void entry_prepare(void);

/* Makes `next`, which may be NULL, this process's machine. Threads forget who they were. */
void entry_switch_machine(struct machine *next);

/* Having no machine is fatal. */
void enter(struct entry *entry);

/* Leaves errno as it was on entry. */
void leave(struct entry *entry);

/*
 * Enters for a kernel call that is logged, and may be made to fail. Returns 0, or the Darwin errno
 * to fail with; either way the caller must finish with call_end.
 */
int call_begin(struct entry *entry, const char *name);

/* Returns 0, or -1 with `error` in errno. */
int call_end(struct entry *entry, int error);

/* Lets others in for a moment, in the middle of a call. Returns false if a signal was caught. */
bool call_wait(struct entry *entry);

/* Notices which real processes have died, and which have been reaped. */
void notice_deaths(const struct thread *caller);

/* Brings a real process that the model has never seen into it, if it exists. */
void notice_process(int pid);

/* Brings in a process that `creator` has just made, unless it came in by itself. Else NULL. */
struct process *notice_child(struct thread *creator, int pid);

struct identity identity_of(const struct thread *thread);
void identity_assume(struct identity identity);

/* The calling thread's id, if it is known without entering; otherwise 0. */
uint64_t identity_id(void);

/* Ends the calling thread in the model. */
void identity_retire(void);

#endif
