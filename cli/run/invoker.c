#include "run/invoker.h"

#include "base/number.h"
#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

static identity invoker, root;
static bool has_invoker;
static unsigned nesting;

static bool read_id(const char *variable, uint64_t *id)
{
    const char *text = getenv(variable);
    return text && hwt_is_u64(text, 10, id) && *id < UINT32_MAX;
}

static void look_up_account(identity *who)
{
    who->groups[0] = who->group;
    who->group_count = 1;
    const struct passwd *entry = getpwuid(who->user);
    if (!entry)
        return;
    hwt_copy(who->name, sizeof who->name, entry->pw_name);
    hwt_copy(who->home, sizeof who->home, entry->pw_dir);
    /* macOS declares the groups as int, and takes only 16 of them. */
    long most = sysconf(_SC_NGROUPS_MAX);
    int room = most > 0 && most < MAX_GROUPS ? (int)most : MAX_GROUPS, count = room;
#ifdef __APPLE__
    getgrouplist(who->name, (int)who->group, (int *)who->groups, &count);
#else
    getgrouplist(who->name, who->group, who->groups, &count);
#endif
    who->group_count = count < 1 ? 1 : count < room ? count : room;
}

int invoker_identify(bool keep_root, hwtally_error *err)
{
    if (getuid() != geteuid() || getgid() != getegid())
        return hwt_fail(err, HWTALLY_ERR_PERMISSION, "remove the bit with chmod -s, and use sudo",
                        "hwtally is installed set-uid or set-gid, which would let anyone use root");
    if (keep_root || geteuid() != 0 || !getenv("SUDO_UID"))
        return HWTALLY_OK;
    uint64_t user, group;
    if (!read_id("SUDO_UID", &user) || !read_id("SUDO_GID", &group))
        return fail_usage(err, "unset them, or pass --keep-root",
                          "SUDO_UID and SUDO_GID do not name a user and a group");
    if (user == 0)
        return HWTALLY_OK;
    invoker.user = (uid_t)user;
    invoker.group = (gid_t)group;
    look_up_account(&invoker);
    root.group = getegid();
    root.group_count = getgroups(MAX_GROUPS, root.groups);
    has_invoker = true;
    return HWTALLY_OK;
}

const identity *invoker_get(void)
{
    return has_invoker ? &invoker : NULL;
}

static int set_groups(const identity *who)
{
    return setgroups(who->group_count > 0 ? (uint16_t)who->group_count : 0, who->groups);
}

/* Going on under the wrong user is never safe. */
static _Noreturn void give_up(void)
{
    hwtally_error err;
    hwt_fail_errno(&err, HWTALLY_ERR_PERMISSION, errno, "pass --keep-root",
                   "cannot switch between root and user %lu", (unsigned long)invoker.user);
    if (seteuid(0) == 0)
        exit(complain(&err));
    _exit(complain(&err));
}

void invoker_become(void)
{
    if (!has_invoker || nesting++ > 0)
        return;
    if (set_groups(&invoker) || setegid(invoker.group) || seteuid(invoker.user))
        give_up();
}

void invoker_leave(void)
{
    if (!has_invoker || --nesting > 0)
        return;
    int saved_errno = errno;
    if (seteuid(0) || setegid(root.group) || set_groups(&root))
        give_up();
    errno = saved_errno;
}

int invoker_check_readable(const char *path, hwtally_error *err)
{
    if (!has_invoker || !path)
        return HWTALLY_OK;
    invoker_become();
    int error = faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) < 0 ? errno : 0;
    invoker_leave();
    if (error)
        return hwt_fail_errno(err, HWTALLY_ERR_PERMISSION, error,
                              "name a file that the user who ran sudo may read",
                              "cannot read %.400s", path);
    return HWTALLY_OK;
}

int identity_assume(const identity *who)
{
    if (set_groups(who) || setgid(who->group) || setuid(who->user))
        return errno;
    return setuid(0) == 0 ? EPERM : 0;
}
