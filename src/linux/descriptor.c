#include "linux/descriptor.h"

int hwt_perf_fd_adopt(hwt_perf_fd *fd, int opened, hwt_os_share share)
{
    fd->number = -1;
    int number = opened >= 0 && share ? hwt_os_perf_move(opened, share) : opened;
    if (number < 0)
        return -number;
    int error = -hwt_os_perf_id(number, &fd->id);
    if (error)
        hwt_os_perf_close(number);
    else
        fd->number = number;
    return error;
}

bool hwt_perf_fd_is_intact(const hwt_perf_fd *fd)
{
    uint64_t id = 0;
    return fd->number >= 0 && hwt_os_perf_id(fd->number, &id) == 0 && id == fd->id;
}

void hwt_perf_fd_close(hwt_perf_fd *fd)
{
    if (hwt_perf_fd_is_intact(fd))
        hwt_os_perf_close(fd->number);
    fd->number = -1;
}

bool hwt_perf_fd_was_intact(const hwt_perf_fd *fd, ssize_t length)
{
    bool is_intact = hwt_perf_fd_is_intact(fd);
    if (!is_intact && length > 0)
        hwt_os_perf_unread(fd->number, (size_t)length);
    return is_intact;
}
