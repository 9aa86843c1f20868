/*
 * Programs are started by the launcher: a process forked before hwtally has allocated or changed
 * anything. So they inherit the descriptors, limits and signal dispositions that hwtally was given,
 * and their peak memory, which survives exec, does not start from ours. Under sudo, the only
 * descriptors that they get are the standard streams.
 */
#ifndef CLI_PROCESS_LAUNCHER_H
#define CLI_PROCESS_LAUNCHER_H

#include "os/posix.h"
#include "process/process_groups.h"
#include "process/program.h"
#include "process/system.h"

#include <sys/types.h>

/* How one run ended. */
typedef struct run_end {
    uint64_t start_ns, end_ns;         /* start_ns is just before the exec */
    hwt_os_usage usage;                /* from the exec on, with the descendants that have ended */
    int exit_status;                   /* as a shell gives it */
    int signal;                        /* that killed it, or 0 */
    int exec_error;                    /* the errno of a failed exec, or 0 */
    int setup_error;                   /* the errno of a failure before the exec, or 0 */
    bool left_processes;               /* Linux: some descendants are still running */
    char left_name[PROCESS_NAME_SIZE]; /* of one of those, or empty */
} run_end;

/* The first launcher, which most commands use alone, is number 0. */
enum { MAX_LAUNCHERS = 33 };

/* Forks the first. Call it once, before hwtally allocates memory or changes signals. */
int launcher_start(hwtally_error *err);

/*
 * Has the first fork another, for programs that run at the same time, and sets its number. Call it
 * before any meter is open. Each of its programs gets a process group of its own, and what a
 * program leaves behind is killed. If hwtally dies, so do they all.
 */
int launcher_add(size_t *number, hwtally_error *err);

/* Tells them to exit, and the second also waits for that. No program can be run afterwards. */
void launchers_close(void);
void launchers_stop(void);

/* A launcher's pid, which changes after a run that left processes behind. */
pid_t launcher_pid(size_t number);

/* Of an added launcher's program, while it runs. The launcher kills these too. */
process_groups *launcher_groups(size_t number);

/* A descriptor that is readable once the program has ended. */
int launcher_fd(size_t number);

/*
 * Starts p and sets *child. If is_held, the child waits for launcher_release before its exec, and
 * stays a zombie until launcher_reap.
 */
int launcher_run(size_t number, const program *p, bool is_held, pid_t *child, hwtally_error *err);
void launcher_release(size_t number, bool may_run);

/*
 * For a run that is being stopped: descendants that outlive the program are waited for until ns, on
 * hwt_os_now's clock, and then killed.
 */
void launcher_set_deadline(uint64_t ns);

/* Waits for the program to end. For a held child, only launcher_reap completes end->usage. */
int launcher_wait(size_t number, run_end *end, hwtally_error *err);
int launcher_reap(size_t number, run_end *end, hwtally_error *err);

#endif
