#include "os/descriptor.h"

#include "os/signal_hold.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel's table grows to the highest number in use, and every fork copies it. This is low
 * enough to keep it small, and well above the numbers that select() takes. */
enum { FIRST_CEILING = 4096 };

/* fd was the lowest free number, so it says how many the program uses. Returns -1 if full. */
static int copy_below(int fd, int ceiling, hwt_os_share share)
{
    int room = (ceiling - fd) / (int)share;
    int copy = room > 0 ? fcntl(fd, F_DUPFD_CLOEXEC, ceiling - room) : -1;
    if (copy < ceiling)
        return copy;
    close(copy);
    return -1;
}

int hwt_os_move_high(int fd, hwt_os_share share)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    int limit = files.rlim_cur < INT_MAX / 2 ? (int)files.rlim_cur : INT_MAX / 2, copy = -1;
    for (int ceiling = FIRST_CEILING; ceiling < limit && copy < 0; ceiling *= 2)
        copy = copy_below(fd, ceiling, HWT_SHARE_EIGHTH);
    if (copy < 0)
        copy = copy_below(fd, limit, HWT_SHARE_EIGHTH);
    if (copy < 0 && share != HWT_SHARE_EIGHTH)
        copy = copy_below(fd, limit, share);
    close(fd);
    return copy < 0 ? -EMFILE : copy;
}

hwt_os_file hwt_os_file_of(int fd)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return (hwt_os_file){0};
    return (hwt_os_file){true, fd, status.st_dev, status.st_ino};
}

hwt_os_file hwt_os_file_keep(int fd)
{
    return hwt_os_file_of(fd < 0 ? fd : hwt_os_move_high(fd, HWT_SHARE_HALF));
}

bool hwt_os_file_is_intact(const hwt_os_file *file)
{
    hwt_os_file now = hwt_os_file_of(file->is_open ? file->fd : -1);
    return now.is_open && now.device == file->device && now.inode == file->inode;
}

void hwt_os_file_close(hwt_os_file *file)
{
    if (hwt_os_file_is_intact(file))
        close(file->fd);
    file->is_open = false;
}

int hwt_os_write_all(int fd, const char *bytes, size_t size)
{
    int error = 0;
    hwt_os_signal_hold hold;
    hwt_os_hold_signals(&hold, fd, false);
    for (size_t done = 0; done < size && !error;) {
        ssize_t length = write(fd, bytes + done, size - done);
        if (length > 0)
            done += (size_t)length;
        else if (length == 0 || errno != EINTR)
            error = length == 0 ? EIO : errno;
    }
    hwt_os_release_signals(&hold);
    return error;
}
