#include "os/user.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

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

int hwt_os_thread_become(const hwt_os_user *who, hwt_os_root_state *root)
{
    /* Only a real user of root can be sure to get root back. */
    root->group_count = getuid() == 0 ? getgroups(HWT_MAX_GROUPS, root->groups) : -1;
    if (root->group_count < 0)
        return EPERM;
    root->group = getegid();
    /* The kernel clears these two at any change of user. */
    root->is_dumpable = prctl(PR_GET_DUMPABLE, 0L, 0L, 0L, 0L);
    root->death_signal = 0;
    prctl(PR_GET_PDEATHSIG, &root->death_signal, 0L, 0L, 0L);
    return set_thread_ids(who->user, who->group, who->group_count, who->groups) ? 0 : errno;
}

int hwt_os_thread_revert(const hwt_os_root_state *root)
{
    if (root->group_count < 0)
        return EPERM;
    if (!set_thread_ids(0, root->group, root->group_count, root->groups))
        return errno;
    prctl(PR_SET_DUMPABLE, (long)root->is_dumpable, 0L, 0L, 0L);
    prctl(PR_SET_PDEATHSIG, (long)root->death_signal, 0L, 0L, 0L);
    return 0;
}
