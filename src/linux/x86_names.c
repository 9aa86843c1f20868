#include "linux/x86_names.h"

#include "base/number.h"
#include "linux/cpu.h"

/* The codes are those of the vendors' tables in Linux's tools/perf/pmu-events. */
#define RETIRED_L1_MISS "event=0xd1,umask=0x08" /* MEM_LOAD_RETIRED.L1_MISS */
#define ANY_L2_MISS "event=0x24,umask=0x3f"     /* L2_RQSTS.MISS */
#define DEMAND_L2_MISS "event=0x24,umask=0x27"  /* L2_RQSTS.ALL_DEMAND_MISS */

static const hwt_x86_name x86_names[] = {
    {"skylake", "l1d-misses", RETIRED_L1_MISS, NULL},
    {"skylake", "l2-misses", ANY_L2_MISS, NULL},
    {"icelake", "l1d-misses", RETIRED_L1_MISS, NULL},
    {"icelake", "l2-misses", DEMAND_L2_MISS, NULL},
    {"sapphire_rapids", "l1d-misses", RETIRED_L1_MISS, NULL},
    {"sapphire_rapids", "l2-misses", DEMAND_L2_MISS, NULL},
    {"alderlake_hybrid", "l1d-misses", RETIRED_L1_MISS, NULL},
    {"alderlake_hybrid", "l2-misses", DEMAND_L2_MISS, NULL},
    {"zen4", "l2-misses", "event=0x64,umask=0x09", NULL},
    /* ls_dmnd_fills_from_sys, from every source but the core's own L2 and its complex's caches. */
    {"zen4", "llc-misses", "event=0x43,umask=0xdc", NULL},
    {"zen4", "ex_ret_ops", "event=0xc1", "Ops retired"},
    {"zen4", "de_src_op_disp.all", "event=0xaa,umask=0x07", "Ops dispatched"},
    {"zen4", "de_no_dispatch_per_slot.no_ops_from_frontend", "event=0x1a0,umask=0x01",
     "Dispatch slots for which the front end had no op"},
    {"zen4", "de_no_dispatch_per_slot.backend_stalls", "event=0x1a0,umask=0x1e",
     "Dispatch slots lost to a stall in the back end"},
};

/* Family 25 is Zen 4, but for the models of Zen 3: 0x0N, 0x2N, 0x4N and 0x5N. */
static bool is_zen4(void)
{
    hwtally_cpu cpu = {0};
    hwt_linux_identify_cpu(&cpu);
    const char *text = hwt_skip_prefix_fold(cpu.id, "AuthenticAMD-25-");
    uint64_t model;
    if (!text || !hwt_is_u64(text, 10, &model))
        return false;
    return model / 16 != 0 && model / 16 != 2 && model / 16 != 4 && model / 16 != 5;
}

/* A hybrid chip gives both PMUs one pmu_name, but the entries fit only its performance cores. */
static void identify_design(const hwt_pmu *pmu, char *design, size_t size)
{
    bool is_alone = hwt_equal_fold(pmu->name, "cpu");
    bool may_have_entries = is_alone || hwt_equal_fold(pmu->name, "cpu_core");
    if (!may_have_entries || !hwt_pmu_read_exact(pmu->name, "caps", "pmu_name", design, size))
        hwt_copy(design, size, is_alone && is_zen4() ? "zen4" : "unknown");
}

const hwt_x86_name *hwt_x86_next_name(const hwt_pmu *pmu, const char *name,
                                      const hwt_x86_name *after)
{
    char design[32] = "";
    const hwt_x86_name *end = x86_names + HWT_LENGTH(x86_names);
    for (const hwt_x86_name *entry = after ? after + 1 : x86_names; entry < end; entry++) {
        if (name && !hwt_equal_fold(name, entry->name))
            continue;
        if (!*design)
            identify_design(pmu, design, sizeof design);
        if (hwt_equal_fold(design, entry->design))
            return entry;
    }
    return NULL;
}
