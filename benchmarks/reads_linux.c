/*
 * Reading counters on Linux: the bare system call, hwtally, libperf and PAPI.
 *
 *     bench_reads software|hardware reads|regions [CALLS]
 *     bench_reads hardware measurements [CALLS]
 *     bench_reads software|hardware open-ours|open-papi
 */
#include "libperf.h"
#include "ours.h"
#include "papi.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct event_set {
    const char *ours, *papi;
    uint32_t type;
    size_t count;
    uint64_t configs[4];
} event_set;

static const event_set software = {
    "task-clock,page-faults,minor-faults,major-faults",
    "perf::TASK-CLOCK,perf::PAGE-FAULTS,perf::MINOR-FAULTS,perf::MAJOR-FAULTS",
    PERF_TYPE_SOFTWARE,
    4,
    {PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MIN,
     PERF_COUNT_SW_PAGE_FAULTS_MAJ}};
static const event_set hardware = {"cycles,instructions",
                                   "perf::CYCLES,perf::INSTRUCTIONS",
                                   PERF_TYPE_HARDWARE,
                                   2,
                                   {PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS}};

static int leader = -1;

static bool open_bare(const event_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        struct perf_event_attr attr = {.type = set->type,
                                       .size = sizeof attr,
                                       .config = set->configs[i],
                                       .read_format = PERF_FORMAT_GROUP |
                                                      PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                      PERF_FORMAT_TOTAL_TIME_RUNNING,
                                       .exclude_kernel = 1};
        int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
        if (fd < 0)
            return false;
        leader = i == 0 ? fd : leader;
    }
    return true;
}

static void bare_read(size_t times)
{
    uint64_t words[8];
    while (times--)
        if (read(leader, words, sizeof words) < 0)
            abort();
}

/* The floor: on x86-64 hwtally too makes the call itself, and so saves libc's return. */
static void inline_read(size_t times)
{
#ifdef __x86_64__
    uint64_t words[8];
    while (times--) {
        long result = SYS_read;
        __asm__ volatile("syscall"
                         : "+a"(result)
                         : "D"((long)leader), "S"(words), "d"(sizeof words)
                         : "rcx", "r11", "memory");
    }
#else
    bare_read(times);
#endif
}

static void two_bare_reads(size_t times)
{
    bare_read(2 * times);
}

static void race_reads(const event_set *set, size_t calls)
{
    const runner runners[] = {{"bare", bare_read},
                              {"bare, without libc", inline_read},
                              {"hwtally", ours_start(set->ours) ? ours_read : NULL},
                              {"PAPI", papi_start(set->papi) ? papi_read : NULL}};
    RACE("read", runners, calls, 101);
}

/* Apart from race_reads, since a core has too few counters for all of them at once. */
static void race_measurements(size_t calls)
{
    runner reads[] = {{"hwtally", NULL}, {"libperf", NULL}};
    runner measurements[] = {{"hwtally", NULL}, {"libperf", NULL}};
    if (ours_start(hardware.ours)) {
        reads[0].run = ours_read;
        measurements[0].run = ours_measure;
    }
#ifdef HAS_LIBPERF
    if (libperf_start()) {
        reads[1].run = libperf_read;
        measurements[1].run = libperf_measure;
    }
#endif
    if (!reads[1].run)
        fputs("skipped: libperf is missing, or may not read directly\n", stderr);
    RACE("read", reads, calls, 101);
    RACE("delta", measurements, calls, 101);
}

static void race_regions(const event_set *set, size_t calls)
{
    ours_start_regions(set->ours);
    const runner runners[] = {{"bare", two_bare_reads},
                              {"by handle", ours_region_by_handle},
                              {"by name", ours_region_by_name},
                              {"PAPI", papi_start_regions(set->papi) ? papi_region : NULL}};
    RACE("region", runners, calls, 101);
}

/* The bare events are open by now, so neither pays for the kernel's stall at a first open. */
static void time_open(const event_set *set, bool is_papi)
{
    if (is_papi && !papi_load())
        return;
    double start = wall_ns();
    if (is_papi ? papi_initialise() : ours_start(set->ours) != NULL)
        printf("open\t%s\t%.1f\n", is_papi ? "PAPI" : "hwtally", wall_ns() - start);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: bench_reads software|hardware reads|measurements|regions|open-ours|open-papi "
              "[CALLS]\n",
              stderr);
        return EXIT_FAILURE;
    }
    const event_set *set = strcmp(argv[1], "hardware") == 0 ? &hardware : &software;
    size_t calls = argc > 3 ? strtoul(argv[3], NULL, 10) : 1000;
    if (!open_bare(set))
        perror("skipped: perf_event_open");
    else if (strcmp(argv[2], "reads") == 0)
        race_reads(set, calls);
    else if (strcmp(argv[2], "measurements") == 0)
        race_measurements(calls);
    else if (strcmp(argv[2], "regions") == 0)
        race_regions(set, calls);
    else
        time_open(set, strcmp(argv[2], "open-papi") == 0);
    /* PAPI would write a report of every call at exit. */
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}
