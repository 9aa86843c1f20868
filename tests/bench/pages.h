/* Page faults on demand: each call of refault takes one for each page. */
#ifndef TESTS_BENCH_PAGES_H
#define TESTS_BENCH_PAGES_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static inline void refault(size_t count)
{
    enum { MOST_PAGES = 64 };
    static char *pages;
    size_t page_size = (size_t)getpagesize();
    if (!pages)
        pages = (char *)mmap(NULL, MOST_PAGES * page_size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANON, -1, 0);
    if (pages == MAP_FAILED || count > MOST_PAGES)
        abort();
    for (size_t i = 0; i < count; i++)
        ((volatile char *)pages)[i * page_size] = 1;
    madvise(pages, count * page_size, MADV_DONTNEED);
}

#endif
