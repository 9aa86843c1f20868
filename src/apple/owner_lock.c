#include "apple/owner_lock.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns the write lock's pid, or 0. Read locks, which any user can take, are ignored. */
static pid_t writer_of(int fd)
{
    struct flock query = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    return fcntl(fd, F_GETLK, &query) == 0 && query.l_type != F_UNLCK ? query.l_pid : 0;
}

/* Refuses a pipe, which would block, and a hard link, whose other name fchmod would affect. */
static int open_lock_file(const char *path, int flags)
{
    struct stat status;
    int fd = open(path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644);
    if (fd < 0 || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink <= 1))
        return fd;
    close(fd);
    return -1;
}

static bool is_still_named(const hwt_owner_lock *lock)
{
    struct stat named;
    return lstat(lock->path, &named) == 0 && named.st_ino == lock->file.inode &&
           named.st_dev == lock->file.device;
}

pid_t hwt_owner_lock_take(hwt_owner_lock *lock)
{
    hwt_os_apple_path(HWT_PLACE_OWNER_LOCK, lock->path);
    /* The last holder removes the file, and may do so between our open and our lock. */
    for (int attempt = 0; attempt < 8; attempt++) {
        lock->file = hwt_os_file_keep(open_lock_file(lock->path, O_RDWR | O_CREAT));
        if (!lock->file.is_open)
            return 0;
        /* Whatever the umask, an unprivileged command must be able to look up the holder. */
        fchmod(lock->file.fd, 0644);
        struct flock claim = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        if (fcntl(lock->file.fd, F_SETLK, &claim) == 0 && is_still_named(lock))
            return 0;
        pid_t holder = writer_of(lock->file.fd);
        hwt_os_file_close(&lock->file);
        if (holder)
            return holder;
    }
    return 0;
}

void hwt_owner_lock_release(hwt_owner_lock *lock)
{
    /* If the program has closed the descriptor, another process may hold the lock by now. */
    if (hwt_os_file_is_intact(&lock->file))
        unlink(lock->path);
    hwt_os_file_close(&lock->file);
}

pid_t hwt_owner_lock_holder(void)
{
    char path[HWT_APPLE_PATH_SIZE];
    hwt_os_apple_path(HWT_PLACE_OWNER_LOCK, path);
    int fd = open_lock_file(path, O_RDONLY);
    if (fd < 0)
        return 0;
    pid_t holder = writer_of(fd);
    close(fd);
    return holder;
}
