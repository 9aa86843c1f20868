/* Under sudo, the user who typed the command. Programs run as them, and files are theirs. */
#ifndef CLI_SUPPORT_INVOKER_H
#define CLI_SUPPORT_INVOKER_H

#include "os/user.h"

#include <hwtally/error.h>

typedef hwt_os_user identity;

int invoker_identify(bool keep_root, hwtally_error *err);

/* NULL unless this is root acting for someone else. */
const identity *invoker_get(void);

/*
 * Between these two, files are opened with the invoker's rights, so that no path or symbolic link
 * can make root read or write for them. They do nothing without sudo, and may nest.
 */
void invoker_become(void);
void invoker_leave(void);

/* Like open, with the invoker's rights. */
int invoker_open(const char *path, int flags);

/* For the one file that the library reads for the user, which from now on it opens as the invoker.
 * The path must stay valid; NULL passes. */
int invoker_check_readable(const char *path, hwtally_error *err);

#endif
