/* Under sudo, the user who typed the command. Programs run as them, and files are theirs. */
#ifndef CLI_RUN_INVOKER_H
#define CLI_RUN_INVOKER_H

#include <hwtally/error.h>

#include <stdbool.h>
#include <sys/types.h>

enum { MAX_GROUPS = 1024 };

typedef struct identity {
    uid_t user;
    gid_t group;
    int group_count;
    gid_t groups[MAX_GROUPS];
    char name[256], home[1024]; /* empty if the user has no entry */
} identity;

int invoker_identify(bool keep_root, hwtally_error *err);

/* NULL unless this is root acting for someone else. */
const identity *invoker_get(void);

/*
 * Between these two, files are opened with the invoker's rights, so that no path or symbolic link
 * can make root read or write for them. They do nothing without sudo, and may nest.
 */
void invoker_become(void);
void invoker_leave(void);

/* For a file that the library will open as root. A NULL path passes. */
int invoker_check_readable(const char *path, hwtally_error *err);

/* Gives up root for good. Returns 0 or an errno. */
int identity_assume(const identity *who);

#endif
