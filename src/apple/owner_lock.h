/*
 * A lock file that tells hwtally processes about each other. The kernel's force flag cannot: it
 * names no owner, always reads 1 on Intel, and since macOS 26.4 can be set by two processes at
 * once. Like that flag, the lock ends at exit or exec and is not passed on by fork.
 */
#ifndef HWT_APPLE_OWNER_LOCK_H
#define HWT_APPLE_OWNER_LOCK_H

#include "os/apple_paths.h"
#include "os/descriptor.h"

#include <sys/types.h>

typedef struct hwt_owner_lock {
    hwt_os_file file;
    char path[HWT_APPLE_PATH_SIZE];
} hwt_owner_lock;

/*
 * Returns the pid of another process that holds the lock, or else 0. If the file cannot be made, it
 * returns 0 with no lock, and counting goes on without one.
 */
pid_t hwt_owner_lock_take(hwt_owner_lock *lock);

/* Async-signal-safe. */
void hwt_owner_lock_release(hwt_owner_lock *lock);

/* Returns the holder's pid, or 0. The holder must not call this: it would release the lock. */
pid_t hwt_owner_lock_holder(void);

#endif
