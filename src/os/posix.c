#include "os/posix.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define STEADY_CLOCK CLOCK_UPTIME_RAW /* CLOCK_MONOTONIC is rounded to microseconds there */
#define MAXRSS_UNIT 1
#else
#include <sys/syscall.h>
#define STEADY_CLOCK CLOCK_MONOTONIC
#define MAXRSS_UNIT 1024
#endif

static const uint64_t ns_per_second = 1000000000;

static uint64_t timespec_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * ns_per_second + (uint64_t)time.tv_nsec;
}

static uint64_t timeval_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * ns_per_second + (uint64_t)time.tv_usec * 1000;
}

uint64_t hwt_os_now(void)
{
    struct timespec now = {0};
    clock_gettime(STEADY_CLOCK, &now);
    return timespec_ns(now);
}

int hwt_os_cpu_time(bool whole_process, uint64_t *ns)
{
    struct timespec used;
    if (clock_gettime(whole_process ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID, &used))
        return errno;
    *ns = timespec_ns(used);
    return 0;
}

hwt_os_usage hwt_os_usage_from(const struct rusage *usage)
{
    return (hwt_os_usage){
        .user_ns = timeval_ns(usage->ru_utime),
        .system_ns = timeval_ns(usage->ru_stime),
        .minor_faults = (uint64_t)usage->ru_minflt,
        .major_faults = (uint64_t)usage->ru_majflt,
        .context_switches = (uint64_t)usage->ru_nvcsw + (uint64_t)usage->ru_nivcsw,
        .peak_rss_bytes = (uint64_t)usage->ru_maxrss * MAXRSS_UNIT,
    };
}

int hwt_os_own_usage(bool whole_process, hwt_os_usage *usage)
{
    struct rusage raw;
#ifdef RUSAGE_THREAD
    if (getrusage(whole_process ? RUSAGE_SELF : RUSAGE_THREAD, &raw))
        return errno;
#else
    if (!whole_process)
        return ENOTSUP;
    if (getrusage(RUSAGE_SELF, &raw))
        return errno;
#endif
    *usage = hwt_os_usage_from(&raw);
    return 0;
}

uint64_t hwt_os_lockable_pages(void)
{
    struct rlimit bytes = {0};
    getrlimit(RLIMIT_MEMLOCK, &bytes);
    return (uint64_t)bytes.rlim_cur / (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t hwt_os_thread_id(void)
{
#ifdef __APPLE__
    uint64_t id = 0;
    pthread_threadid_np(NULL, &id);
    return id;
#else
    return (uint64_t)syscall(SYS_gettid);
#endif
}

uint64_t hwt_os_unused_thread_number(void)
{
#ifdef __APPLE__
    return hwt_os_thread_id();
#else
    static _Atomic uint64_t numbers_given;
    return atomic_fetch_add(&numbers_given, 1) + 1;
#endif
}

void hwt_os_sleep(uint64_t ns)
{
    struct timespec span = {(time_t)(ns / ns_per_second), (long)(ns % ns_per_second)};
    nanosleep(&span, NULL);
}

_Atomic uint64_t *hwt_os_map_wiped_on_fork(void)
{
#ifdef MADV_WIPEONFORK
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return NULL;
    if (madvise(page, size, MADV_WIPEONFORK) == 0)
        return page;
    munmap(page, size);
#endif
    return NULL;
}

void hwt_os_unmap_wiped_on_fork(_Atomic uint64_t *word)
{
    munmap((void *)word, (size_t)sysconf(_SC_PAGESIZE));
}
