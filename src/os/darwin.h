/*
 * The library's calls to XNU itself; the kpc calls go through kperf.framework. Each
 * function returns 0 or a Darwin errno.
 */
#ifndef HWT_OS_DARWIN_H
#define HWT_OS_DARWIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Spelt out because the tests run this code on Linux, whose number differs. */
enum { HWT_DARWIN_ENOTSUP = 45 };

/* sysctlbyname. Async-signal-safe. */
int hwt_os_sysctl(const char *name, void *out, size_t *out_size, const void *in, size_t in_size);

int hwt_os_thread_selfcounts(uint32_t kind, void *out, size_t size);

/* out must have room for the whole flavor. */
int hwt_os_process_rusage(pid_t pid, int flavor, void *out);

int hwt_os_process_info(pid_t pid, int flavor, uint64_t argument, void *out, size_t *size);
int hwt_os_process_name(pid_t pid, char *name, size_t size);

/* Numbers that only rise and that exec keeps. The parent's stays after its death, until an exec. */
int hwt_os_unique_ids(pid_t pid, uint64_t *own, uint64_t *parents);

/* setgroups, but the directory service goes on adding the user's groups beyond these 16. */
int hwt_os_init_groups(uid_t user, const gid_t *groups, int count);

/* Whether a file was written within a day, and has not been read or run since. */
bool hwt_os_is_new_and_unread(const char *path);

/* Mach ticks times numerator over denominator are nanoseconds. */
void hwt_os_timebase(uint32_t *numerator, uint32_t *denominator);

/* Whether the process has ever made a thread. It makes no system call. */
bool hwt_os_is_threaded(void);

/* A hint for the calling thread: macOS cannot pin one. */
void hwt_os_prefer_performance_cores(void);

#endif
