#include "results/output.h"

#include "base/error.h"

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

/* These name an open descriptor, and the file behind it must not be swapped for another. */
static bool names_descriptor(const char *path)
{
    return hwt_skip_prefix_fold(path, "/dev/std") || hwt_skip_prefix_fold(path, "/dev/fd/") ||
           hwt_skip_prefix_fold(path, "/proc/self/fd/");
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

/* Sets old->st_mode to 0 if there is no such file yet. Returns 0 or an errno. */
static int examine(const char *path, hwt_output *output, struct stat *old)
{
    output->temporary[0] = '\0';
    if (stat(path, old) < 0) {
        old->st_mode = 0;
        if (errno != ENOENT || !*path)
            return errno;
    } else if (S_ISDIR(old->st_mode)) {
        return EISDIR;
    } else if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) < 0 && !names_descriptor(path)) {
        return errno;
    }
    return follow_links(path, output->target);
}

static bool can_be_replaced(const hwt_output *output, const struct stat *old)
{
    return (!old->st_mode || S_ISREG(old->st_mode)) && !names_descriptor(output->target);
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
            fd = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd < 0 && errno != EEXIST)
            break;
    }
    if (fd < 0)
        output->temporary[0] = '\0';
    else if (old->st_mode)
        fchmod(fd, old->st_mode & 0777);
    return fd;
}

int hwt_output_check(const char *path, hwtally_error *err)
{
    if (strcmp(path, "-") == 0)
        return HWTALLY_OK;
    hwt_output output;
    struct stat old;
    int error = examine(path, &output, &old);
    if (error || !can_be_replaced(&output, &old))
        return error ? fail_to_write(path, error, err) : HWTALLY_OK;
    int fd = create_temporary(&output, &old);
    if (fd < 0)
        return fail_to_write(path, errno, err);
    close(fd);
    unlink(output.temporary);
    return HWTALLY_OK;
}

/* Opening /dev/stdout again would need permission, and on Linux would lose the offset. */
static int open_in_place(const hwt_output *output, hwt_output_mode mode)
{
    bool is_stdout = strcmp(output->target, "/dev/stdout") == 0;
    if (is_stdout || strcmp(output->target, "/dev/stderr") == 0)
        return fcntl(is_stdout ? STDOUT_FILENO : STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
    bool appends = mode == HWT_APPEND || names_descriptor(output->target);
    return open(output->name, O_WRONLY | O_CREAT | O_CLOEXEC | (appends ? O_APPEND : O_TRUNC),
                0666);
}

int hwt_output_open(hwt_output *output, const char *path, hwt_output_mode mode, hwtally_error *err)
{
    output->name = path;
    output->stream = stdout;
    output->temporary[0] = '\0';
    if (strcmp(path, "-") == 0)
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
    if (output->stream != stdout && fclose(output->stream) != 0 && !error)
        error = errno;
    output->stream = NULL;
    if (*output->temporary && !error && rename(output->temporary, output->target) != 0)
        error = errno;
    if (*output->temporary && error)
        unlink(output->temporary);
    return error ? fail_to_write(output->name, error, err) : HWTALLY_OK;
}
