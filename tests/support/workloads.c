#include "support/workloads.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* Sanitizers would touch shadow memory too, and add faults and instructions of their own. */
#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread", "undefined"), noinline))

fresh_pages map_fresh_pages(size_t count)
{
    fresh_pages pages = {.count = count, .page_size = (size_t)sysconf(_SC_PAGESIZE)};
    pages.start = mmap(NULL, count * pages.page_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages.start == MAP_FAILED)
        abort();
#ifdef MADV_NOHUGEPAGE
    madvise(pages.start, count * pages.page_size, MADV_NOHUGEPAGE);
#endif
    return pages;
}

UNINSTRUMENTED void touch_pages(const fresh_pages *pages)
{
    for (size_t i = 0; i < pages->count; i++)
        ((volatile char *)pages->start)[i * pages->page_size] = 1;
}

void unmap_pages(const fresh_pages *pages)
{
    munmap(pages->start, pages->count * pages->page_size);
}

UNINSTRUMENTED bool spin(uint64_t turns)
{
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(turns) : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(turns) : : "cc");
#endif
    return turns == 0;
}

static uint64_t thread_cpu_time(void)
{
    struct timespec now;
    if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) != 0)
        abort();
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void use_cpu_time(uint64_t ns)
{
    for (uint64_t start = thread_cpu_time(); thread_cpu_time() - start < ns;)
        spin(1000);
}

void sleep_briefly(unsigned times)
{
    while (times--)
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}
