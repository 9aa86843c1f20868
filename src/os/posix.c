#include "os/posix.h"

#include "base/number.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pthread.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <sys/kauth.h>
#define STEADY_CLOCK CLOCK_UPTIME_RAW /* CLOCK_MONOTONIC is rounded to microseconds there */
#define MAXRSS_UNIT 1
#else
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#define STEADY_CLOCK CLOCK_MONOTONIC
#define MAXRSS_UNIT 1024
#endif

static const uint64_t ns_per_second = 1000000000;

static uint64_t timespec_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * ns_per_second + (uint64_t)time.tv_nsec;
}

static uint64_t timeval_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * ns_per_second + (uint64_t)time.tv_usec * 1000;
}

uint64_t hwt_os_now(void)
{
    struct timespec now = {0};
    clock_gettime(STEADY_CLOCK, &now);
    return timespec_ns(now);
}

int hwt_os_cpu_time(bool whole_process, uint64_t *ns)
{
    struct timespec used;
    if (clock_gettime(whole_process ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID, &used))
        return errno;
    *ns = timespec_ns(used);
    return 0;
}

hwt_os_usage hwt_os_usage_from(const struct rusage *usage)
{
    return (hwt_os_usage){
        .user_ns = timeval_ns(usage->ru_utime),
        .system_ns = timeval_ns(usage->ru_stime),
        .minor_faults = (uint64_t)usage->ru_minflt,
        .major_faults = (uint64_t)usage->ru_majflt,
        .context_switches = (uint64_t)usage->ru_nvcsw + (uint64_t)usage->ru_nivcsw,
        .peak_rss_bytes = (uint64_t)usage->ru_maxrss * MAXRSS_UNIT,
    };
}

int hwt_os_own_usage(bool whole_process, hwt_os_usage *usage)
{
    struct rusage raw;
#ifdef RUSAGE_THREAD
    if (getrusage(whole_process ? RUSAGE_SELF : RUSAGE_THREAD, &raw))
        return errno;
#else
    if (!whole_process)
        return ENOTSUP;
    if (getrusage(RUSAGE_SELF, &raw))
        return errno;
#endif
    *usage = hwt_os_usage_from(&raw);
    return 0;
}

uint64_t hwt_os_thread_id(void)
{
#ifdef __APPLE__
    uint64_t id = 0;
    pthread_threadid_np(NULL, &id);
    return id;
#else
    return (uint64_t)syscall(SYS_gettid);
#endif
}

const char *hwt_os_trusted_variable(const char *name)
{
#ifdef __APPLE__
    /* issetugid turns true once we have acted as the invoker, so an earlier answer stands. */
    static _Atomic bool is_trusted;
    is_trusted = is_trusted || !issetugid();
    return is_trusted ? getenv(name) : NULL;
#else
    return getauxval(AT_SECURE) ? NULL : getenv(name);
#endif
}

static bool read_sudo_id(const char *variable, uint64_t *id)
{
    const char *text = hwt_os_trusted_variable(variable);
    return text && hwt_is_u64(text, 10, id) && *id < UINT32_MAX;
}

static void look_up_account(hwt_os_user *who)
{
    char texts[4096];
    struct passwd entry, *found = NULL;
    who->groups[0] = who->group;
    who->group_count = 1;
    if (getpwuid_r(who->user, &entry, texts, sizeof texts, &found) || !found)
        return;
    hwt_copy(who->name, sizeof who->name, entry.pw_name);
    hwt_copy(who->home, sizeof who->home, entry.pw_dir);
    /* macOS declares the groups as int, and takes only 16 of them. */
    long most = sysconf(_SC_NGROUPS_MAX);
    int room = most > 0 && most < HWT_MAX_GROUPS ? (int)most : HWT_MAX_GROUPS, count = room;
#ifdef __APPLE__
    getgrouplist(entry.pw_name, (int)who->group, (int *)who->groups, &count);
#else
    getgrouplist(entry.pw_name, who->group, who->groups, &count);
#endif
    who->group_count = count < 1 ? 1 : count < room ? count : room;
}

bool hwt_os_find_invoker(hwt_os_user *who)
{
    who->user = 0;
    if (geteuid() != 0 || !hwt_os_trusted_variable("SUDO_UID"))
        return true;
    uint64_t user, group;
    if (!read_sudo_id("SUDO_UID", &user) || !read_sudo_id("SUDO_GID", &group))
        return false;
    *who = (hwt_os_user){.user = (uid_t)user, .group = (gid_t)group};
    if (user != 0)
        look_up_account(who);
    return true;
}

#ifdef __APPLE__

/* The kernel asks the directory service for the other groups. */
static int work_as(const hwt_os_user *who, int (*work)(void *context), void *context)
{
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
    if (pthread_setugid_np(who->user, who->group) != 0)
        return EPERM;
    int error = work(context);
    return pthread_setugid_np(KAUTH_UID_NONE, KAUTH_GID_NONE) == 0 ? error : EPERM;
#pragma clang diagnostic pop
}

#else

/* The C library's own calls would change every thread. */
static bool set_thread_ids(uid_t user, gid_t group, int group_count, const gid_t *groups)
{
#ifdef SYS_setresuid32
    enum { SET_GROUPS = SYS_setgroups32, SET_GID = SYS_setresgid32, SET_UID = SYS_setresuid32 };
#else
    enum { SET_GROUPS = SYS_setgroups, SET_GID = SYS_setresgid, SET_UID = SYS_setresuid };
#endif
    return syscall(SET_UID, -1L, 0L, -1L) == 0 &&
           syscall(SET_GROUPS, (long)group_count, groups) == 0 &&
           syscall(SET_GID, -1L, (long)group, -1L) == 0 &&
           syscall(SET_UID, -1L, (long)user, -1L) == 0;
}

static int work_as(const hwt_os_user *who, int (*work)(void *context), void *context)
{
    gid_t group = getegid(), groups[HWT_MAX_GROUPS];
    int group_count = getgroups(HWT_MAX_GROUPS, groups), death_signal = 0;
    /* Only a real user of root can be sure to get root back. */
    if (group_count < 0 || getuid() != 0)
        return EPERM;
    /* The kernel clears these two at any change of user. */
    int is_dumpable = prctl(PR_GET_DUMPABLE, 0L, 0L, 0L, 0L);
    prctl(PR_GET_PDEATHSIG, &death_signal, 0L, 0L, 0L);
    int error = set_thread_ids(who->user, who->group, who->group_count, who->groups) ? work(context)
                                                                                     : EPERM;
    if (!set_thread_ids(0, group, group_count, groups))
        return EPERM;
    prctl(PR_SET_DUMPABLE, (long)is_dumpable, 0L, 0L, 0L);
    prctl(PR_SET_PDEATHSIG, (long)death_signal, 0L, 0L, 0L);
    return error;
}

#endif

int hwt_os_as_invoker(int (*work)(void *context), void *context)
{
    hwt_os_user who;
    if (!hwt_os_find_invoker(&who))
        return EPERM;
    return who.user ? work_as(&who, work, context) : work(context);
}

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

void hwt_os_hold_signals(hwt_os_signal_hold *hold, int fd, bool holds_all)
{
    /* A fault cannot wait, and held back it would bypass the program's handler. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t held;
    sigemptyset(&held);
    if (holds_all)
        sigfillset(&held);
    for (size_t i = 0; i < HWT_LENGTH(faults); i++)
        sigdelset(&held, faults[i]);
    for (size_t i = 0; i < HWT_LENGTH(write_signals); i++)
        sigaddset(&held, write_signals[i]);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &hold->cancel_state);
    pthread_sigmask(SIG_BLOCK, &held, &hold->old_mask);
    sigpending(&hold->old_pending);
#ifdef F_SETNOSIGPIPE
    /* macOS would hand the signal to any other thread. */
    hold->quiet_fd = fcntl(fd, F_GETNOSIGPIPE) == 0 ? fcntl(fd, F_DUPFD_CLOEXEC, 3) : -1;
    if (hold->quiet_fd >= 0)
        fcntl(hold->quiet_fd, F_SETNOSIGPIPE, 1);
#else
    (void)fd;
#endif
}

static void discard_pending_signal(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
#ifdef __APPLE__
    sigwait(&one, &number);
#else
    sigtimedwait(&one, NULL, &(struct timespec){0});
#endif
}

void hwt_os_release_signals(const hwt_os_signal_hold *hold)
{
    int saved_errno = errno;
#ifdef F_SETNOSIGPIPE
    if (hold->quiet_fd >= 0) {
        fcntl(hold->quiet_fd, F_SETNOSIGPIPE, 0);
        close(hold->quiet_fd);
    }
#endif
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < HWT_LENGTH(write_signals); i++)
        if (sigismember(&pending, write_signals[i]) &&
            !sigismember(&hold->old_pending, write_signals[i]))
            discard_pending_signal(write_signals[i]);
    pthread_sigmask(SIG_SETMASK, &hold->old_mask, NULL);
    pthread_setcancelstate(hold->cancel_state, NULL);
    errno = saved_errno;
}

void hwt_os_sleep(uint64_t ns)
{
    struct timespec span = {(time_t)(ns / ns_per_second), (long)(ns % ns_per_second)};
    nanosleep(&span, NULL);
}

_Atomic uint64_t *hwt_os_map_wiped_on_fork(void)
{
#ifdef MADV_WIPEONFORK
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return NULL;
    if (madvise(page, size, MADV_WIPEONFORK) == 0)
        return page;
    munmap(page, size);
#endif
    return NULL;
}
