/*
 * Programs are started by the launcher: a process forked before hwtally has allocated or changed
 * anything. So they inherit the descriptors, limits and signal dispositions that hwtally was given,
 * and their peak memory, which survives exec, does not start from ours. Under sudo, the only
 * descriptors that they get are the standard streams.
 */
#ifndef CLI_PROCESS_LAUNCHER_H
#define CLI_PROCESS_LAUNCHER_H

#include "os/posix.h"
#include "process/program.h"

#include <sys/types.h>

/* How one run ended. */
typedef struct run_end {
    uint64_t start_ns, end_ns; /* start_ns is just before the exec */
    hwt_os_usage usage;        /* from the exec on, with the descendants that have ended */
    int exit_status;           /* as a shell gives it */
    int signal;                /* that killed it, or 0 */
    int exec_error;            /* the errno of a failed exec, or 0 */
    int setup_error;           /* the errno of a failure before the exec, or 0 */
    bool left_processes;       /* Linux: some descendants are still running */
} run_end;

/* Forks the launcher. Call it once, before hwtally allocates memory or changes signals. */
int launcher_start(hwtally_error *err);
void launcher_stop(void);

/* The launcher's pid, which changes after a run that left processes behind. */
pid_t launcher_pid(void);

/* A descriptor that is readable once the program has ended. */
int launcher_fd(void);

/*
 * Starts p and sets *child. If is_held, the child waits for launcher_release before its exec, and
 * stays a zombie until launcher_reap.
 */
int launcher_run(const program *p, bool is_held, pid_t *child, hwtally_error *err);
void launcher_release(bool may_run);

/*
 * For a run that is being stopped: descendants that outlive the program are waited for until ns, on
 * hwt_os_now's clock, and then killed.
 */
void launcher_set_deadline(uint64_t ns);

/* Waits for the program to end. For a held child, only launcher_reap completes end->usage. */
int launcher_wait(run_end *end, hwtally_error *err);
int launcher_reap(run_end *end, hwtally_error *err);

#endif
