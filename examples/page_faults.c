/* Touches 1,000 fresh pages and counts the faults: a known answer, with no PMU and no root. */
#include "hwtally.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static hwtally_value count_faults(hwtally_counters *counters, size_t pages)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE), size = pages * page_size;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED)
        err(1, "mmap");
#ifdef MADV_NOHUGEPAGE
    madvise(memory, size, MADV_NOHUGEPAGE); /* one huge page would stand for hundreds */
#endif

    hwtally_snapshot before, after;
    hwtally_read(counters, &before);
    for (size_t i = 0; i < size; i += page_size)
        ((volatile char *)memory)[i] = 1;
    hwtally_read(counters, &after);
    munmap(memory, size);

    hwtally_error e;
    hwtally_value faults;
    if (hwtally_delta(counters, &before, &after, &faults, 1, &e))
        errx(1, "%s; %s", e.cause, e.remedy);
    if (faults.status == HWTALLY_UNAVAILABLE)
        errx(1, "%s; %s", faults.reason, faults.remedy);
    return faults;
}

int main(void)
{
    hwtally_options options = HWTALLY_OPTIONS_INIT;
    options.scope = HWTALLY_SCOPE_PROCESS; /* macOS counts no faults for a thread */

    hwtally_error e;
    hwtally_counters *counters;
    if (hwtally_open(&counters, "page-faults", &options, &e) || hwtally_start(counters, &e))
        errx(1, "%s; %s", e.cause, e.remedy);

    count_faults(counters, 1); /* a rehearsal takes the faults of our own code and stack */
    hwtally_value faults = count_faults(counters, 1000);
    printf("%" PRIu64 " page faults, %s\n", faults.count, hwtally_status_name(faults.status));
    hwtally_close(counters);
    return 0;
}
