/*
 * XNU's two ways to set groups, and a thread's own identity, after kern_settid and
 * setgroups_internal in bsd/kern/kern_prot.c. The changes themselves are Linux's.
 */
#include <dlfcn.h>
#include <grp.h>
#include <pthread.h>
#include <sys/kauth.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "entry.h"

enum { MAX_GROUPS = 16, MAX_HOST_GROUPS = 1024 };

static _Thread_local __attribute__((tls_model("initial-exec"))) bool has_own_identity;

/* The process's credential, which a thread goes back to. */
static struct {
    gid_t group, groups[MAX_HOST_GROUPS];
    int group_count, is_dumpable;
} of_process;

/* Linux's saved user is the way back to root. XNU keeps that in the process. */
static int set_thread(uid_t user, uid_t saved, gid_t group, size_t count, const gid_t *groups)
{
    bool failed = syscall(SYS_setresuid, -1L, 0L, -1L) || syscall(SYS_setgroups, count, groups) ||
                  syscall(SYS_setresgid, (long)group, (long)group, (long)group) ||
                  syscall(SYS_setresuid, (long)user, (long)user, (long)saved);
    return failed ? -1 : 0;
}

/* forkproc gives a child the credential of the thread that forked. */
static void keep_identity_in_child(void)
{
    if (has_own_identity)
        syscall(SYS_setresuid, -1L, -1L, (long)geteuid());
    has_own_identity = false;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, keep_identity_in_child);
}

static int settid(uid_t user, gid_t group)
{
    bool reverts = user == KAUTH_UID_NONE;
    if (reverts != has_own_identity || (!reverts && geteuid() != 0))
        return XNU_EPERM;
    has_own_identity = !reverts;
    if (reverts) {
        int failed =
            set_thread(0, 0, of_process.group, (size_t)of_process.group_count, of_process.groups);
        prctl(PR_SET_DUMPABLE, (long)of_process.is_dumpable, 0L, 0L, 0L);
        return failed ? XNU_EPERM : 0;
    }
    of_process.group = getegid();
    of_process.group_count = getgroups(MAX_HOST_GROUPS, of_process.groups);
    of_process.is_dumpable = prctl(PR_GET_DUMPABLE, 0L, 0L, 0L, 0L);
    return set_thread(user, 0, group, 1, &group) ? XNU_EPERM : 0;
}

int pthread_setugid_np(uid_t user, gid_t group)
{
    struct entry entry;
    int error = call_begin(&entry, "settid");
    return call_end(&entry, error ? error : settid(user, group));
}

/* Darwin has no public header for it. */
int __initgroups(unsigned count, gid_t *groups, int member);

static int set_host_groups(size_t count, const gid_t *groups)
{
    if (has_own_identity)
        return set_thread(geteuid(), 0, getegid(), count, groups);
    int (*real_setgroups)(size_t, const gid_t *);
    *(void **)&real_setgroups = dlsym(RTLD_NEXT, "setgroups");
    return real_setgroups(count, groups);
}

int __initgroups(unsigned count, gid_t *groups, int member)
{
    (void)member;
    struct entry entry;
    enter(&entry);
    return call_end(&entry, count > MAX_GROUPS ? XNU_EINVAL : 0) ? -1
                                                                 : set_host_groups(count, groups);
}

int setgroups(size_t n, const gid_t *groups)
{
    if (machine) {
        struct entry entry;
        enter(&entry);
        violation(entry.caller, "setgroups turned off the directory's list of groups");
        leave(&entry);
    }
    return set_host_groups(n, groups);
}
