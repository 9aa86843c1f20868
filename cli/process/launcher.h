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
    uint64_t start_ns, end_ns; /* from just before the exec */
    hwt_os_usage usage;        /* likewise; it includes the descendants that have ended */
    int exit_status;           /* as a shell gives it */
    int signal;                /* that killed it, or 0 */
    int exec_error;            /* an errno: the program never ran */
    int setup_error;           /* an errno: nor did the exec */
    bool left_processes;       /* Linux: some descendants are still running */
} run_end;

int launcher_start(hwtally_error *err);
void launcher_stop(void);

/* It changes after a run that left processes behind. */
pid_t launcher_pid(void);

/* It is readable once the program has ended. */
int launcher_fd(void);

/* A held child waits before its exec for launcher_release, and after its end for launcher_reap. */
int launcher_run(const program *p, bool is_held, pid_t *child, hwtally_error *err);
void launcher_release(bool may_run);

/* The run is being stopped: descendants that outlive the program have until then, and are killed.
 */
void launcher_set_deadline(uint64_t ns);

/* Waits for the end. For a held child, that leaves usage out. */
int launcher_wait(run_end *end, hwtally_error *err);
int launcher_reap(run_end *end, hwtally_error *err);

#endif
