/* Clocks, usage, users, signals and forks, with the differences of the two systems evened out. */
#ifndef HWT_OS_POSIX_H
#define HWT_OS_POSIX_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

/* The fixed TLS model needs no call and no allocation; musl's dlopen would refuse it. */
#ifdef __GLIBC__
#define HWT_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define HWT_THREAD_LOCAL _Thread_local
#endif

typedef struct hwt_os_usage {
    uint64_t user_ns, system_ns;
    uint64_t minor_faults, major_faults, context_switches;
    uint64_t peak_rss_bytes;
} hwt_os_usage;

/* Nanoseconds on a clock that never steps. */
uint64_t hwt_os_now(void);

/* These are about the calling thread or the whole process, and return 0 or an errno. */
int hwt_os_cpu_time(bool whole_process, uint64_t *ns);
int hwt_os_own_usage(bool whole_process, hwt_os_usage *usage);

hwt_os_usage hwt_os_usage_from(const struct rusage *usage);

/* The number by which the system's own tools know the calling thread. */
uint64_t hwt_os_thread_id(void);

/* Like getenv, but NULL in a set-uid program, whose caller must not be able to steer it. */
const char *hwt_os_trusted_variable(const char *name);

enum { HWT_MAX_GROUPS = 1024 };

typedef struct hwt_os_user {
    uid_t user;
    gid_t group;
    int group_count;
    gid_t groups[HWT_MAX_GROUPS];
    char name[256], home[1024]; /* empty if the user has no entry */
} hwt_os_user;

/*
 * The user who ran sudo; who->user is 0 unless this is root acting for someone else. Returns false
 * if sudo's variables make no sense.
 */
bool hwt_os_find_invoker(hwt_os_user *who);

/* Calls work with the invoker's rights, if there is one, on this thread alone. Both return 0 or an
 * errno. */
int hwt_os_as_invoker(int (*work)(void *context), void *context);

typedef struct hwt_os_signal_hold {
    sigset_t old_mask, old_pending;
    int cancel_state;
    int quiet_fd; /* macOS: a copy of fd, which may be closed meanwhile; or -1 */
} hwt_os_signal_hold;

/*
 * Between these two, this thread is not cancelled, and its writes to fd fail with EPIPE or EFBIG
 * where they would raise a signal. With holds_all, signals that others send wait too.
 */
void hwt_os_hold_signals(hwt_os_signal_hold *hold, int fd, bool holds_all);
void hwt_os_release_signals(const hwt_os_signal_hold *hold);

/* Async-signal-safe. A signal may cut it short. */
void hwt_os_sleep(uint64_t ns);

/* Maps a word that the kernel zeroes in a forked child. Returns NULL where there is no such thing.
 */
_Atomic uint64_t *hwt_os_map_wiped_on_fork(void);

#endif
