/* Who the process works for: set-uid programs, and the user who ran sudo. */
#ifndef HWT_OS_USER_H
#define HWT_OS_USER_H

#include <stdbool.h>
#include <sys/types.h>

/* Like getenv, but NULL in a set-uid program, whose caller must not be able to steer it. */
const char *hwt_os_trusted_variable(const char *name);

enum { HWT_MAX_GROUPS = 1024 };

/* How many groups setgroups takes. On macOS that is 16, though getgroups may list more. */
int hwt_os_settable_groups(void);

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

#endif
