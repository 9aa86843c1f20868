/*
 * A lock file that tells hwtally processes about each other. The kernel's force flag cannot: it
 * names no owner, always reads 1 on Intel, and since macOS 26.4 lets the loser think it has won.
 * Like that flag, the lock ends at exit or exec and is not passed on by fork.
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

/* Returns the pid that holds the lock, or else 0. If the file cannot be made, counting goes on
 * without it. */
pid_t hwt_owner_lock_take(hwt_owner_lock *lock);

/* Async-signal-safe. */
void hwt_owner_lock_drop(hwt_owner_lock *lock);

/* The holder's pid, or 0. Anyone but the holder may ask: closing the file would drop its lock. */
pid_t hwt_owner_lock_holder(void);

#endif
