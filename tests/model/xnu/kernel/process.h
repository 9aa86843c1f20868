/* The lives of processes and threads, and the records that they leave in the trace. */
#ifndef XNU_PROCESS_H
#define XNU_PROCESS_H

#include "machine.h"

/* Creates kernel_task and launchd. */
void process_start_system(void);

struct thread *thread_of_kernel(void);
struct thread *thread_of_launchd(void);

/* Alive or a zombie; NULL if there is neither. */
struct process *process_find(int pid);
struct process *process_find_alive(uint64_t unique_id);

/* launchd, once the process that made it has exited. */
struct process *process_parent(const struct process *process);

/* What takes Linux's account of a process and its children, as wait4 gives it, to XNU's. */
struct wait_usage process_wait_correction(const struct process *process);

/* Its first thread or, if that has gone, any other. NULL if it has none. */
struct thread *process_any_thread(const struct process *process);

bool process_is_root(const struct process *process);

/*
 * Creates a process with one thread, as a copy of `creator`'s. With no creator it has been there
 * all along: it leaves no record, and its thread has no counter buffer.
 */
struct process *process_fork(struct thread *creator, int pid, bool real);

/* Completes a posix_spawn, whose first thread runs the new program itself. */
void process_load(struct process *process, const char *name);

/* Ends every thread of the process, `caller` included, and starts a new one. */
void process_exec(struct thread *caller, const char *name);

/* Called at each read of the trace, for the fault late-exec-exit. */
void process_end_lingerers(void);

void process_fail_exec(struct thread *caller);
void process_exit(struct process *process);

/* Frees the process, which exits first if need be. */
void process_reap(struct process *process);

/* `creator` is as for process_fork. */
struct thread *thread_create(struct thread *creator, struct process *process);
void thread_exit(struct thread *thread);

#endif
