/* Stands for Darwin's <sys/kauth.h>, and for pthread_setugid_np of its <unistd.h>. */
#ifndef XNU_SDK_SYS_KAUTH_H
#define XNU_SDK_SYS_KAUTH_H

#include <sys/types.h>

#define KAUTH_UID_NONE (~(uid_t)0 - 100)
#define KAUTH_GID_NONE (~(gid_t)0 - 100)

/* The system call settid. Returns 0, or -1 with errno set. */
int pthread_setugid_np(uid_t user, gid_t group);

#endif
