#include "results/output.h"

#include "base/error.h"
#include "os/user.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *remedy_for_permission(void)
{
    hwt_os_user who;
    if (!hwt_os_find_invoker(&who))
        return "SUDO_UID and SUDO_GID do not name a user and a group, so unset them";
    return who.user ? "choose a path where the user who ran sudo may write both the file and its "
                      "folder, or unset SUDO_UID to write as root"
                    : "choose a path where you may write both the file and its folder";
}

static int fail_to_write(const char *path, int error, hwtally_error *err)
{
    const char *remedy = "choose another path";
    if (!*path)
        remedy = "give it a name; if a variable should have, check that it is set";
    else if (error == ENOENT || error == ENOTDIR)
        remedy = "create its folder first, or choose another path";
    else if (error == ENOSPC || error == EDQUOT || error == EFBIG)
        remedy = "free some space, or choose another path";
    else if (error == EACCES || error == EPERM)
        remedy = remedy_for_permission();
    else if (error == ENOLINK)
        remedy = "name the descriptor itself, as in /dev/fd/3, and not a link to it";
    else if (error == EBADF)
        remedy = "open that descriptor for writing, or name a file";
    else if (error == EMFILE)
        remedy = "close some files first, or raise the limit with `ulimit -n`";
    else if (error == EINTR)
        remedy = "save it again; any earlier file is untouched";
    else if (error == EPIPE)
        remedy = "let the reader take all of it, or write to a file";
    return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, remedy, "cannot write %.400s",
                          strcmp(path, "-") == 0 ? "to standard output"
                          : *path                ? path
                                                 : "a file with no name");
}

/* Returns 0 or an errno. */
static int check_descriptor(int fd)
{
    int flags = fcntl(fd, F_GETFL);
    return flags < 0 || (flags & O_ACCMODE) == O_RDONLY ? EBADF : 0;
}

/* Fills in output->target and *old; old->st_mode is 0 if the file is new. Returns 0 or an errno. */
static int resolve_output_target(const char *path, hwt_output *output, struct stat *old)
{
    output->temporary[0] = '\0';
    old->st_mode = 0;
    int error = hwt_follow_links(strcmp(path, "-") == 0 ? "/dev/stdout" : path, output->target);
    if (error)
        return error;
    /* Whoever made a link could pick one of the process's private descriptors. */
    int fd = hwt_descriptor_named(output->target);
    if (fd >= 0)
        return fd > STDERR_FILENO && !hwt_names_descriptor(path) ? ENOLINK : check_descriptor(fd);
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
    return (!old->st_mode || S_ISREG(old->st_mode)) && !hwt_names_descriptor(output->target);
}

/* In a folder such as /tmp, only its owner may replace a file. */
static bool sticky_bit_forbids(const char *target, const struct stat *old)
{
    struct stat folder;
    uid_t user = geteuid();
    return old->st_mode && user != 0 && old->st_uid != user &&
           hwt_stat_folder_of(target, &folder) == 0 && (folder.st_mode & S_ISVTX) &&
           folder.st_uid != user;
}

/* Only root can give a file away; anyone may keep its group, if they are in it. */
static bool copy_owner_and_mode(int fd, const struct stat *old)
{
    bool has_owner = fchown(fd, geteuid() == 0 ? old->st_uid : geteuid(), old->st_gid) == 0;
    return fchmod(fd, old->st_mode & 0777) == 0 && has_owner;
}

/* Opens a new file, or else gives the name to the nameless one. Returns -1 and sets errno. */
static int take_temporary_name(hwt_output *output, const char *nameless, mode_t permissions)
{
    static _Atomic unsigned serial;
    for (int attempt = 0; attempt < 100; attempt++) {
        int result = -1;
        errno = ENAMETOOLONG;
        if (hwt_format(output->temporary, sizeof output->temporary, "%.*s.hwtally-%ld-%u",
                       (int)hwt_folder_length(output->target), output->target, (long)getpid(),
                       atomic_fetch_add(&serial, 1)))
            result =
                nameless
                    ? linkat(AT_FDCWD, nameless, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW)
                    : open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
        if (result >= 0)
            return result;
        if (errno != EEXIST)
            break;
    }
    output->temporary[0] = '\0';
    return -1;
}

typedef struct descriptor_path {
    char text[32];
} descriptor_path;

static descriptor_path path_to_descriptor(int fd)
{
    descriptor_path path;
    hwt_format(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

/* Not even SIGKILL leaves a nameless file behind. Returns -1 if the system has none. */
static int create_nameless(const char *target, mode_t permissions)
{
#ifdef O_TMPFILE
    char folder[HWT_PATH_SIZE + 1];
    struct stat status;
    hwt_format(folder, sizeof folder, "%.*s.", (int)hwt_folder_length(target), target);
    int fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, permissions);
    if (fd < 0 || stat(path_to_descriptor(fd).text, &status) == 0)
        return fd;
    close(fd);
#else
    (void)target, (void)permissions;
#endif
    return -1;
}

/* Unlike mkstemp, this leaves a new file's mode to the umask. Returns -1 and sets errno. */
static int create_temporary(hwt_output *output, const struct stat *old)
{
    mode_t permissions = old->st_mode ? 0600 : 0666;
    int fd = create_nameless(output->target, permissions);
    output->is_nameless = fd >= 0;
    if (fd < 0)
        fd = take_temporary_name(output, NULL, permissions);
    if (fd >= 0 && old->st_mode)
        copy_owner_and_mode(fd, old);
    return fd;
}

static bool replaces(const hwt_output *output)
{
    return output->mode == HWT_REPLACE_WHEN_WHOLE || output->mode == HWT_REPLACE_AS_SELF;
}

/* Runs a step that uses a path, as the user that output->mode asks for. Returns 0 or an errno. */
static int run_output_step(int (*step)(void *output), hwt_output *output)
{
    return output->mode == HWT_REPLACE_AS_SELF ? step(output) : hwt_os_as_invoker(step, output);
}

/* sudo passes on only the standard streams, so root opened any other descriptor. */
static int run_first_output_step(int (*step)(void *output), hwt_output *output)
{
    hwt_os_user who;
    if (hwt_descriptor_named(output->name) > STDERR_FILENO && hwt_os_find_invoker(&who) && who.user)
        return EPERM;
    return run_output_step(step, output);
}

static int check_writable(void *context)
{
    hwt_output *output = context;
    struct stat old;
    int error = resolve_output_target(output->name, output, &old);
    bool needs_folder = replaces(output) || !old.st_mode;
    if (error || !needs_folder || !can_be_replaced(output, &old))
        return error;
    if (sticky_bit_forbids(output->target, &old))
        return EPERM;
    hwt_os_hold_signals(&output->hold, -1, true);
    int fd = create_temporary(output, &old);
    error = fd < 0 ? errno : 0;
    if (fd >= 0)
        close(fd);
    if (*output->temporary)
        unlink(output->temporary);
    hwt_os_release_signals(&output->hold);
    return error;
}

int hwt_output_check_for(const char *path, hwt_output_mode mode, hwtally_error *err)
{
    hwt_output output = {.name = path, .mode = mode};
    int error = run_first_output_step(check_writable, &output);
    return error ? fail_to_write(path, error, err) : HWTALLY_OK;
}

int hwt_output_check(const char *path, hwtally_error *err)
{
    return hwt_output_check_for(path, HWT_REPLACE_WHEN_WHOLE, err);
}

/* Opening a descriptor's file again would need permission, and on Linux would lose the offset. */
static int open_in_place(const hwt_output *output)
{
    if (hwt_names_descriptor(output->target))
        return fcntl(hwt_descriptor_named(output->target), F_DUPFD_CLOEXEC, 3);
    int how = output->mode == HWT_APPEND ? O_APPEND : O_TRUNC;
    int fd = open(output->name, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | how, 0666);
    /* On macOS, a path that has changed since it was examined can lead to a socket of ours. */
    struct stat status;
    if (fd < 0 || (fstat(fd, &status) == 0 && !S_ISSOCK(status.st_mode)))
        return fd;
    close(fd);
    errno = ENXIO;
    return -1;
}

/* If the program has closed a standard stream, what it prints there must not reach the file. */
static int avoid_standard_streams(int fd)
{
    int copy = fd >= 0 && fd <= STDERR_FILENO ? fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    if (copy < 0)
        return fd;
    close(fd);
    return copy;
}

static int open_output_stream(void *context)
{
    hwt_output *output = context;
    struct stat old;
    int error = resolve_output_target(output->name, output, &old);
    if (error)
        return error;
    /* Opening or writing a pipe may take for ever, so there a signal must get through. */
    bool has_temporary = replaces(output) && can_be_replaced(output, &old);
    int fd = has_temporary ? -1 : open_in_place(output);
    if (!has_temporary && fd < 0)
        return errno;
    hwt_os_hold_signals(&output->hold, fd, has_temporary);
    if (has_temporary)
        fd = create_temporary(output, &old);
    fd = avoid_standard_streams(fd);
    output->has_old_data = has_temporary && old.st_mode && old.st_size > 0;
    output->stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (output->stream)
        return 0;
    error = errno;
    if (*output->temporary)
        unlink(output->temporary);
    hwt_os_release_signals(&output->hold);
    if (fd >= 0)
        close(fd);
    return error;
}

int hwt_output_open(hwt_output *output, const char *path, hwt_output_mode mode, hwtally_error *err)
{
    *output = (hwt_output){.name = path, .mode = mode};
    int error = run_first_output_step(open_output_stream, output);
    if (error && output->stream) {
        output->error = error;
        return hwt_output_close(output, err);
    }
    if (error)
        return fail_to_write(path, error, err);
    /* What the program has printed comes first. */
    if (hwt_descriptor_named(output->target) == STDOUT_FILENO)
        fflush(stdout);
    return HWTALLY_OK;
}

bool hwt_output_flush(hwt_output *output)
{
    int error = hwt_os_flush_held(output->stream);
    output->error = output->error ? output->error : error;
    return !output->error;
}

static void close_output_stream(hwt_output *output)
{
    if (fclose(output->stream) != 0 && !output->error)
        output->error = errno;
    output->stream = NULL;
}

static int rename_over_target(void *context)
{
    hwt_output *output = context;
    if (hwt_os_holds_fatal_signal(&output->hold, output->fatal_handler))
        output->error = EINTR;
    if (output->is_nameless && !output->error &&
        take_temporary_name(output, path_to_descriptor(fileno(output->stream)).text, 0) < 0)
        output->error = errno;
    close_output_stream(output);
    if (!output->error && rename(output->temporary, output->target) != 0)
        output->error = errno;
    if (output->error && *output->temporary)
        unlink(output->temporary);
    return output->error;
}

int hwt_output_close(hwt_output *output, hwtally_error *err)
{
    if (output->lacked_memory)
        output->error = ENOMEM;
    /* Some disks report an error only now, and after a power cut neither file might be left. */
    if (hwt_output_flush(output) && output->has_old_data && fsync(fileno(output->stream)) != 0 &&
        errno != EINVAL && errno != ENOTSUP)
        output->error = errno;
    int error =
        output->is_nameless || *output->temporary ? run_output_step(rename_over_target, output) : 0;
    if (output->stream)
        close_output_stream(output);
    hwt_os_release_signals(&output->hold);
    error = output->error ? output->error : error;
    return error ? fail_to_write(output->name, error, err) : HWTALLY_OK;
}
