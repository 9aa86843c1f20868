/* Real x86 machines, as arch/x86/events of Linux 6.12 presents them, less the events of TSX. */
#include "machines.h"

#include <stddef.h>

#define ANY PM_ANY_GENERAL
#define HARDWARE PM_HARDWARE
#define CACHE PM_CACHE

/* clang-format off */

/* ---- What Intel's cores have in common ---- */

#define INTEL_FORMATS                                                              \
    {"event", "config:0-7"}, {"umask", "config:8-15"}, {"edge", "config:18"},      \
    {"pc", "config:19"}, {"inv", "config:23"}, {"cmask", "config:24-31"},          \
    {"ldlat", "config1:0-15"}, {"offcore_rsp", "config1:0-63"}

static const pm_format skylake_formats[] = {
    INTEL_FORMATS, {"frontend", "config1:0-23"}, {"any", "config:21"}, {0}};
static const pm_format icelake_formats[] = {INTEL_FORMATS, {"frontend", "config1:0-23"}, {0}};
static const pm_format gracemont_formats[] = {INTEL_FORMATS, {0}};

/* Cycles name their fixed counter here too, since that is the one that the watchdog takes. */
#define INTEL_SOURCES                                                                             \
    {"cycles",        "cpu-cycles",          NULL, 0x3c, 0, HARDWARE(CPU_CYCLES), 2 | ANY},       \
    {"instructions",  "instructions",        NULL, 0xc0, 0, HARDWARE(INSTRUCTIONS), ANY},         \
    {"branches",      "branch-instructions", NULL, 0xc4, 0, HARDWARE(BRANCH_INSTRUCTIONS), ANY},  \
    {"branch-misses", "branch-misses",       NULL, 0xc5, 0, HARDWARE(BRANCH_MISSES), ANY},        \
    {NULL, "cache-references", "event=0x2e,umask=0x4f", 0x4f2e, 0, HARDWARE(CACHE_REFERENCES), ANY}, \
    {NULL, "cache-misses",     "event=0x2e,umask=0x41", 0x412e, 0, HARDWARE(CACHE_MISSES), ANY},  \
    {NULL, "bus-cycles",       "event=0x3c,umask=0x01", 0x013c, 0, HARDWARE(BUS_CYCLES), ANY},    \
    {"l1d-loads", NULL, NULL, 0x81d0, 0, CACHE(L1D, READ, ACCESS), ANY},                          \
    {"l1d-loads", NULL, NULL, 0x81d0, 0, CACHE(DTLB, READ, ACCESS), ANY},                         \
    {"stores",    NULL, NULL, 0x82d0, 0, CACHE(L1D, WRITE, ACCESS), ANY},                         \
    {"stores",    NULL, NULL, 0x82d0, 0, CACHE(DTLB, WRITE, ACCESS), ANY}

#define LEVEL_1_SHARES                                                                     \
    {NULL, "slots",            "event=0x00,umask=0x4",  PM_SLOTS,             0, 0, ANY},  \
    {NULL, "topdown-retiring", "event=0x00,umask=0x80", PM_SHARE_OF_SLOTS(0), 0, 0, ANY},  \
    {NULL, "topdown-bad-spec", "event=0x00,umask=0x81", PM_SHARE_OF_SLOTS(1), 0, 0, ANY},  \
    {NULL, "topdown-fe-bound", "event=0x00,umask=0x82", PM_SHARE_OF_SLOTS(2), 0, 0, ANY},  \
    {NULL, "topdown-be-bound", "event=0x00,umask=0x83", PM_SHARE_OF_SLOTS(3), 0, 0, ANY}

/* A fixed counter ignores the any bit in its match, but none of the other filters. */
#define FIXED(code, counter, general) {0xff84ffff, code, code, 1U << (counter), general, false}
#define EVENTS(first, last, general) {0xff, first, last, 0, general, false}
#define WITH_UMASK(code, general) {0xffff, code, code, 0, general, false}
/* Shares of the slots take no counter, so each has a pretended one after the fixed ones. */
#define SHARE(index) \
    {0xffff, PM_SHARE_OF_SLOTS(index), PM_SHARE_OF_SLOTS(index), 1U << (4 + (index)), 0, false}

#define BOTH_RESULTS(cache, operation) CACHE(cache, operation, ACCESS), CACHE(cache, operation, MISS)
#define INVALID_ON_ALL                                                                   \
    BOTH_RESULTS(L1I, WRITE), BOTH_RESULTS(ITLB, WRITE), BOTH_RESULTS(ITLB, PREFETCH),   \
    BOTH_RESULTS(BPU, WRITE), BOTH_RESULTS(BPU, PREFETCH)

static const uint64_t skylake_invalid[] = {INVALID_ON_ALL, 0};
static const uint64_t icelake_invalid[] = {INVALID_ON_ALL, CACHE(ITLB, READ, ACCESS), 0};

/* ---- Skylake and Ice Lake, which share their generic events ---- */

static const pm_source skylake_sources[] = {
    INTEL_SOURCES,
    {NULL, "ref-cycles", "event=0x00,umask=0x03", 0x0300, 0, HARDWARE(REF_CPU_CYCLES), ANY},
    {NULL, "mem-loads",  "event=0xcd,umask=0x1,ldlat=3", 0x01cd, 3, 0, ANY},
    {"stores", "mem-stores", "event=0xd0,umask=0x82", 0x82d0, 0, 0, ANY},
    {"l1d-load-misses",   NULL, NULL, 0x08d1, 0, 0, ANY},
    {"l1d-load-misses",   NULL, NULL, 0x0151, 0, CACHE(L1D, READ, MISS), ANY},
    {"l1i-misses",        NULL, NULL, 0x0283, 0, CACHE(L1I, READ, MISS), ANY},
    {"l2-misses",         NULL, NULL, 0x3f24, 0, 0, ANY},
    {"l2-misses",         NULL, NULL, 0x2724, 0, 0, ANY},
    {"llc-loads",         NULL, NULL, 0x01b7, 0x3fc0010001, CACHE(LL, READ, ACCESS), ANY},
    {"llc-misses",        NULL, NULL, 0x01b7, 0x3ffc020001, CACHE(LL, READ, MISS), ANY},
    {"llc-stores",        NULL, NULL, 0x01b7, 0x3fc0010002, CACHE(LL, WRITE, ACCESS), ANY},
    {"llc-store-misses",  NULL, NULL, 0x01b7, 0x3ffc020002, CACHE(LL, WRITE, MISS), ANY},
    {"node-loads",        NULL, NULL, 0x01b7, 0x1fc4000001, CACHE(NODE, READ, ACCESS), ANY},
    {"node-load-misses",  NULL, NULL, 0x01b7, 0x1ff8000001, CACHE(NODE, READ, MISS), ANY},
    {"node-stores",       NULL, NULL, 0x01b7, 0x1fc4000002, CACHE(NODE, WRITE, ACCESS), ANY},
    {"node-store-misses", NULL, NULL, 0x01b7, 0x1ff8000002, CACHE(NODE, WRITE, MISS), ANY},
    {"dtlb-misses",       NULL, NULL, 0x0e08, 0, CACHE(DTLB, READ, MISS), ANY},
    {"dtlb-store-misses", NULL, NULL, 0x0e49, 0, CACHE(DTLB, WRITE, MISS), ANY},
    {"itlb-misses",       NULL, NULL, 0x0e85, 0, CACHE(ITLB, READ, MISS), ANY},
    {"branches",          NULL, NULL, 0x00c4, 0, CACHE(BPU, READ, ACCESS), ANY},
    {"branch-misses",     NULL, NULL, 0x00c5, 0, CACHE(BPU, READ, MISS), ANY},
    {0}};

#define SKYLAKE_SOURCES                                                        \
    {NULL, "topdown-slots-issued",  "event=0xe,umask=0x1",  0x010e, 0, 0, ANY}, \
    {NULL, "topdown-slots-retired", "event=0xc2,umask=0x2", 0x02c2, 0, 0, ANY}, \
    {NULL, "topdown-fetch-bubbles", "event=0x9c,umask=0x1", 0x019c, 0, 0, ANY}, \
    {"itlb-loads", NULL, NULL, 0x2085, 0, CACHE(ITLB, READ, ACCESS), ANY}

/* With Hyper-Threading, two of the events count the cycles of both threads of a core, at half scale. */
static const pm_source skylake_smt_sources[] = {
    SKYLAKE_SOURCES,
    {"cycles", "topdown-total-slots", "event=0x3c,umask=0x0,any=1", 0x20003c, 0, 0, ANY},
    {"recovery-cycles", "topdown-recovery-bubbles", "event=0xd,umask=0x1,cmask=1,any=1",
     0x0120010d, 0, 0, ANY},
    {"recovery-cycles", NULL, NULL, 0x0100010d, 0, 0, ANY},
    {0}};

static const pm_source skylake_no_smt_sources[] = {
    SKYLAKE_SOURCES,
    {"cycles", "topdown-total-slots", "event=0x3c,umask=0x0", 0x3c, 0, 0, ANY},
    {"recovery-cycles", "topdown-recovery-bubbles", "event=0xd,umask=0x1,cmask=1",
     0x0100010d, 0, 0, ANY},
    {0}};

static const pm_source icelake_sources[] = {LEVEL_1_SHARES, {0}};

static const pm_constraint skylake_constraints[] = {
    FIXED(0xc0, 0, 0xff), FIXED(0x3c, 1, 0xff), FIXED(0x300, 2, 0), WITH_UMASK(0x01c0, 0x2),
    EVENTS(0xd0, 0xd2, 0xf), EVENTS(0xcd, 0xcd, 0xf), EVENTS(0xc6, 0xc6, 0xf), {0}};

static const pm_constraint icelake_constraints[] = {
    FIXED(0xc0, 0, 0xff), FIXED(0x1c0, 0, 0xff), FIXED(0x100, 0, 0), FIXED(0x3c, 1, 0xff),
    FIXED(0x300, 2, 0), FIXED(PM_SLOTS, 3, 0), SHARE(0), SHARE(1), SHARE(2), SHARE(3),
    WITH_UMASK(0x04a3, 0xff), WITH_UMASK(0x10a3, 0xff), WITH_UMASK(0x14a3, 0xff),
    EVENTS(0x03, 0x0a, 0xf), EVENTS(0x1f, 0x28, 0xf), EVENTS(0x32, 0x32, 0xf),
    EVENTS(0x48, 0x56, 0xf), EVENTS(0x60, 0x8b, 0xf), EVENTS(0xa3, 0xa3, 0xf),
    EVENTS(0xa8, 0xb0, 0xf), EVENTS(0xb7, 0xbd, 0xf), EVENTS(0xd0, 0xe6, 0xf),
    EVENTS(0xef, 0xf4, 0xf), {0}};

static const pm_extra_register skylake_registers[] = {
    {0x01b7, 0x3fffff8fff, PM_OFFCORE}, {0x01bb, 0x3fffff8fff, PM_OFFCORE},
    {0x01cd, 0xffff, PM_LOAD_LATENCY}, {0x01c6, 0x7fff17, PM_FRONTEND}, {0}};

static const pm_extra_register icelake_registers[] = {
    {0x01b7, 0x3fffffbfff, PM_OFFCORE}, {0x01bb, 0x3fffffbfff, PM_OFFCORE},
    {0x01cd, 0xffff, PM_LOAD_LATENCY}, {0x01c6, 0x7fff17, PM_FRONTEND}, {0}};

#define SKYLAKE_FILES(scale)                                                            \
    (const pm_file[]){{"caps/pmu_name", "skylake"},                                     \
                      {"events/topdown-total-slots.scale", scale},                      \
                      {"events/topdown-recovery-bubbles.scale", scale}, {0}}

/* ---- Golden Cove: Sapphire Rapids, and Alder Lake's performance cores ---- */

static const pm_source golden_cove_sources[] = {
    INTEL_SOURCES,
    LEVEL_1_SHARES,
    {NULL, "topdown-heavy-ops",     "event=0x00,umask=0x84", PM_SHARE_OF_SLOTS(4), 0, 0, ANY},
    {NULL, "topdown-br-mispredict", "event=0x00,umask=0x85", PM_SHARE_OF_SLOTS(5), 0, 0, ANY},
    {NULL, "topdown-fetch-lat",     "event=0x00,umask=0x86", PM_SHARE_OF_SLOTS(6), 0, 0, ANY},
    {NULL, "topdown-mem-bound",     "event=0x00,umask=0x87", PM_SHARE_OF_SLOTS(7), 0, 0, ANY},
    {NULL, "ref-cycles",    "event=0x3c,umask=0x01", 0x013c, 0, HARDWARE(REF_CPU_CYCLES), ANY},
    {NULL, "mem-loads",     "event=0xcd,umask=0x1,ldlat=3", 0x01cd, 3, 0, ANY},
    {NULL, "mem-stores",    "event=0xcd,umask=0x2",  0x02cd, 0, 0, ANY},
    {NULL, "mem-loads-aux", "event=0x03,umask=0x82", 0x8203, 0, 0, ANY},
    {"l1d-load-misses",   NULL, NULL, 0x08d1, 0, 0, ANY},
    {"l1d-load-misses",   NULL, NULL, 0xe124, 0, CACHE(L1D, READ, MISS), ANY},
    {"l1i-misses",        NULL, NULL, 0xe424, 0, CACHE(L1I, READ, MISS), ANY},
    {"l2-misses",         NULL, NULL, 0x3f24, 0, 0, ANY},
    {"l2-misses",         NULL, NULL, 0x2724, 0, 0, ANY},
    {"llc-loads",         NULL, NULL, 0x012a, 0x10001,      CACHE(LL, READ, ACCESS), ANY},
    {"llc-misses",        NULL, NULL, 0x012a, 0x3fbfc00001, CACHE(LL, READ, MISS), ANY},
    {"llc-stores",        NULL, NULL, 0x012a, 0x3f3ffc0002, CACHE(LL, WRITE, ACCESS), ANY},
    {"llc-store-misses",  NULL, NULL, 0x012a, 0x3f3fc00002, CACHE(LL, WRITE, MISS), ANY},
    {"node-loads",        NULL, NULL, 0x012a, 0x10c000001,  CACHE(NODE, READ, ACCESS), ANY},
    {"node-load-misses",  NULL, NULL, 0x012a, 0x3fb3000001, CACHE(NODE, READ, MISS), ANY},
    {"dtlb-misses",       NULL, NULL, 0x0e12, 0, CACHE(DTLB, READ, MISS), ANY},
    {"dtlb-store-misses", NULL, NULL, 0x0e13, 0, CACHE(DTLB, WRITE, MISS), ANY},
    {"itlb-misses",       NULL, NULL, 0x0e11, 0, CACHE(ITLB, READ, MISS), ANY},
    {NULL,                NULL, NULL, 0x04c4, 0, CACHE(BPU, READ, ACCESS), ANY},
    {NULL,                NULL, NULL, 0x04c5, 0, CACHE(BPU, READ, MISS), ANY},
    {0}};

static const pm_constraint golden_cove_constraints[] = {
    FIXED(0xc0, 0, 0xff), FIXED(0x100, 0, 0), FIXED(0x3c, 1, 0xff), FIXED(0x300, 2, 0),
    FIXED(0x13c, 2, 0xff), FIXED(PM_SLOTS, 3, 0),
    SHARE(0), SHARE(1), SHARE(2), SHARE(3), SHARE(4), SHARE(5), SHARE(6), SHARE(7),
    EVENTS(0x2e, 0x2e, 0xff), EVENTS(0x3c, 0x3c, 0xff), EVENTS(0x01, 0x8f, 0xf),
    WITH_UMASK(0x01a3, 0xf), WITH_UMASK(0x02a3, 0xf), WITH_UMASK(0x08a3, 0xf),
    WITH_UMASK(0x04a4, 0x1), WITH_UMASK(0x08a4, 0x1), WITH_UMASK(0x02cd, 0x1),
    EVENTS(0xce, 0xce, 0x1), EVENTS(0xd0, 0xdf, 0xf), {0}};

static const pm_extra_register golden_cove_registers[] = {
    {0x012a, 0x3fffffffff, PM_OFFCORE}, {0x012b, 0x3fffffffff, PM_OFFCORE},
    {0x01cd, 0xffff, PM_LOAD_LATENCY}, {0x01c6, 0x7fff1f, PM_FRONTEND},
    {0x40ad, 0x7, PM_FRONTEND}, {0x04c2, 0x8, PM_FRONTEND}, {0}};

/* ---- Gracemont: Alder Lake's efficiency cores ---- */

/* Its top-down events are ordinary ones, and it has no event for L1D or L2 misses. */
static const pm_source gracemont_sources[] = {
    INTEL_SOURCES,
    {NULL, "topdown-retiring", "event=0xc2,umask=0x0", 0xc2, 0, 0, ANY},
    {NULL, "topdown-bad-spec", "event=0x73,umask=0x0", 0x73, 0, 0, ANY},
    {NULL, "topdown-fe-bound", "event=0x71,umask=0x0", 0x71, 0, 0, ANY},
    {NULL, "topdown-be-bound", "event=0x74,umask=0x0", 0x74, 0, 0, ANY},
    {NULL, "ref-cycles", "event=0x3c,umask=0x01", 0x013c, 0, HARDWARE(REF_CPU_CYCLES), ANY},
    {NULL, "mem-loads",  "event=0xd0,umask=0x5,ldlat=3", 0x05d0, 3, 0, ANY},
    {NULL, "mem-stores", "event=0xd0,umask=0x6", 0x06d0, 0, 0, ANY},
    {NULL,                NULL, NULL, 0x0380, 0, CACHE(L1I, READ, ACCESS), ANY},
    {"l1i-misses",        NULL, NULL, 0x0280, 0, CACHE(L1I, READ, MISS), ANY},
    {"llc-loads",         NULL, NULL, 0x01b7, 0x10001,      CACHE(LL, READ, ACCESS), ANY},
    {"llc-misses",        NULL, NULL, 0x01b7, 0x3f04000001, CACHE(LL, READ, MISS), ANY},
    {"llc-stores",        NULL, NULL, 0x01b7, 0x10002,      CACHE(LL, WRITE, ACCESS), ANY},
    {"llc-store-misses",  NULL, NULL, 0x01b7, 0x3f04000002, CACHE(LL, WRITE, MISS), ANY},
    {"dtlb-misses",       NULL, NULL, 0x0e08, 0, CACHE(DTLB, READ, MISS), ANY},
    {"dtlb-store-misses", NULL, NULL, 0x0e49, 0, CACHE(DTLB, WRITE, MISS), ANY},
    {"itlb-misses",       NULL, NULL, 0x0481, 0, CACHE(ITLB, READ, MISS), ANY},
    {"branches",          NULL, NULL, 0x00c4, 0, CACHE(BPU, READ, ACCESS), ANY},
    {"branch-misses",     NULL, NULL, 0x00c5, 0, CACHE(BPU, READ, MISS), ANY},
    {0}};

static const pm_constraint gracemont_constraints[] = {
    FIXED(0xc0, 0, 0xff), FIXED(0x3c, 1, 0xff), FIXED(0x300, 2, 0), FIXED(0x13c, 2, 0xff), {0}};

static const pm_extra_register gracemont_registers[] = {
    {0x01b7, 0x3fffffffff, PM_OFFCORE}, {0x02b7, 0x3fffffffff, PM_OFFCORE},
    {0x05d0, 0xffff, PM_LOAD_LATENCY}, {0}};

/* ---- Zen 4 ---- */

/* The driver has no last-level or top-down events. Those codes are from perf's amdzen4 tables. */
static const pm_source zen4_sources[] = {
    {"cycles",        "cpu-cycles",          NULL, 0x76, 0, HARDWARE(CPU_CYCLES), ANY},
    {"instructions",  "instructions",        NULL, 0xc0, 0, HARDWARE(INSTRUCTIONS), ANY},
    {"branches",      "branch-instructions", NULL, 0xc2, 0, HARDWARE(BRANCH_INSTRUCTIONS), ANY},
    {"branch-misses", "branch-misses",       NULL, 0xc3, 0, HARDWARE(BRANCH_MISSES), ANY},
    {NULL, "cache-references", "event=0x60,umask=0xff", 0xff60, 0, HARDWARE(CACHE_REFERENCES), ANY},
    {"l2-misses", "cache-misses", "event=0x64,umask=0x09", 0x0964, 0, HARDWARE(CACHE_MISSES), ANY},
    {NULL, "stalled-cycles-frontend", NULL, 0xa9, 0, HARDWARE(STALLED_CYCLES_FRONTEND), ANY},
    {NULL, "ref-cycles", "event=0x120,umask=0x01", 0x100000120, 0, HARDWARE(REF_CPU_CYCLES), ANY},
    {"l1d-loads",       NULL, NULL, 0x0040, 0, CACHE(L1D, READ, ACCESS), ANY},
    {"l1d-load-misses", NULL, NULL, 0xc860, 0, CACHE(L1D, READ, MISS), ANY},
    {NULL,              NULL, NULL, 0xff5a, 0, CACHE(L1D, PREFETCH, ACCESS), ANY},
    {NULL,              NULL, NULL, 0x0080, 0, CACHE(L1I, READ, ACCESS), ANY},
    {"l1i-misses",      NULL, NULL, 0x0081, 0, CACHE(L1I, READ, MISS), ANY},
    {NULL,              NULL, NULL, 0xff45, 0, CACHE(DTLB, READ, ACCESS), ANY},
    {"dtlb-misses",     NULL, NULL, 0xf045, 0, CACHE(DTLB, READ, MISS), ANY},
    {"itlb-loads",      NULL, NULL, 0x0084, 0, CACHE(ITLB, READ, ACCESS), ANY},
    {"itlb-misses",     NULL, NULL, 0xff85, 0, CACHE(ITLB, READ, MISS), ANY},
    {"branches",        NULL, NULL, 0x00c2, 0, CACHE(BPU, READ, ACCESS), ANY},
    {"branch-misses",   NULL, NULL, 0x00c3, 0, CACHE(BPU, READ, MISS), ANY},
    {"llc-misses",      NULL, NULL, 0xdc43, 0, 0, ANY}, /* demand fills from beyond the core's L3 */
    {"retired-ops",     NULL, NULL, 0x00c1, 0, 0, ANY},
    {"dispatched-ops",  NULL, NULL, 0x07aa, 0, 0, ANY},
    {"frontend-slots",  NULL, NULL, 0x1000001a0, 0, 0, ANY},
    {"backend-slots",   NULL, NULL, 0x100001ea0, 0, 0, ANY},
    {0}};

static const uint64_t zen4_invalid[] = {
    INVALID_ON_ALL, BOTH_RESULTS(NODE, WRITE), BOTH_RESULTS(NODE, PREFETCH), 0};

/* Retired FLOPs take an even counter and the one after it. */
static const pm_constraint zen4_constraints[] = {{0xf000000ff, 0x03, 0x03, 0, 0x15, true}, {0}};

/* ---- The machines ---- */

#define INTEL_PMU(pmu_name, pmu_type, fixed, general)                                      \
    .name = (pmu_name), .type = (pmu_type), .fixed_counters = (fixed),                     \
    .general_counters = (general), .width = 48, .code_mask = 0xff84ffff | PM_ANY_THREAD,   \
    .config1_mask = UINT64_MAX
#define NAMED(text) .files = (const pm_file[]){{"caps/pmu_name", text}, {0}}
#define SKYLAKE(general)                                                                   \
    INTEL_PMU("cpu", PERF_TYPE_RAW, 3, general), .formats = skylake_formats,               \
    .sources = skylake_sources, .constraints = skylake_constraints,                        \
    .extra_registers = skylake_registers, .invalid_generic = skylake_invalid
#define GOLDEN_COVE(name)                                                                  \
    INTEL_PMU(name, PERF_TYPE_RAW, 4 + 8, 8), .formats = icelake_formats, .slot_shares = 8, \
    .sources = golden_cove_sources, .constraints = golden_cove_constraints,                \
    .extra_registers = golden_cove_registers, .invalid_generic = icelake_invalid
#define MACHINE(machine_name, vendor, family, model, count)                                \
    .name = (machine_name), .driver = PM_X86, .has_extended_type = true, .pmu_count = (count), \
    .cpuinfo = "processor\t: 0\nvendor_id\t: " vendor "\ncpu family\t: " family            \
               "\nmodel\t\t: " model "\nmodel name\t: Scripted " machine_name              \
               "\nflags\t\t: fpu tsc msr\n"

const pm_machine pm_x86_machines[] = {
    {MACHINE("skylake", "GenuineIntel", "6", "94", 1),
     .pmus = {{SKYLAKE(4), .own_sources = skylake_smt_sources, .files = SKYLAKE_FILES("2")}}},
    {MACHINE("skylake-no-smt", "GenuineIntel", "6", "94", 1),
     .pmus = {{SKYLAKE(8), .own_sources = skylake_no_smt_sources, .files = SKYLAKE_FILES("4")}}},
    {MACHINE("icelake", "GenuineIntel", "6", "106", 1),
     .pmus = {{INTEL_PMU("cpu", PERF_TYPE_RAW, 4 + 4, 8), NAMED("icelake"), .slot_shares = 4,
               .formats = icelake_formats, .sources = skylake_sources,
               .own_sources = icelake_sources, .constraints = icelake_constraints,
               .extra_registers = icelake_registers, .invalid_generic = icelake_invalid}}},
    {MACHINE("sapphire-rapids", "GenuineIntel", "6", "143", 1),
     .pmus = {{GOLDEN_COVE("cpu"), NAMED("sapphire_rapids")}}},
    {MACHINE("alder-lake", "GenuineIntel", "6", "151", 2),
     .pmus = {{GOLDEN_COVE("cpu_core"), NAMED("alderlake_hybrid"), .cpus = "0-3"},
              {INTEL_PMU("cpu_atom", 10, 3, 6), NAMED("alderlake_hybrid"), .cpus = "4-7",
               .formats = gracemont_formats, .sources = gracemont_sources,
               .constraints = gracemont_constraints, .extra_registers = gracemont_registers,
               .invalid_generic = icelake_invalid}}},
    {MACHINE("zen4", "AuthenticAMD", "25", "17", 1),
     .pmus = {{.name = "cpu", .type = PERF_TYPE_RAW, .general_counters = 6, .width = 48,
               .code_mask = 0xfff84ffff, .formats = pm_amd_formats, .sources = zen4_sources,
               .constraints = zen4_constraints, .invalid_generic = zen4_invalid}}},
    {0}};

/* clang-format on */
