#include "results/output.h"

#include "base/error.h"
#include "base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int fail_to_write(const char *path, int error, hwtally_error *err)
{
    const char *remedy = "choose another path";
    if (error == ENOENT || error == ENOTDIR)
        remedy = "create its folder first, or choose another path";
    else if (error == ENOSPC || error == EDQUOT || error == EFBIG)
        remedy = "free some space, or choose another path";
    else if (error == EACCES || error == EPERM)
        remedy = "choose a path where you may write both the file and its folder";
    else if (error == EBADF)
        remedy = "open that descriptor for writing, or name a file";
    else if (error == EPIPE)
        remedy = "let the reader take all of it, or write to a file";
    return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, remedy, "cannot write %.400s",
                          strcmp(path, "-") == 0 ? "to standard output"
                          : *path                ? path
                                                 : "a file with no name");
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* The file behind a descriptor must not be swapped for another. Returns -1 for any other path. */
static int descriptor_named(const char *path)
{
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < HWT_LENGTH(streams); i++)
        if (strcmp(path, streams[i]) == 0)
            return (int)i;
    for (size_t i = 0; i < HWT_LENGTH(folders); i++) {
        const char *number = hwt_skip_prefix_fold(path, folders[i]);
        uint64_t fd;
        if (number && hwt_is_u64(number, 10, &fd) && fd <= INT32_MAX)
            return (int)fd;
    }
    return -1;
}

static bool names_descriptor(const char *path)
{
    return descriptor_named(path) >= 0;
}

/* Returns 0 or an errno. */
static int check_descriptor(int fd)
{
    int flags = fcntl(fd, F_GETFL);
    return flags < 0 || (flags & O_ACCMODE) == O_RDONLY ? EBADF : 0;
}

static int stat_folder_of(const char *path, struct stat *folder)
{
    char name[HWT_PATH_SIZE + 1];
    hwt_format(name, sizeof name, "%.*s.", (int)folder_length(path), path);
    return stat(name, folder);
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static int follow_links(const char *path, char target[HWT_PATH_SIZE])
{
    enum { MAX_LINKS = 40 };
    if (!hwt_copy(target, HWT_PATH_SIZE, path))
        return ENAMETOOLONG;
    for (int links = 0; links < MAX_LINKS; links++) {
        char next[HWT_PATH_SIZE];
        ssize_t length = names_descriptor(target) ? -1 : readlink(target, next, sizeof next - 1);
        if (length < 0)
            return 0;
        next[length] = '\0';
        size_t kept = next[0] == '/' ? 0 : folder_length(target);
        if (!hwt_copy(target + kept, HWT_PATH_SIZE - kept, next))
            return ENAMETOOLONG;
    }
    return ELOOP;
}

int hwt_output_descriptor(const char *path)
{
    char target[HWT_PATH_SIZE];
    if (strcmp(path, "-") == 0)
        return STDOUT_FILENO;
    return follow_links(path, target) ? -1 : descriptor_named(target);
}

/* A file that does not exist yet is known by its folder and its name there. */
typedef struct place {
    struct stat status;
    char name[HWT_PATH_SIZE];
} place;

static bool find_place(const char *path, place *found)
{
    char target[HWT_PATH_SIZE];
    int fd = hwt_output_descriptor(path);
    found->name[0] = '\0';
    if (fd >= 0)
        return fstat(fd, &found->status) == 0;
    if (stat(path, &found->status) == 0)
        return true;
    return follow_links(path, target) == 0 && stat_folder_of(target, &found->status) == 0 &&
           hwt_copy(found->name, sizeof found->name, target + folder_length(target));
}

/* Two descriptors lead to one place only if the user has joined them, as with 2>&1. */
bool hwt_outputs_collide(const char *a, const char *b)
{
    int a_fd = hwt_output_descriptor(a), b_fd = hwt_output_descriptor(b);
    if (a_fd >= 0 && b_fd >= 0)
        return a_fd == b_fd;
    place first, second;
    return find_place(a, &first) && find_place(b, &second) && !S_ISCHR(first.status.st_mode) &&
           first.status.st_dev == second.status.st_dev &&
           first.status.st_ino == second.status.st_ino && strcmp(first.name, second.name) == 0;
}

/* Sets old->st_mode to 0 if there is no such file yet. Returns 0 or an errno. */
static int examine(const char *path, hwt_output *output, struct stat *old)
{
    output->temporary[0] = '\0';
    old->st_mode = 0;
    int error = follow_links(path, output->target);
    if (error || names_descriptor(output->target))
        return error ? error : check_descriptor(descriptor_named(output->target));
    /* Going by the path as given leaves it to the kernel which links may be followed. */
    if (stat(path, old) < 0) {
        old->st_mode = 0;
        return errno != ENOENT || !*path ? errno : 0;
    }
    if (S_ISDIR(old->st_mode) || S_ISSOCK(old->st_mode))
        return S_ISDIR(old->st_mode) ? EISDIR : ENXIO;
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) < 0 ? errno : 0;
}

static bool can_be_replaced(const hwt_output *output, const struct stat *old)
{
    return (!old->st_mode || S_ISREG(old->st_mode)) && !names_descriptor(output->target);
}

/* In a folder such as /tmp, only its owner may replace a file. */
static bool is_held_by_sticky_bit(const char *target, const struct stat *old)
{
    struct stat folder;
    uid_t user = geteuid();
    return old->st_mode && user != 0 && old->st_uid != user &&
           stat_folder_of(target, &folder) == 0 && (folder.st_mode & S_ISVTX) &&
           folder.st_uid != user;
}

/* Only root can give a file away; anyone may keep its group, if they are in it. */
static bool take_after(int fd, const struct stat *old)
{
    bool has_owner = fchown(fd, geteuid() == 0 ? old->st_uid : geteuid(), old->st_gid) == 0;
    return fchmod(fd, old->st_mode & 0777) == 0 && has_owner;
}

/* Unlike mkstemp, this leaves a new file's mode to the umask. Returns -1 and sets errno. */
static int create_temporary(hwt_output *output, const struct stat *old)
{
    static _Atomic unsigned serial;
    int fd = -1;
    for (int attempt = 0; attempt < 100 && fd < 0; attempt++) {
        errno = ENAMETOOLONG;
        if (hwt_format(output->temporary, sizeof output->temporary, "%.*s.hwtally-%ld-%u",
                       (int)folder_length(output->target), output->target, (long)getpid(),
                       atomic_fetch_add(&serial, 1)))
            fd = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      old->st_mode ? 0600 : 0666);
        if (fd < 0 && errno != EEXIST)
            break;
    }
    if (fd < 0)
        output->temporary[0] = '\0';
    else if (old->st_mode)
        take_after(fd, old);
    return fd;
}

/* Returns 0 or an errno. */
static int rehearse(const char *path, hwt_output_mode mode)
{
    if (strcmp(path, "-") == 0)
        return check_descriptor(STDOUT_FILENO);
    hwt_output output;
    struct stat old;
    int error = examine(path, &output, &old);
    bool needs_folder = mode == HWT_REPLACE_WHEN_WHOLE || !old.st_mode;
    if (error || !needs_folder || !can_be_replaced(&output, &old))
        return error;
    if (is_held_by_sticky_bit(output.target, &old))
        return EPERM;
    int fd = create_temporary(&output, &old);
    if (fd < 0)
        return errno;
    close(fd);
    unlink(output.temporary);
    return 0;
}

int hwt_output_check_for(const char *path, hwt_output_mode mode, hwtally_error *err)
{
    int error = rehearse(path, mode);
    return error ? fail_to_write(path, error, err) : HWTALLY_OK;
}

int hwt_output_check(const char *path, hwtally_error *err)
{
    return hwt_output_check_for(path, HWT_REPLACE_WHEN_WHOLE, err);
}

/* Opening a descriptor's file again would need permission, and on Linux would lose the offset. */
static int open_in_place(const hwt_output *output, hwt_output_mode mode)
{
    if (names_descriptor(output->target))
        return fcntl(descriptor_named(output->target), F_DUPFD_CLOEXEC, 3);
    return open(output->name,
                O_WRONLY | O_CREAT | O_CLOEXEC | (mode == HWT_APPEND ? O_APPEND : O_TRUNC), 0666);
}

int hwt_output_open(hwt_output *output, const char *path, hwt_output_mode mode, hwtally_error *err)
{
    output->is_spoilt = false;
    output->name = path;
    output->stream = strcmp(path, "-") == 0 ? stdout : NULL;
    output->temporary[0] = '\0';
    if (output->stream)
        return HWTALLY_OK;
    struct stat old;
    int error = examine(path, output, &old);
    if (error)
        return fail_to_write(path, error, err);
    int fd = mode == HWT_REPLACE_WHEN_WHOLE && can_be_replaced(output, &old)
                 ? create_temporary(output, &old)
                 : open_in_place(output, mode);
    output->stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (output->stream)
        return HWTALLY_OK;
    error = errno;
    if (fd >= 0)
        close(fd);
    if (*output->temporary)
        unlink(output->temporary);
    return fail_to_write(path, error, err);
}

int hwt_output_close(hwt_output *output, hwtally_error *err)
{
    /* If an earlier write failed and this flush has nothing to do, errno is all that is left. */
    int error = fflush(output->stream) != 0 || ferror(output->stream) ? (errno ? errno : EIO) : 0;
    if (output->is_spoilt)
        error = ENOMEM;
    if (output->stream != stdout && fclose(output->stream) != 0 && !error)
        error = errno;
    output->stream = NULL;
    if (*output->temporary && !error && rename(output->temporary, output->target) != 0)
        error = errno;
    if (*output->temporary && error)
        unlink(output->temporary);
    return error ? fail_to_write(output->name, error, err) : HWTALLY_OK;
}
