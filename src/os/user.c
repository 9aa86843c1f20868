#include "os/user.h"

#include "base/number.h"
#include "base/text.h"
#include "os/darwin.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __APPLE__
#include <sys/kauth.h>
#else
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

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

int hwt_os_settable_groups(void)
{
    long most = sysconf(_SC_NGROUPS_MAX);
    return most > 0 && most < HWT_MAX_GROUPS ? (int)most : HWT_MAX_GROUPS;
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
    int room = hwt_os_settable_groups(), count = room;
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

/* A thread's own identity starts with one group, and setting them then changes that thread alone.
 */
static int work_as(const hwt_os_user *who, int (*work)(void *context), void *context)
{
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
    if (pthread_setugid_np(who->user, who->group) != 0)
        return EPERM;
    int error =
        hwt_os_init_groups(who->user, who->groups, who->group_count) ? EPERM : work(context);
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
