#include "support/invoker.h"

#include "support/errors.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static identity invoker;
static hwt_os_root_state root;
static bool has_invoker;
static _Atomic unsigned nesting;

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
    has_invoker = true;
    /* A core dump would be a file that root writes. The launcher keeps the command's limit. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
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

void invoker_abandon(void)
{
    if (nesting > 0)
        hwt_os_thread_revert(&root);
}

/* Going on as the wrong user is never safe. Handlers at exit need root to restore the machine. */
static void exit_unless_switched(int error)
{
    if (!error)
        return;
    hwtally_error err;
    hwt_fail_errno(&err, HWTALLY_ERR_PERMISSION, error, "unset SUDO_UID, to work as root",
                   "cannot switch between root and user %lu", (unsigned long)invoker.user);
    invoker_abandon();
    if (geteuid() == 0)
        exit(complain(&err));
    _exit(complain(&err));
}

void invoker_become(void)
{
    if (has_invoker && nesting++ == 0)
        exit_unless_switched(hwt_os_thread_become(&invoker, &root));
}

void invoker_leave(void)
{
    if (!has_invoker)
        return;
    int saved_errno = errno;
    /* nesting falls last, so that a fatal signal before the revert still finds it above 0. */
    if (nesting == 1)
        exit_unless_switched(hwt_os_thread_revert(&root));
    nesting--;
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
    invoker_become();
    int error = faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) < 0 ? errno : 0;
    invoker_leave();
    if (error)
        return hwt_fail_errno(err, HWTALLY_ERR_PERMISSION, error,
                              "name a file that the user who ran sudo may read",
                              "cannot read %.400s", path);
    return HWTALLY_OK;
}
