#include "measure/linux/ring_mapping.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

size_t hwt_os_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

int hwt_os_ring_map(int fd, size_t size, void **mapping)
{
    *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return *mapping == MAP_FAILED ? -errno : 0;
}

void hwt_os_ring_unmap(void *mapping, size_t size)
{
    munmap(mapping, size);
}

int hwt_os_ring_share(int fd, int ring_fd)
{
    return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) < 0 ? -errno : 0;
}
