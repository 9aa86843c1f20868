#include "libperf.h"

#ifdef HAS_LIBPERF

#include <linux/perf_event.h>
#include <perf/core.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>

static struct perf_evsel *cycles, *instructions;

static struct perf_evsel *open_mapped(uint64_t config)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_HARDWARE, .config = config, .pinned = 1};
#ifdef __aarch64__
    attr.config1 = 2; /* asks for direct reads */
#endif
    struct perf_thread_map *threads = perf_thread_map__new_dummy();
    struct perf_evsel *event = perf_evsel__new(&attr);
    if (!threads || !event)
        return NULL;
    perf_thread_map__set_pid(threads, 0, 0);
    if (perf_evsel__open(event, NULL, threads) || perf_evsel__mmap(event, 0))
        return NULL;
    const struct perf_event_mmap_page *page = perf_evsel__mmap_base(event, 0, 0);
    return page->cap_user_rdpmc && page->index ? event : NULL;
}

bool libperf_start(void)
{
    libperf_init(NULL);
    cycles = open_mapped(PERF_COUNT_HW_CPU_CYCLES);
    instructions = open_mapped(PERF_COUNT_HW_INSTRUCTIONS);
    return cycles && instructions;
}

static inline void read_both(struct perf_counts_values *values)
{
    perf_evsel__read(cycles, 0, 0, &values[0]);
    perf_evsel__read(instructions, 0, 0, &values[1]);
}

void libperf_read(size_t times)
{
    struct perf_counts_values values[2];
    while (times--)
        read_both(values);
}

void libperf_measure(size_t times)
{
    static volatile uint64_t differences[2];
    struct perf_counts_values before[2], after[2];
    while (times--) {
        read_both(before);
        read_both(after);
        differences[0] = after[0].val - before[0].val;
        differences[1] = after[1].val - before[1].val;
    }
    (void)differences;
}

#endif
