#include "process/program.h"

#include "results/output.h"
#include "support/errors.h"
#include "support/invoker.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__

#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

/* Scripts, some mounts and some sandboxes ignore a file's privileges. */
static bool takes_privileges_from_file(const char *path)
{
    char start[2] = "";
    struct statvfs mount;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_script = fd >= 0 && read(fd, start, 2) == 2 && memcmp(start, "#!", 2) == 0;
    if (fd >= 0)
        close(fd);
    return !is_script && prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1 &&
           !(statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID));
}

static bool changes_identity(const char *path, const struct stat *status)
{
    const mode_t set_gid = S_ISGID | S_IXGRP;
    bool has_privileges = ((status->st_mode & S_ISUID) && status->st_uid != geteuid()) ||
                          ((status->st_mode & set_gid) == set_gid && status->st_gid != getegid()) ||
                          (geteuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
    return (has_privileges && takes_privileges_from_file(path)) ||
           faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) < 0;
}

#else

static bool changes_identity(const char *path, const struct stat *status)
{
    (void)path;
    (void)status;
    return false;
}

#endif

/* Returns 0 or an errno. */
static int check_runnable(program *p, const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    if (faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) < 0)
        return errno;
    p->changes_identity = changes_identity(path, &status);
    return 0;
}

/* The path that leads from our folder to what the program would find by this one. */
static bool resolve(const program *p, const char *given, char path[HWT_PATH_SIZE])
{
    return p->folder && *given != '/' ? hwt_format(path, HWT_PATH_SIZE, "%s/%s", p->folder, given)
                                      : hwt_copy(path, HWT_PATH_SIZE, given);
}

static int search(program *p, const char *name, char path[HWT_PATH_SIZE])
{
    const char *folders = getenv("PATH");
    folders = folders ? folders : "/usr/bin:/bin";
    int error = ENOENT;
    do {
        int length = (int)strcspn(folders, ":");
        char joined[HWT_PATH_SIZE];
        bool fits = hwt_format(joined, sizeof joined, "%.*s/%s", length ? length : 1,
                               length ? folders : ".", name) &&
                    resolve(p, joined, path);
        int found = fits ? check_runnable(p, path) : ENOENT;
        if (!found)
            return 0;
        /* A folder that cannot be entered says nothing about the program. */
        if (found == EACCES && faccessat(AT_FDCWD, path, F_OK, AT_EACCESS) == 0)
            error = EACCES;
        folders += length;
    } while (*folders++);
    return error;
}

int program_find(program *p, hwt_arena *arena, int *exit_status, hwtally_error *err)
{
    const char *name = p->arguments.items[0];
    char path[HWT_PATH_SIZE];
    invoker_become();
    int error = !strchr(name, '/')       ? search(p, name, path)
                : resolve(p, name, path) ? check_runnable(p, path)
                                         : ENAMETOOLONG;
    invoker_leave();
    if (error)
        return program_fail(p, error, exit_status, err);
    p->path = hwt_arena_copy(arena, path);
    return p->path ? HWTALLY_OK : hwt_fail_no_memory(err);
}

static bool can_access_by_name(const program *p, int how)
{
    char path[HWT_PATH_SIZE];
    invoker_become();
    bool exists =
        resolve(p, p->arguments.items[0], path) && faccessat(AT_FDCWD, path, how, AT_EACCESS) == 0;
    invoker_leave();
    return exists;
}

static const char *remedy_for_missing(const program *p)
{
    const char *name = p->arguments.items[0];
    if (p->path)
        return "the file is there, so check its #! line or its dynamic loader";
    if (strpbrk(name, " |;"))
        return "give the program and its arguments as separate words, or use sh -c '...'";
    if (strchr(name, '='))
        return "put env before the variables";
    if (!strchr(name, '/') && can_access_by_name(p, F_OK))
        return can_access_by_name(p, X_OK)
                   ? "put ./ before a program in this folder"
                   : "that file is no program; for compare, quote each command with its arguments";
    if (p->folder && *name != '/' && strchr(name, '/'))
        return "have --build make it there, since files that git ignores are not copied";
    return invoker_get() ? "check its name; sudo may have changed PATH" : "check its name and PATH";
}

int program_fail(const program *p, int error, int *exit_status, hwtally_error *err)
{
    const char *name = p->arguments.items[0];
    *exit_status = error == ENOENT || error == ENOTDIR ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    if (*exit_status == EXIT_NOT_FOUND)
        return hwt_fail(err, HWTALLY_ERR_SYSTEM, remedy_for_missing(p),
                        "cannot run '%.300s': not found", name);
    const char *remedy = "check that it is a program for this machine";
    if (error == EACCES)
        remedy = invoker_get() ? "it runs as the user who ran sudo; --keep-root runs it as root"
                               : "make it executable, with chmod +x";
    return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, remedy, "cannot run '%.300s'", name);
}
