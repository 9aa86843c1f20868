#include "process/darwin/xnu.h"

#include <errno.h>
#include <libproc.h>
#include <mach/mach_time.h>
#include <sys/event.h>
#include <sys/sysctl.h>
#include <time.h>
#include <unistd.h>

int darwin_kdebug(int operation, int value, void *data, size_t *size)
{
    enum { KERN = 1, KDEBUG = 24 };
    int name[] = {KERN, KDEBUG, operation, value};
    size_t no_size = 0;
    return sysctl(name, 4, data, size ? size : &no_size, NULL, 0) < 0 ? errno : 0;
}

size_t darwin_list_children(pid_t parent, pid_t *pids, size_t room)
{
    int count = proc_listchildpids(parent, pids, (int)(room * sizeof *pids));
    return count > 0 ? (size_t)count : 0;
}

uint64_t darwin_ticks(void)
{
    return mach_absolute_time();
}

int darwin_watch_forks(pid_t pid, int *watch_fd)
{
    *watch_fd = kqueue();
    if (*watch_fd < 0)
        return errno;
    struct kevent change;
    EV_SET(&change, (uintptr_t)pid, EVFILT_PROC, EV_ADD, NOTE_FORK, 0, NULL);
    if (kevent(*watch_fd, &change, 1, NULL, 0, NULL) == 0)
        return 0;
    int error = errno;
    close(*watch_fd);
    *watch_fd = -1;
    return error;
}

int darwin_has_forked(int watch_fd, bool *forked)
{
    struct kevent event;
    struct timespec no_wait = {0, 0};
    int count = kevent(watch_fd, NULL, 0, &event, 1, &no_wait);
    *forked = count > 0 && (event.fflags & NOTE_FORK);
    return count < 0 ? errno : 0;
}
