#include "os/user.h"

#include "base/number.h"
#include "base/text.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef __APPLE__
#include <sys/auxv.h>
#endif

const char *hwt_os_trusted_variable(const char *name)
{
#ifdef __APPLE__
    /* A change of user can turn issetugid true, so an earlier answer stands. */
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

/* How many groups setgroups takes. On macOS that is 16, though a user may be in more. */
static int settable_groups(void)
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
    int room = settable_groups(), count = room;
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

static int work_as(const hwt_os_user *who, int (*work)(void *context), void *context)
{
    hwt_os_root_state root;
    int error = hwt_os_thread_become(who, &root) ? EPERM : work(context);
    return hwt_os_thread_revert(&root) ? EPERM : error;
}

int hwt_os_as_invoker(int (*work)(void *context), void *context)
{
    hwt_os_user who;
    if (!hwt_os_find_invoker(&who))
        return EPERM;
    return who.user ? work_as(&who, work, context) : work(context);
}
