#include "os/darwin.h"

#include <errno.h>
#include <libproc.h>
#include <mach/mach_time.h>
#include <pthread.h>
#include <pthread/qos.h>
#include <sys/stat.h>
#include <sys/sysctl.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_mtim st_mtimespec
_Static_assert(ENOTSUP == HWT_DARWIN_ENOTSUP, "Darwin's errno values are as expected");
#endif

/* libsystem_kernel exports these, but no public header declares them. libc's initgroups calls the
 * first after asking the directory, which a forked child must not do. */
__attribute__((visibility("default"))) int __initgroups(unsigned count, gid_t *groups, int user);
__attribute__((visibility("default"))) int thread_selfcounts(uint32_t kind, void *out, size_t size);

int hwt_os_sysctl(const char *name, void *out, size_t *out_size, const void *in, size_t in_size)
{
    return sysctlbyname(name, out, out_size, (void *)(uintptr_t)in, in_size) < 0 ? errno : 0;
}

int hwt_os_thread_selfcounts(uint32_t kind, void *out, size_t size)
{
    return thread_selfcounts(kind, out, size) < 0 ? errno : 0;
}

int hwt_os_process_rusage(pid_t pid, int flavor, void *out)
{
    return proc_pid_rusage(pid, flavor, (rusage_info_t *)out) < 0 ? errno : 0;
}

/* libproc reports these two failures as 0 bytes. */
int hwt_os_process_info(pid_t pid, int flavor, uint64_t argument, void *out, size_t *size)
{
    errno = ESRCH;
    int length = proc_pidinfo(pid, flavor, argument, out, (int)*size);
    *size = length > 0 ? (size_t)length : 0;
    return length > 0 ? 0 : errno;
}

int hwt_os_process_name(pid_t pid, char *name, size_t size)
{
    errno = ESRCH;
    return proc_name(pid, name, (uint32_t)size) > 0 ? 0 : errno;
}

int hwt_os_unique_ids(pid_t pid, uint64_t *own, uint64_t *parents)
{
    enum { UNIQUE_IDS = 17 };
    uint64_t words[7] = {0}; /* struct proc_uniqidentifierinfo, which starts with a UUID */
    size_t size = sizeof words;
    int error = hwt_os_process_info(pid, UNIQUE_IDS, 0, words, &size);
    *own = words[2];
    *parents = words[3];
    return error;
}

int hwt_os_init_groups(uid_t user, const gid_t *groups, int count)
{
    return __initgroups((unsigned)count, (gid_t *)(uintptr_t)groups, (int)user) < 0 ? errno : 0;
}

/* APFS moves a file's access time only when it is not later than the last change. */
bool hwt_os_is_new_and_unread(const char *path)
{
    enum { DAY = 24 * 60 * 60 };
    struct stat file;
    if (stat(path, &file) != 0 || file.st_mtime < time(NULL) - DAY)
        return false;
    return file.st_atime != file.st_mtime ? file.st_atime < file.st_mtime
                                          : file.st_atim.tv_nsec <= file.st_mtim.tv_nsec;
}

void hwt_os_timebase(uint32_t *numerator, uint32_t *denominator)
{
    mach_timebase_info_data_t timebase = {1, 1};
    mach_timebase_info(&timebase);
    *numerator = timebase.numer;
    *denominator = timebase.denom;
}

bool hwt_os_is_threaded(void)
{
    return pthread_is_threaded_np() != 0;
}

void hwt_os_prefer_performance_cores(void)
{
    pthread_set_qos_class_self_np(QOS_CLASS_USER_INTERACTIVE, 0);
}
