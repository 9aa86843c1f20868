/*
 * Every question that hwtally puts to the Linux kernel about counters. Tests link a scripted kernel
 * in place of linux.c. A failure is returned as a negative errno.
 */
#ifndef HWT_OS_LINUX_H
#define HWT_OS_LINUX_H

#include "os/descriptor.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Returns a close-on-exec descriptor. */
int hwt_os_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd);

/* The same for the threads of a cgroup, given a descriptor of its folder, while on that CPU. */
int hwt_os_perf_open_cgroup(struct perf_event_attr *attr, int cgroup_fd, int cpu, int group_fd);

/* Opens a disabled event that counts nothing, on the calling thread. A read gives that count and
 * the time for which it was enabled. A scripted kernel, whose clock stands still, gives -ENOSYS. */
int hwt_os_perf_open_idle(void);

/* As hwt_os_move_high. */
int hwt_os_perf_move(int fd, hwt_os_share share);

/* No two events have one id. It fails, and does no harm, on any other kind of descriptor. */
int hwt_os_perf_id(int fd, uint64_t *id);

/* Returns the number of bytes read. */
ssize_t hwt_os_perf_read(int fd, void *buffer, size_t size);

/* Puts back bytes that were read from what turned out to be a file of the program's. */
void hwt_os_perf_unread(int fd, size_t size);

/* These act on the one event. The members of a group follow their leader. */
int hwt_os_perf_enable(int fd);
int hwt_os_perf_disable(int fd);

void hwt_os_perf_close(int fd);

/* Maps the event's first page, read-only. */
int hwt_os_perf_map(int fd, struct perf_event_mmap_page **page);
void hwt_os_perf_unmap(struct perf_event_mmap_page *page);

/* Reads the start of a file under /sys or /proc as a string, less its last line break. */
int hwt_os_read_text(const char *path, char *text, size_t size);

/* Visits each name in a directory under /sys or /proc, except those that start with a dot, until
 * the visitor returns false. */
typedef bool hwt_os_visitor(const char *name, void *context);
int hwt_os_list_directory(const char *path, hwt_os_visitor *visit, void *context);

/* Loads libpfm4, for dlsym. Returns NULL if it is not installed. */
void *hwt_os_load_libpfm(void);

#endif
