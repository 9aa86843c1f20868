#include "os/linux.h"

#include "os/system_library.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int hwt_os_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
    long fd = syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? -errno : (int)fd;
}

int hwt_os_perf_open_cgroup(struct perf_event_attr *attr, int cgroup_fd, int cpu, int group_fd)
{
    long fd = syscall(SYS_perf_event_open, attr, cgroup_fd, cpu, group_fd,
                      PERF_FLAG_FD_CLOEXEC | PERF_FLAG_PID_CGROUP);
    return fd < 0 ? -errno : (int)fd;
}

int hwt_os_perf_open_idle(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
                                   .disabled = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    return hwt_os_perf_open(&attr, 0, -1, -1);
}

int hwt_os_perf_move(int fd, hwt_os_share share)
{
    return hwt_os_move_high(fd, share);
}

/* For a mark, which must leave errno alone and be no cancellation point. Gives a negative errno. */
static long call_quietly(long number, int fd, uintptr_t second, uintptr_t third)
{
    int saved_errno = errno;
    long result = syscall(number, fd, second, third);
    result = result < 0 ? -errno : result;
    errno = saved_errno;
    return result;
}

int hwt_os_perf_id(int fd, uint64_t *id)
{
    return (int)call_quietly(SYS_ioctl, fd, PERF_EVENT_IOC_ID, (uintptr_t)id);
}

/* Going through libc would add a return, which the kernel's defences leave mispredicted. */
ssize_t hwt_os_perf_read(int fd, void *buffer, size_t size)
{
#if defined(__x86_64__) && !defined(__ILP32__)
    ssize_t length = SYS_read;
    __asm__ volatile("syscall"
                     : "+a"(length)
                     : "D"((long)fd), "S"(buffer), "d"(size)
                     : "rcx", "r11", "memory");
    return length;
#else
    return call_quietly(SYS_read, fd, (uintptr_t)buffer, size);
#endif
}

void hwt_os_perf_unread(int fd, size_t size)
{
    call_quietly(SYS_lseek, fd, 0 - size, SEEK_CUR);
}

int hwt_os_perf_enable(int fd)
{
    return ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) < 0 ? -errno : 0;
}

int hwt_os_perf_disable(int fd)
{
    return ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) < 0 ? -errno : 0;
}

void hwt_os_perf_close(int fd)
{
    close(fd);
}

int hwt_os_perf_map(int fd, struct perf_event_mmap_page **page)
{
    void *mapping = mmap(NULL, (size_t)sysconf(_SC_PAGESIZE), PROT_READ, MAP_SHARED, fd, 0);
    if (mapping == MAP_FAILED)
        return -errno;
    *page = mapping;
    return 0;
}

void hwt_os_perf_unmap(struct perf_event_mmap_page *page)
{
    munmap(page, (size_t)sysconf(_SC_PAGESIZE));
}

int hwt_os_read_text(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    size_t length = 0;
    ssize_t got = 0;
    while (length < size - 1 && (got = read(fd, text + length, size - 1 - length)) > 0)
        length += (size_t)got;
    int result = got < 0 ? -errno : 0;
    close(fd);
    if (length > 0 && text[length - 1] == '\n')
        length--;
    text[length] = '\0';
    return result;
}

int hwt_os_list_directory(const char *path, hwt_os_visitor *visit, void *context)
{
    DIR *directory = opendir(path);
    if (!directory)
        return -errno;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (entry->d_name[0] != '.' && !visit(entry->d_name, context))
            break;
    closedir(directory);
    return 0;
}

void *hwt_os_load_libpfm(void)
{
    return hwt_os_load_system_library("libpfm.so.4");
}
