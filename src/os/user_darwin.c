#include "os/user.h"

#include "os/darwin.h"

#include <errno.h>
#include <sys/kauth.h>
#include <unistd.h>

/* pthread_setugid_np is deprecated, but nothing else changes the user of one thread. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* A thread's own identity starts with one group. Setting more then changes that thread alone. */
int hwt_os_thread_become(const hwt_os_user *who, hwt_os_root_state *root)
{
    (void)root;
    if (pthread_setugid_np(who->user, who->group) != 0)
        return errno;
    return hwt_os_init_groups(who->user, who->groups, who->group_count);
}

int hwt_os_thread_revert(const hwt_os_root_state *root)
{
    (void)root;
    return pthread_setugid_np(KAUTH_UID_NONE, KAUTH_GID_NONE) == 0 ? 0 : errno;
}

#pragma GCC diagnostic pop
