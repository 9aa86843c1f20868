#include "linux/generic.h"

#include "base/text.h"

#include <linux/perf_event.h>

/* Each table is indexed by the kernel's number. */
static const char *const hardware_names[] = {"cpu-cycles",
                                             "instructions",
                                             "cache-references",
                                             "cache-misses",
                                             "branch-instructions",
                                             "branch-misses",
                                             "bus-cycles",
                                             "stalled-cycles-frontend",
                                             "stalled-cycles-backend",
                                             "ref-cycles"};
static const char *const software[] = {"cpu-clock",        "task-clock",       "page-faults",
                                       "context-switches", "cpu-migrations",   "minor-faults",
                                       "major-faults",     "alignment-faults", "emulation-faults"};
static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                     "iTLB",      "branch",    "node"};
static const char *const cache_results[][2] = {
    {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};

bool hwt_generic_at(size_t index, hwt_generic_event *event)
{
    if (index < HWT_LENGTH(software)) {
        *event = (hwt_generic_event){.type = PERF_TYPE_SOFTWARE, .config = index};
        return hwt_copy(event->name, sizeof event->name, software[index]);
    }
    index -= HWT_LENGTH(software);
    if (index < HWT_LENGTH(hardware_names)) {
        *event = (hwt_generic_event){.type = PERF_TYPE_HARDWARE, .config = index};
        return hwt_copy(event->name, sizeof event->name, hardware_names[index]);
    }
    index -= HWT_LENGTH(hardware_names);
    size_t result = index % 2, operation = index / 2 % HWT_LENGTH(cache_results);
    size_t cache = index / 2 / HWT_LENGTH(cache_results);
    if (cache >= HWT_LENGTH(caches))
        return false;
    *event = (hwt_generic_event){.type = PERF_TYPE_HW_CACHE,
                                 .config = cache | operation << 8 | result << 16};
    return hwt_format(event->name, sizeof event->name, "%s-%s", caches[cache],
                      cache_results[operation][result]);
}

bool hwt_generic_find(const char *name, hwt_generic_event *event)
{
    for (size_t i = 0; hwt_generic_at(i, event); i++)
        if (hwt_equal_fold(event->name, name))
            return true;
    return false;
}
