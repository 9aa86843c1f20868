#include "linux/portable_names.h"

/*
 * Published and vendor names come before the kernel's generic ones, which on several chips count
 * speculative work, line fills or a first-level TLB.
 */
/* clang-format off */
static const hwt_linux_names names_by_id[HWT_PORTABLE_END] = {
    [HWT_CYCLES] = {{"cpu-cycles", "cpu_cycles", "cycles"}, {0}, "cpu-cycles"},
    [HWT_INSTRUCTIONS] = {{"instructions", "inst_retired"}, {0}, "instructions"},
    [HWT_BRANCHES] = {{"branch-instructions", "br_retired"}, {0}, "branch-instructions"},
    [HWT_BRANCH_MISSES] = {{"branch-misses", "br_mis_pred_retired"}, {0}, "branch-misses"},
    [HWT_L1D_LOADS] = {{0}, {0}, "L1-dcache-loads"},
    [HWT_L1D_LOAD_MISSES] = {{"l1d_cache_refill_rd", "l1d_cache_lmiss_rd"},
                             {"MEM_LOAD_RETIRED.L1_MISS", "MEM_LOAD_UOPS_RETIRED.L1_MISS"},
                             "L1-dcache-load-misses"},
    [HWT_L1D_STORE_MISSES] = {{"l1d_cache_refill_wr"}, {0}, "L1-dcache-store-misses"},
    [HWT_L1I_MISSES] = {{"l1i_cache_refill"}, {0}, "L1-icache-load-misses"},
    [HWT_L2_MISSES] = {{"l2d_cache_refill"},
                       {"L2_RQSTS.MISS", "L2_REQUEST.MISS", "L2_RQSTS.ALL_DEMAND_MISS",
                        "L2_CACHE_MISS.ALL",
                        "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS.LS_RD_BLK_C.IC_FILL_MISS"},
                       0},
    [HWT_LLC_MISSES] = {{"ll_cache_miss_rd"}, {0}, "LLC-load-misses"},
    [HWT_DTLB_MISSES] = {{"dtlb_walk"}, {0}, "dTLB-load-misses"},
    [HWT_ITLB_MISSES] = {{"itlb_walk"}, {0}, "iTLB-load-misses"},
    [HWT_CACHE_REFERENCES] = {{"cache-references"}, {0}, "cache-references"},
    [HWT_CACHE_MISSES] = {{"cache-misses"}, {0}, "cache-misses"},
    [HWT_REF_CYCLES] = {{0}, {0}, "ref-cycles"},
    [HWT_BUS_CYCLES] = {{"bus-cycles", "bus_cycles"}, {0}, "bus-cycles"},
    [HWT_STALLED_FRONTEND] = {{"stall_frontend"}, {0}, "stalled-cycles-frontend"},
    [HWT_STALLED_BACKEND] = {{"stall_backend"}, {0}, "stalled-cycles-backend"},
    [HWT_TASK_CLOCK] = {{0}, {0}, "task-clock"},
    [HWT_PAGE_FAULTS] = {{0}, {0}, "page-faults"},
    [HWT_MINOR_FAULTS] = {{0}, {0}, "minor-faults"},
    [HWT_MAJOR_FAULTS] = {{0}, {0}, "major-faults"},
    [HWT_CONTEXT_SWITCHES] = {{0}, {0}, "context-switches"},
    [HWT_CPU_MIGRATIONS] = {{0}, {0}, "cpu-migrations"},
};
/* clang-format on */

const hwt_linux_names *hwt_linux_names_of(hwt_portable_id id)
{
    return &names_by_id[id];
}
