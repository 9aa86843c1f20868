#include "machines.h"

#include <stddef.h>
#include <string.h>

#define HARDWARE PM_HARDWARE
#define CACHE PM_CACHE
#define ON(counter) (UINT32_C(1) << (counter))
#define ANY PM_ANY_GENERAL

/* clang-format off */

const pm_kernel_event pm_kernel_events[] = {
    {"page-faults",               PERF_COUNT_SW_PAGE_FAULTS,      PERF_TYPE_SOFTWARE,   false},
    {"page-faults",               PERF_COUNT_SW_PAGE_FAULTS_MIN,  PERF_TYPE_SOFTWARE,   false},
    {"context-switches",          PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_TYPE_SOFTWARE,   true},
    {"cpu-migrations",            PERF_COUNT_SW_CPU_MIGRATIONS,   PERF_TYPE_SOFTWARE,   true},
    {"sched:sched_switch",        316,                            PERF_TYPE_TRACEPOINT, true},
    {"syscalls:sys_enter_getpid", 187,                            PERF_TYPE_TRACEPOINT, false},
    {0}};

/* ---- Reduced Intel and AMD machines; x86_machines.c has the real ones ---- */

static const pm_format intel_formats[] = {
    {"event", "config:0-7"}, {"umask", "config:8-15"}, {"edge", "config:18"}, {"inv", "config:23"},
    {"cmask", "config:24-31"}, {"ldlat", "config1:0-15"}, {"offcore_rsp", "config1:0-63"}, {0}};

static const pm_source intel_sources[] = {
    {"instructions",  "instructions",        NULL, 0xc0, 0, HARDWARE(INSTRUCTIONS), ON(0) | ANY},
    {"cycles",        "cpu-cycles",          NULL, 0x3c, 0, HARDWARE(CPU_CYCLES), ON(1) | ANY},
    {"branches",      "branch-instructions", NULL, 0xc4, 0, HARDWARE(BRANCH_INSTRUCTIONS), ANY},
    {"branch-misses", "branch-misses",       NULL, 0xc5, 0, HARDWARE(BRANCH_MISSES), ANY},
    {NULL,         "ref-cycles", "event=0x00,umask=0x03", 0x0300, 0, HARDWARE(REF_CPU_CYCLES), ON(2)},
    {"llc-misses", "cache-misses", "event=0x2e,umask=0x41", 0x412e, 0, HARDWARE(CACHE_MISSES), ANY},
    {NULL, "cache-references", "event=0x2e,umask=0x4f", 0x4f2e, 0, HARDWARE(CACHE_REFERENCES), ANY},
    {NULL, "mem-loads", "event=0xcd,umask=0x1,ldlat=3", 0x01cd, 3, 0, ANY},
    {NULL,          NULL, NULL, 0x81d0, 0,          CACHE(L1D, READ, ACCESS), ANY},
    {"l1i-misses",  NULL, NULL, 0x0283, 0,          CACHE(L1I, READ, MISS), ANY},
    {"l2-misses",   NULL, NULL, 0x10d1, 0,          0, ANY},
    {"llc-misses",  NULL, NULL, 0x01b7, 0x3fbc0001, CACHE(LL, READ, MISS), ANY},
    {"dtlb-misses", NULL, NULL, 0x0e08, 0,          CACHE(DTLB, READ, MISS), ANY},
    {"itlb-misses", NULL, NULL, 0x0e85, 0,          CACHE(ITLB, READ, MISS), ANY},
    {0}};

/* Atom cores have no generic event for L1D misses. */
static const pm_source intel_core_sources[] = {
    {"l1d-load-misses", NULL, NULL, 0x0151, 0, CACHE(L1D, READ, MISS), ANY},
    {NULL, "mem-stores", "event=0xd0,umask=0x82", 0x82d0, 0, 0, ANY},
    {NULL, NULL, NULL, 0x0148, 0, 0, ON(5)}, /* pending L1D misses: one counter alone */
    {NULL, NULL, NULL, 0x02a3, 0, 0, ON(5)}, /* cycles with a miss pending: the same one */
    {0}};

static const pm_source intel_atom_sources[] = {
    {NULL, "topdown-retiring", "event=0xc2,umask=0x0", 0xc2, 0, 0, ANY},
    {0}};

const pm_format pm_amd_formats[] = {
    {"event", "config:0-7,32-35"}, {"umask", "config:8-15"}, {"edge", "config:18"},
    {"inv", "config:23"}, {"cmask", "config:24-31"}, {0}};

static const pm_source amd_sources[] = {
    {"instructions",    "instructions",        NULL, 0xc0, 0, HARDWARE(INSTRUCTIONS), ANY},
    {"cycles",          "cpu-cycles",          NULL, 0x76, 0, HARDWARE(CPU_CYCLES), ANY},
    {"branches",        "branch-instructions", NULL, 0xc2, 0, HARDWARE(BRANCH_INSTRUCTIONS), ANY},
    {"branch-misses",   "branch-misses",       NULL, 0xc3, 0, HARDWARE(BRANCH_MISSES), ANY},
    {"l2-misses", "cache-misses", "event=0x64,umask=0x09", 0x0964, 0, HARDWARE(CACHE_MISSES), ANY},
    {"l1d-load-misses", NULL, NULL, 0xc860, 0, CACHE(L1D, READ, MISS), ANY},
    {"l1i-misses",      NULL, NULL, 0x0081, 0, CACHE(L1I, READ, MISS), ANY},
    {"dtlb-misses",     NULL, NULL, 0xf045, 0, CACHE(DTLB, READ, MISS), ANY},
    {"itlb-misses",     NULL, NULL, 0xff85, 0, CACHE(ITLB, READ, MISS), ANY},
    {0}};

/* ---- Arm PMUv3 ---- */

static const pm_format arm_formats[] = {
    {"event", "config:0-15"}, {"long", "config1:0"}, {"rdpmc", "config1:1"}, {0}};

/* The generic branch and TLB events also see speculation and first-level misses. */
static const pm_source arm_sources[] = {
    {"cycles",          "cpu_cycles",          NULL, 0x11, 0, HARDWARE(CPU_CYCLES), ON(0) | ANY},
    {"instructions",    "inst_retired",        NULL, 0x08, 0, HARDWARE(INSTRUCTIONS), ANY},
    {"branches",        "br_retired",          NULL, 0x21, 0, 0, ANY},
    {"branch-misses",   "br_mis_pred_retired", NULL, 0x22, 0, 0, ANY},
    {"branch-misses",   "br_mis_pred",         NULL, 0x10, 0, HARDWARE(BRANCH_MISSES), ANY},
    {"l1i-misses",      "l1i_cache_refill",    NULL, 0x01, 0, CACHE(L1I, READ, MISS), ANY},
    {"l1d-load-misses", "l1d_cache_refill",    NULL, 0x03, 0, CACHE(L1D, READ, MISS), ANY},
    {NULL,              "l1d_cache",           NULL, 0x04, 0, CACHE(L1D, READ, ACCESS), ANY},
    {"l2-misses",       "l2d_cache_refill",    NULL, 0x17, 0, 0, ANY},
    {"llc-misses",      "ll_cache_miss_rd",    NULL, 0x37, 0, CACHE(LL, READ, MISS), ANY},
    {"dtlb-misses",     "l1d_tlb_refill",      NULL, 0x05, 0, CACHE(DTLB, READ, MISS), ANY},
    {"dtlb-misses",     "l2d_tlb_refill",      NULL, 0x2d, 0, 0, ANY},
    {"dtlb-misses",     "dtlb_walk",           NULL, 0x34, 0, 0, ANY},
    {"itlb-misses",     "l1i_tlb_refill",      NULL, 0x02, 0, CACHE(ITLB, READ, MISS), ANY},
    {"itlb-misses",     "itlb_walk",           NULL, 0x35, 0, 0, ANY},
    {NULL,              "stall_backend",       NULL, 0x24, 0, HARDWARE(STALLED_CYCLES_BACKEND), ANY},
    {NULL,              "op_retired",          NULL, 0x3a, 0, 0, ANY},
    {NULL,              "op_spec",             NULL, 0x3b, 0, 0, ANY},
    {NULL,              "stall_slot_backend",  NULL, 0x3d, 0, 0, ANY},
    {NULL,              "stall_slot_frontend", NULL, 0x3e, 0, 0, ANY},
    {0}};

static const pm_source arm_big_sources[] = {
    {NULL, "remote_access", NULL, 0x31, 0, 0, ANY},
    {0}};

/* ---- Apple M1 ---- */

static const pm_format apple_formats[] = {{"event", "config:0-7"}, {0}};

static const pm_source apple_sources[] = {
    {"cycles",           "cycles",       NULL, 0x02, 0, HARDWARE(CPU_CYCLES), ON(0) | ANY},
    {"instructions",     "instructions", NULL, 0x8c, 0, HARDWARE(INSTRUCTIONS), ON(1) | ON(7)},
    {"branches",         NULL, NULL, 0x8d, 0, 0, ON(5) | ON(6) | ON(7)},
    {"branch-misses",    NULL, NULL, 0xcb, 0, 0, ON(5) | ON(6) | ON(7)},
    {"l1d-load-misses",  NULL, NULL, 0xbf, 0, 0, ON(5) | ON(6) | ON(7)},
    {"l1d-store-misses", NULL, NULL, 0xc0, 0, 0, ON(5) | ON(6) | ON(7)},
    {"l1i-misses",       NULL, NULL, 0xdb, 0, 0, ANY},
    {"dtlb-misses",      NULL, NULL, 0x0b, 0, 0, ANY},
    {"itlb-misses",      NULL, NULL, 0x0a, 0, 0, ANY},
    {NULL,               NULL, NULL, 0x97, 0, 0, ON(7)}, /* integer arithmetic */
    {NULL,               NULL, NULL, 0x9a, 0, 0, ON(7)}, /* vector arithmetic */
    {0}};

/* clang-format on */

#define INTEL_PMU 48, 0xff84ffff, UINT64_MAX, intel_formats, .sources = intel_sources
#define AMD_PMU 48, UINT64_C(0xfff84ffff), 0, pm_amd_formats, .sources = amd_sources
#define ARM_PMU 32, 0xffff, 0, arm_formats, .sources = arm_sources
#define APPLE_PMU 48, 0xff, 0, apple_formats, .sources = apple_sources

#define X86_CPUINFO(vendor, name, flags)                           \
    "processor\t: 0\nvendor_id\t: " vendor "\nmodel name\t: " name \
    "\nflags\t\t: fpu tsc msr " flags "\n"
#define ARM_CPUINFO(implementer, part) \
    "processor\t: 0\nCPU implementer\t: " implementer "\nCPU part\t: " part "\n"

static const pm_machine machines[] = {
    {.name = "intel-server",
     .cpuinfo = X86_CPUINFO("GenuineIntel", "Scripted Xeon", "arch_perfmon"),
     .driver = PM_X86,
     .has_extended_type = true,
     .pmu_count = 1,
     .pmus = {{"cpu", NULL, PERF_TYPE_RAW, 3, 4, INTEL_PMU, intel_core_sources}}},
    {.name = "amd-server",
     .cpuinfo = X86_CPUINFO("AuthenticAMD", "Scripted EPYC", "perfctr_core"),
     .driver = PM_X86,
     .has_extended_type = true,
     .pmu_count = 1,
     .pmus = {{"cpu", NULL, PERF_TYPE_RAW, 0, 6, AMD_PMU, NULL}}},
    {.name = "intel-hybrid",
     .cpuinfo = X86_CPUINFO("GenuineIntel", "Scripted Core", "arch_perfmon"),
     .driver = PM_X86,
     .has_extended_type = true,
     .pmu_count = 2,
     .pmus = {{"cpu_core", "0-3", PERF_TYPE_RAW, 3, 8, INTEL_PMU, intel_core_sources},
              {"cpu_atom", "4-7", 10, 3, 6, INTEL_PMU, intel_atom_sources}}},
    {.name = "asahi-m1",
     .cpuinfo = ARM_CPUINFO("0x61", "0x022"),
     .driver = PM_APPLE,
     .has_extended_type = true,
     .pmu_count = 2,
     .pmus = {{"apple_firestorm_pmu", "4-7", 9, 2, 8, APPLE_PMU, NULL},
              {"apple_icestorm_pmu", "0-3", 8, 2, 8, APPLE_PMU, NULL}}},
    {.name = "arm-server",
     .cpuinfo = ARM_CPUINFO("0x41", "0xd0c"),
     .driver = PM_ARM,
     .pmu_count = 1,
     .pmus = {{"armv8_pmuv3_0", "0-7", 8, 1, 6, ARM_PMU, arm_big_sources}}},
    {.name = "arm-big-little",
     .cpuinfo = ARM_CPUINFO("0x41", "0xd05"),
     .driver = PM_ARM,
     .pmu_count = 2,
     .pmus = {{"armv8_cortex_a76", "4-7", 9, 1, 6, ARM_PMU, arm_big_sources},
              {"armv8_cortex_a55", "0-3", 8, 1, 6, ARM_PMU, NULL}}},
    {.name = "vm",
     .cpuinfo = X86_CPUINFO("GenuineIntel", "Scripted Xeon", "hypervisor"),
     .driver = PM_X86},
};

const pm_machine *pm_find_machine(const char *name)
{
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++)
        if (strcmp(machines[i].name, name) == 0)
            return &machines[i];
    for (const pm_machine *machine = pm_x86_machines; machine->name; machine++)
        if (strcmp(machine->name, name) == 0)
            return machine;
    return NULL;
}

const pm_source *pm_source_at(const pm_pmu *pmu, unsigned index)
{
    const pm_source *lists[] = {pmu->sources, pmu->own_sources};
    for (size_t i = 0; i < 2; i++)
        for (const pm_source *source = lists[i]; source && source->counters; source++)
            if (index-- == 0)
                return source;
    return NULL;
}
