/*
 * Preloaded into a program that saves a file, to make things go wrong at a known moment.
 *
 *   MISHAP_SIGNAL=N     is sent when part of the file has been written
 *   MISHAP_NO_TMPFILE   there are no nameless files, as on macOS and NFS
 *   MISHAP_FSYNC        the disk reports its error only when asked to finish
 *   MISHAP_MANY_GROUPS  getgroups lists 22 and setgroups takes 16, as for root on macOS
 *   MISHAP_SWAP=NAME    after NAME has been checked, NAME.new takes its place
 */
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static FILE *being_saved;

static void find_original(const char *name, void *function_pointer)
{
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(function_pointer, &address, sizeof address);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
FILE *fdopen(int fd, const char *mode)
{
    static char small_buffer[16];
    FILE *(*original)(int, const char *);
    find_original("fdopen", &original);
    FILE *stream = original(fd, mode);
    if (stream && *mode == 'w' && getenv("MISHAP_SIGNAL")) {
        setvbuf(stream, small_buffer, _IOFBF, sizeof small_buffer);
        being_saved = stream;
    }
    return stream;
}

int fflush(FILE *stream)
{
    int (*original)(FILE *);
    find_original("fflush", &original);
    const char *number = getenv("MISHAP_SIGNAL");
    if (number && stream && stream == being_saved) {
        being_saved = NULL;
        kill(getpid(), (int)strtol(number, NULL, 10));
    }
    return original(stream);
}

int open(const char *path, int flags, ...)
{
    int is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    va_list rest;
    va_start(rest, flags);
    mode_t mode = is_nameless || (flags & O_CREAT) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (!is_nameless || !getenv("MISHAP_NO_TMPFILE"))
        return openat(AT_FDCWD, path, flags, mode);
    errno = EOPNOTSUPP;
    return -1;
}

int fsync(int fd)
{
    if (!getenv("MISHAP_FSYNC"))
        return (int)syscall(SYS_fsync, fd);
    errno = EDQUOT;
    return -1;
}

int faccessat(int folder, const char *path, int mode, int flags)
{
    int (*original)(int, const char *, int, int);
    find_original("faccessat", &original);
    int result = original(folder, path, mode, flags);
    const char *name = getenv("MISHAP_SWAP");
    char successor[256];
    if (result == 0 && name && strcmp(name, path) == 0 &&
        snprintf(successor, sizeof successor, "%s.new", name) > 0)
        rename(successor, name);
    return result;
}

enum { LISTED_GROUPS = 22, SETTABLE_GROUPS = 16 };

int getgroups(int room, gid_t groups[])
{
    if (!getenv("MISHAP_MANY_GROUPS") || room < LISTED_GROUPS)
        return (int)syscall(SYS_getgroups, room, groups);
    for (gid_t i = 0; i < LISTED_GROUPS; i++)
        groups[i] = i;
    return LISTED_GROUPS;
}

int setgroups(size_t count, const gid_t *groups)
{
    if (!getenv("MISHAP_MANY_GROUPS") || count <= SETTABLE_GROUPS)
        return (int)syscall(SYS_setgroups, count, groups);
    errno = EINVAL;
    return -1;
}

long sysconf(int name)
{
    long (*original)(int);
    find_original("sysconf", &original);
    return name == _SC_NGROUPS_MAX && getenv("MISHAP_MANY_GROUPS") ? SETTABLE_GROUPS
                                                                   : original(name);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
