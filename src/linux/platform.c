#include "events/platform.h"

#include "linux/catalog.h"
#include "linux/chip.h"
#include "linux/cpu.h"
#include "linux/perf_source.h"
#include "linux/tracepoint.h"

const hwt_platform_description hwt_platform = {
    .name = "Linux",
    .backends = {{HWTALLY_BACKEND_PERF_EVENT, hwt_perf_source_open}},
    .identify_cpu = hwt_linux_identify_cpu,
    .open_catalog = hwt_linux_open_catalog,
    .match_pattern = hwt_tracepoint_match,
    .describe_chip = hwt_linux_describe_chip,
};
