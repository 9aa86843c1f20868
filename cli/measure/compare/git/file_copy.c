#include "measure/compare/git/file_copy.h"

#include "base/text.h"
#include "results/destination.h"
#include "support/invoker.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

enum { TEN_YEARS = 10 * 365 * 24 * 3600 };

/* Makes each folder in path after the first `known` bytes. ENOTDIR if a link is in the way. */
static int make_parents(char *path, size_t known)
{
    for (char *slash = path + known; (slash = strchr(slash + 1, '/'));) {
        struct stat status;
        *slash = '\0';
        int error = lstat(path, &status) == 0 ? (S_ISDIR(status.st_mode) ? 0 : ENOTDIR)
                    : mkdir(path, 0777) == 0  ? 0
                                              : errno;
        *slash = '/';
        if (error)
            return error;
    }
    return 0;
}

static int copy_bytes(int in, int out)
{
    char buffer[1 << 16];
    for (ssize_t got; (got = read(in, buffer, sizeof buffer)) != 0;) {
        if (got < 0)
            return errno;
        for (ssize_t done = 0, put; done < got; done += put)
            if ((put = write(out, buffer + done, (size_t)(got - done))) < 0)
                return errno;
    }
    return 0;
}

static int copy_regular(const char *source, const char *target, mode_t mode, struct timespec time)
{
    int in = open(source, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (in < 0)
        return errno;
    int out = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int error = out < 0 ? errno : copy_bytes(in, out);
    if (!error && (fchmod(out, mode) < 0 || futimens(out, (struct timespec[]){time, time}) < 0))
        error = errno;
    if (out >= 0 && close(out) < 0 && !error)
        error = errno;
    close(in);
    return error;
}

static int copy_link(const char *source, const char *target)
{
    char text[HWT_PATH_SIZE] = "";
    return readlink(source, text, sizeof text - 1) < 0 || symlink(text, target) < 0 ? errno : 0;
}

static int copy_any(const char *from, const char *to, const char *name, bool is_backdated)
{
    char source[HWT_PATH_SIZE], target[HWT_PATH_SIZE];
    struct stat status;
    if (!hwt_format(source, sizeof source, "%s/%s", from, name) ||
        !hwt_format(target, sizeof target, "%s/%s", to, name))
        return ENAMETOOLONG;
    if (lstat(source, &status) < 0)
        return errno == ENOENT || errno == ENOTDIR ? 0 : errno;
    if (is_backdated)
        status.st_mtim.tv_sec -= TEN_YEARS;
    int error = make_parents(target, strlen(to));
    if (!error && S_ISREG(status.st_mode))
        error = copy_regular(source, target, status.st_mode & 0777, status.st_mtim);
    else if (!error && S_ISLNK(status.st_mode))
        error = copy_link(source, target);
    else if (!error && S_ISDIR(status.st_mode) && mkdir(target, 0777) < 0)
        error = errno;
    return error == EEXIST || error == ENOTDIR ? 0 : error;
}

int copy_file(const char *from, const char *to, const char *name, bool is_backdated)
{
    invoker_become();
    int error = copy_any(from, to, name, is_backdated);
    invoker_leave();
    return error;
}

mode_t mode_of_file(const char *path)
{
    struct stat status;
    invoker_become();
    bool exists = lstat(path, &status) == 0;
    invoker_leave();
    return exists ? status.st_mode : 0;
}
