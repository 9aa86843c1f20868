/* Clocks, usage and forks, with the differences of the two systems evened out. */
#ifndef HWT_OS_POSIX_H
#define HWT_OS_POSIX_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

/* The fixed TLS model needs no call and no allocation; musl's dlopen would refuse it. */
#ifdef __GLIBC__
#define HWT_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define HWT_THREAD_LOCAL _Thread_local
#endif

typedef struct hwt_os_usage {
    uint64_t user_ns, system_ns;
    uint64_t minor_faults, major_faults, context_switches;
    uint64_t peak_rss_bytes;
} hwt_os_usage;

/* Nanoseconds on a clock that never steps. */
uint64_t hwt_os_now(void);

/* These are about the calling thread or the whole process, and return 0 or an errno. */
int hwt_os_cpu_time(bool whole_process, uint64_t *ns);
int hwt_os_own_usage(bool whole_process, hwt_os_usage *usage);

hwt_os_usage hwt_os_usage_from(const struct rusage *usage);

/* RLIMIT_MEMLOCK, in pages. */
uint64_t hwt_os_lockable_pages(void);

/* The number by which the system's own tools know the calling thread. */
uint64_t hwt_os_thread_id(void);

/* A number that no other thread has had. macOS frees a thread's variables before its keys'
 * destructors run, so there a thread that asks again gets the same one. */
uint64_t hwt_os_unused_thread_number(void);

/* Async-signal-safe. A signal may cut it short. */
void hwt_os_sleep(uint64_t ns);

/* Maps a word that the kernel zeroes in a forked child, or returns NULL if it cannot. */
_Atomic uint64_t *hwt_os_map_wiped_on_fork(void);
void hwt_os_unmap_wiped_on_fork(_Atomic uint64_t *word);

#endif
