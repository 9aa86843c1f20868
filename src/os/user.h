/* Who the process works for: set-uid programs, and the user who ran sudo. */
#ifndef HWT_OS_USER_H
#define HWT_OS_USER_H

#include <stdbool.h>
#include <sys/types.h>

/* Like getenv, but NULL in a set-uid program, whose caller must not be able to steer it. */
const char *hwt_os_trusted_variable(const char *name);

enum { HWT_MAX_GROUPS = 1024 };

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

/* What hwt_os_thread_revert puts back. macOS needs none of it. */
typedef struct hwt_os_root_state {
    gid_t group;
    int group_count;
    gid_t groups[HWT_MAX_GROUPS];
    int is_dumpable, death_signal;
} hwt_os_root_state;

/*
 * Gives the calling thread, which must be root, the rights of `who`; other threads stay root. After
 * a failure the thread must revert too. A child forked in between has those rights, and on macOS
 * cannot revert. In between, getuid gives root on Linux and `who` on macOS.
 * Both are async-signal-safe, and return 0 or an errno.
 */
int hwt_os_thread_become(const hwt_os_user *who, hwt_os_root_state *root);
int hwt_os_thread_revert(const hwt_os_root_state *root);

/* Calls work between those two if there is an invoker. Both return 0 or an errno. */
int hwt_os_as_invoker(int (*work)(void *context), void *context);

#endif
