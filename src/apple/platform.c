#include "events/platform.h"

#include "apple/kpc_source.h"
#include "apple/lease.h"
#include "apple/machine.h"
#include "apple/recount_source.h"
#include "os/darwin.h"

const hwt_platform_description hwt_platform = {
    .name = "macOS",
    .backends = {{HWTALLY_BACKEND_KPC, hwt_kpc_source_open},
                 {HWTALLY_BACKEND_RECOUNT, hwt_recount_source_open}},
    .is_threaded = hwt_os_is_threaded,
    .may_program_counters = hwt_apple_may_use_kpc,
    .identify_cpu = hwt_apple_identify_cpu,
    .open_catalog = hwt_apple_open_catalog,
    .prefer_performance_cores = hwt_os_prefer_performance_cores,
    .restore = hwt_lease_revoke,
};
