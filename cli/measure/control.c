#include "measure/control.h"

#include "base/number.h"
#include "base/text.h"
#include "support/errors.h"
#include "support/invoker.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* hwtally's own descriptors are close-on-exec, which an inherited one cannot be. */
static int copy_descriptor(const char *text, int access, int *fd, hwtally_error *err)
{
    uint64_t number;
    if (!hwt_is_u64(text, 10, &number) || number > INT_MAX)
        return fail_usage(err, "write fd:3,4 for descriptors, or fifo:ctl,ack for paths",
                          "--control: '%.60s' is not the number of a descriptor", text);
    int flags = fcntl((int)number, F_GETFD), mode = fcntl((int)number, F_GETFL) & O_ACCMODE;
    if (flags < 0 || (flags & FD_CLOEXEC))
        return fail_usage(
            err, "open it first, as in `exec 3<>ctl`; sudo closes it, so there use fifo:",
            "--control: descriptor %d was not open when hwtally started", (int)number);
    if (mode != O_RDWR && mode != access)
        return fail_usage(err, "give the descriptor for commands first, and that for ack second",
                          "--control: descriptor %d is not open for %s", (int)number,
                          access == O_RDONLY ? "reading" : "writing");
    *fd = fcntl((int)number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return *fd >= 0 ? HWTALLY_OK
                    : hwt_fail_errno(err, HWTALLY_ERR_LIMIT, errno, "raise `ulimit -n`",
                                     "--control: cannot copy descriptor %d", (int)number);
}

/* Opened both ways, a FIFO waits for no other end, and outlasts each program that writes to it. */
static int open_fifo(const char *path, int access, int *fd, hwtally_error *err)
{
    (void)access;
    struct stat status;
    *fd = invoker_open(path, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (*fd < 0)
        return hwt_fail_errno(err, HWTALLY_ERR_ARGUMENT, errno,
                              "make it with mkfifo, so that you may read and write it",
                              "--control: cannot open '%.300s'", path);
    if (fstat(*fd, &status) < 0 || !S_ISFIFO(status.st_mode))
        return fail_usage(err, "remove it, and make it with mkfifo",
                          "--control: '%.300s' is not a FIFO", path);
    return HWTALLY_OK;
}

/* macOS gives the two ends of a pipe different numbers, and Linux one. */
static bool would_read_own_ack(const control_channel *c)
{
    struct stat a, b;
    return fstat(c->fd, &a) == 0 && fstat(c->ack_fd, &b) == 0 && S_ISFIFO(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int control_open(control_channel *c, const char *text, hwtally_error *err)
{
    const char *numbers = hwt_skip_prefix_fold(text, "fd:");
    const char *ends = numbers ? numbers : hwt_skip_prefix_fold(text, "fifo:");
    size_t length = ends ? strcspn(ends, ",") : 0;
    char first[PATH_MAX];
    if (!length || !hwt_copy_part(first, sizeof first, ends, length))
        return fail_usage(err, "write fifo:CONTROL[,ACK] or fd:CONTROL[,ACK]",
                          "'%.60s' will not do for --control", text);
    int (*open_end)(const char *, int, int *, hwtally_error *) =
        numbers ? copy_descriptor : open_fifo;
    *c = (control_channel){.is_open = true, .fd = -1, .ack_fd = -1};
    int code = open_end(first, O_RDONLY, &c->fd, err);
    if (!code && ends[length] && ends[length + 1])
        code = open_end(ends + length + 1, O_WRONLY, &c->ack_fd, err);
    if (!code && c->ack_fd >= 0 && would_read_own_ack(c))
        code = fail_usage(err, "make one FIFO for each",
                          "--control: commands and ack cannot share a FIFO");
    if (code)
        control_close(c);
    return code;
}

void control_close(control_channel *c)
{
    if (c->is_open && c->fd >= 0)
        close(c->fd);
    if (c->is_open && c->ack_fd >= 0)
        close(c->ack_fd);
    c->is_open = false;
}

/* Programs written for perf read five bytes, the NUL included. One that reads none loses them. */
static void acknowledge(control_channel *c)
{
    static const char ack[] = "ack\n";
    struct pollfd room = {c->ack_fd, POLLOUT, 0};
    int ready;
    do
        ready = c->ack_fd < 0 ? 0 : poll(&room, 1, 0);
    while (ready < 0 && errno == EINTR);
    if (ready > 0 && write(c->ack_fd, ack, sizeof ack) < 0 && errno == EPIPE) {
        close(c->ack_fd);
        c->ack_fd = -1;
    }
}

static control_command find_command(const char *text)
{
    static const char *const names[] = {[CONTROL_ENABLE] = "enable",
                                        [CONTROL_DISABLE] = "disable",
                                        [CONTROL_STOP] = "stop",
                                        [CONTROL_PING] = "ping"};
    for (size_t i = 0; i < HWT_LENGTH(names); i++) {
        const char *rest = hwt_skip_prefix_fold(text, names[i]);
        if (rest && !rest[strspn(rest, " \t\r")])
            return (control_command)i;
    }
    return CONTROL_UNKNOWN;
}

/* An unknown command is acknowledged too, or its sender would wait for ever. */
static void finish_command(control_channel *c, control_listener *obey, void *context)
{
    if (!*c->pending)
        return;
    control_command command = find_command(c->pending);
    if (command == CONTROL_UNKNOWN && !*c->first_unknown)
        hwt_printable(c->first_unknown, sizeof c->first_unknown, c->pending);
    memset(c->pending, 0, sizeof c->pending);
    obey(command, context);
    acknowledge(c);
}

/* A line break or a NUL ends a command. As in perf, one that is written alone needs neither. */
void control_serve(control_channel *c, control_listener *obey, void *context)
{
    char bytes[4096];
    ssize_t count = read(c->fd, bytes, sizeof bytes);
    c->has_ended = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
    for (ssize_t i = 0; i < count; i++) {
        size_t length = strlen(c->pending);
        if (bytes[i] == '\n' || bytes[i] == '\0')
            finish_command(c, obey, context);
        else if (length < MAX_CONTROL_COMMAND && (length || !hwt_is_space(bytes[i])))
            c->pending[length] = bytes[i];
    }
    if (c->has_ended ||
        (count < (ssize_t)sizeof bytes && find_command(c->pending) != CONTROL_UNKNOWN))
        finish_command(c, obey, context);
}
