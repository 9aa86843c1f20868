/* Under sudo, the user who typed the command. Programs run as them, and files are theirs. */
#ifndef CLI_SUPPORT_INVOKER_H
#define CLI_SUPPORT_INVOKER_H

#include "os/user.h"

#include <hwtally/error.h>

typedef hwt_os_user identity;

/* Call it once, after launcher_start. With keep_root there is no invoker, for the library either.
 */
int invoker_identify(bool keep_root, hwtally_error *err);

/* NULL unless this is root acting for someone else. */
const identity *invoker_get(void);

/*
 * hwt_os_thread_become and hwt_os_thread_revert, for the main thread. Between the two, no path or
 * symbolic link can make root read or write for the invoker. They may nest, do nothing without
 * sudo, and end the process if they fail. invoker_leave keeps errno. A child forked in between must
 * not call invoker_leave.
 */
void invoker_become(void);
void invoker_leave(void);

/* Returns to root from any depth, in a process that is about to end. Async-signal-safe. */
void invoker_abandon(void);

/* Like open, with the invoker's rights. */
int invoker_open(const char *path, int flags);

/* Fails early, with a remedy, for a file that the library will read as the invoker. NULL passes. */
int invoker_check_readable(const char *path, hwtally_error *err);

#endif
