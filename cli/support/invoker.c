#include "support/invoker.h"

#include "base/file.h"
#include "process/system.h"
#include "support/errors.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static identity invoker, root;
static bool has_invoker;
static unsigned nesting;

int invoker_identify(bool keep_root, hwtally_error *err)
{
    if (getuid() != geteuid() || getgid() != getegid())
        return hwt_fail(err, HWTALLY_ERR_PERMISSION, "remove the bit with chmod -s, and use sudo",
                        "hwtally is installed set-uid or set-gid, which would let anyone use root");
    /* The library then stays root too. The launcher has its own copy for the command. */
    if (keep_root)
        unsetenv("SUDO_UID");
    if (!hwt_os_find_invoker(&invoker))
        return fail_usage(err, "unset them, to work as root",
                          "SUDO_UID and SUDO_GID do not name a user and a group");
    if (invoker.user == 0)
        return HWTALLY_OK;
    root.group = getegid();
    root.group_count = getgroups(HWT_MAX_GROUPS, root.groups);
    if (root.group_count > hwt_os_settable_groups())
        root.group_count = hwt_os_settable_groups();
    has_invoker = true;
    /* TZ may name a file, which is read once. */
    invoker_become();
    tzset();
    invoker_leave();
    return HWTALLY_OK;
}

const identity *invoker_get(void)
{
    return has_invoker ? &invoker : NULL;
}

/* Going on under the wrong user is never safe. */
static _Noreturn void give_up(void)
{
    hwtally_error err;
    hwt_fail_errno(&err, HWTALLY_ERR_PERMISSION, errno, "unset SUDO_UID, to work as root",
                   "cannot switch between root and user %lu", (unsigned long)invoker.user);
    if (seteuid(0) == 0)
        exit(complain(&err));
    _exit(complain(&err));
}

void invoker_become(void)
{
    if (!has_invoker || nesting++ > 0)
        return;
    if (system_set_groups(&invoker) || setegid(invoker.group) || seteuid(invoker.user))
        give_up();
}

void invoker_leave(void)
{
    if (!has_invoker || --nesting > 0)
        return;
    int saved_errno = errno;
    if (seteuid(0) || setegid(root.group) || system_set_groups(&root))
        give_up();
    errno = saved_errno;
}

int invoker_open(const char *path, int flags)
{
    invoker_become();
    int fd = open(path, flags);
    invoker_leave();
    return fd;
}

int invoker_check_readable(const char *path, hwtally_error *err)
{
    if (!has_invoker || !path)
        return HWTALLY_OK;
    hwt_delegate_opening(path, invoker_open);
    invoker_become();
    int error = faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) < 0 ? errno : 0;
    invoker_leave();
    if (error)
        return hwt_fail_errno(err, HWTALLY_ERR_PERMISSION, error,
                              "name a file that the user who ran sudo may read",
                              "cannot read %.400s", path);
    return HWTALLY_OK;
}
