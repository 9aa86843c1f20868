#include "metrics/recipes.h"

#include "base/text.h"

#define APPLE_CAVEAT "these formulas are second-hand, and have not been validated on a Mac"
#define APPLE_SLOTS                                                    \
    "_width=#width - (#width - #efficiency-width)*efficiency(cycles)," \
    "_slots=_width*CORE_ACTIVE_CYCLE,"
#define APPLE_FROM_SLOT_EVENTS                            \
    "useful=RETIRE_UOP/_slots,"                           \
    "delivery=MAP_DISPATCH_BUBBLE_SLOT/_slots,"           \
    "processing=MAP_STALL_NONRECOVERY/CORE_ACTIVE_CYCLE," \
    "discarded=max(0, MAP_UOP - RETIRE_UOP)/_slots + MAP_RECOVERY/CORE_ACTIVE_CYCLE"
/* Delivery is the remainder; where the other shares overlap, processing is reduced. */
#define APPLE_FROM_CYCLE_EVENTS(mapped)                                                        \
    "_stalled=MAP_STALL/CORE_ACTIVE_CYCLE,"                                                    \
    "_wasted=max(0, " mapped " - RETIRE_UOP + _width*MAP_REWIND)/_slots,"                      \
    "useful=RETIRE_UOP/_slots,"                                                                \
    "_excess=max(0, useful + _stalled + _wasted + MAP_DISPATCH_BUBBLE/CORE_ACTIVE_CYCLE - 1)," \
    "delivery=1 - useful - max(0, _stalled + _wasted - _excess),"                              \
    "processing=max(0, _stalled - _excess),"                                                   \
    "discarded=_wasted"
#define INTEL_FROM_METRICS               \
    "useful=topdown-retiring/slots,"     \
    "delivery=topdown-fe-bound/slots,"   \
    "processing=topdown-be-bound/slots," \
    "discarded=topdown-bad-spec/slots"
#define INTEL_FROM_UOPS(slots, issued, retired, undelivered, recovery)   \
    "useful=" retired "/" slots ","                                      \
    "delivery=" undelivered "/" slots ","                                \
    "_wasted=max(0, " issued " - " retired " + " recovery ")/" slots "," \
    "processing=max(0, 1 - useful - delivery - _wasted),"                \
    "discarded=_wasted"
#define ARM_FROM_SLOTS(slots)                                        \
    "_slots=" slots ","                                              \
    "_issued=1 - (stall_slot_frontend + stall_slot_backend)/_slots," \
    "useful=_issued*op_retired/op_spec,"                             \
    "delivery=stall_slot_frontend/_slots,"                           \
    "processing=stall_slot_backend/_slots,"                          \
    "discarded=_issued*(1 - op_retired/op_spec)"
#define ARM_CAVEAT "these are Arm's generic formulas; some cores need corrections for errata"

/* Apple Silicon's misses are user-mode counts, so the instructions that divide them must be too. */
#define PER_THOUSAND(name, group, event)                                        \
    {name, group, "FIXED_CYCLES", name "=1000*" event "/instructions:u", NULL}, \
    {                                                                           \
        name, group, NULL, name "=1000*" event "/instructions", NULL            \
    }

/* clang-format off */
static const hwt_recipe recipes[] = {
    {"ipc", NULL, NULL, "ipc=instructions/cycles", NULL},
    {"est-cycles", NULL, NULL,
     "est-cycles=instructions + 10*cache-references + 100*cache-misses + 10*branch-misses",
     "the weights are rules of thumb, meant for simulated counts; no CPU was timed"},

    {"l1d-miss-rate", "cache", NULL, "l1d-miss-rate=L1D_CACHE_MISS_LD/LD_UNIT_UOP",
     "both of its events include speculative loads, and their pairing is unverified"},
    {"l1d-miss-rate", "cache", NULL, "l1d-miss-rate=l1d-misses/l1d-loads", NULL},
    PER_THOUSAND("l1d-mpki", "cache", "l1d-misses"),
    PER_THOUSAND("l1i-mpki", "cache", "l1i-misses"),
    PER_THOUSAND("l2-mpki", "cache", "l2-misses"),
    PER_THOUSAND("llc-mpki", "cache", "llc-misses"),

    {"branch-miss-rate", "branch", NULL, "branch-miss-rate=branch-misses/branches", NULL},
    PER_THOUSAND("branch-mpki", "branch", "branch-misses"),

    PER_THOUSAND("dtlb-mpki", "tlb", "dtlb-misses"),
    PER_THOUSAND("itlb-mpki", "tlb", "itlb-misses"),

    {"topdown", "topdown", NULL, APPLE_SLOTS APPLE_FROM_SLOT_EVENTS, APPLE_CAVEAT},
    {"topdown", "topdown", NULL,
     "_slots=(MAP_DISPATCH_BUBBLE_SLOT + MAP_UOP)"
     "/(1 - (MAP_STALL_NONRECOVERY + MAP_RECOVERY)/CORE_ACTIVE_CYCLE)," APPLE_FROM_SLOT_EVENTS,
     "the cores' width is not known, so the slots are whatever makes the shares add up; " APPLE_CAVEAT},
    {"topdown", "topdown", NULL, APPLE_SLOTS APPLE_FROM_CYCLE_EVENTS("MAP_UOP"), APPLE_CAVEAT},
    {"topdown", "topdown", NULL,
     APPLE_SLOTS APPLE_FROM_CYCLE_EVENTS("MAP_INT_UOP + MAP_LDST_UOP + MAP_SIMD_UOP"),
     APPLE_CAVEAT},
    {"topdown", "topdown", "cpu_core/slots/", INTEL_FROM_METRICS,
     "only the time on performance cores is broken down"},
    {"topdown", "topdown", NULL, INTEL_FROM_METRICS, NULL},
    /*
     * any=0 counts only this thread, and needs no privilege. An event given with extra terms loses
     * its sysfs scale, hence the 4.
     */
    {"topdown", "topdown", HWT_ONE_HYPER_THREAD,
     INTEL_FROM_UOPS("(4*cycles)", "topdown-slots-issued", "topdown-slots-retired",
                     "topdown-fetch-bubbles", "4*[cpu/topdown-recovery-bubbles,any=0/]"),
     "slots that the core's other hyper-thread used count as processing; keep it idle, or use "
     "`hwtally stat -a`, which counts whole cores"},
    {"topdown", "topdown", NULL,
     INTEL_FROM_UOPS("topdown-total-slots", "topdown-slots-issued", "topdown-slots-retired",
                     "topdown-fetch-bubbles", "topdown-recovery-bubbles"), NULL},
    {"topdown", "topdown", "IDQ_UOPS_NOT_DELIVERED.CORE",
     INTEL_FROM_UOPS("(4*cycles)", "UOPS_ISSUED.ANY", "UOPS_RETIRED.RETIRE_SLOTS",
                     "IDQ_UOPS_NOT_DELIVERED.CORE", "4*INT_MISC.RECOVERY_CYCLES"),
     "this assumes a four-wide core whose other hyper-thread is idle"},
    /* Ice Lake where the kernel offers no top-down events of its own, as on a Mac; or for sampling. */
    {"topdown", "topdown", NULL,
     "useful=UOPS_RETIRED.SLOTS/TOPDOWN.SLOTS_P,"
     "delivery=IDQ_UOPS_NOT_DELIVERED.CORE/TOPDOWN.SLOTS_P,"
     "processing=TOPDOWN.BACKEND_BOUND_SLOTS/TOPDOWN.SLOTS_P,"
     "discarded=max(0, 1 - useful - delivery - processing)",
     "discarded work is what remains, with no correction for recovery from wrong guesses"},
    /* Zen 4. These three kinds of slot make up all that did not go to the core's other thread. */
    {"topdown", "topdown", NULL,
     "_slots=de_src_op_disp.all + de_no_dispatch_per_slot.no_ops_from_frontend"
     " + de_no_dispatch_per_slot.backend_stalls,"
     "useful=ex_ret_ops/_slots,"
     "delivery=de_no_dispatch_per_slot.no_ops_from_frontend/_slots,"
     "processing=de_no_dispatch_per_slot.backend_stalls/_slots,"
     "discarded=max(0, de_src_op_disp.all - ex_ret_ops)/_slots",
     "slots that went to the core's other thread are left out"},
    {"topdown", "topdown", NULL,
     ARM_FROM_SLOTS("(#width - (#width - #efficiency-width)*efficiency(cycles))*cycles"), ARM_CAVEAT},
    {"topdown", "topdown", NULL, ARM_FROM_SLOTS("#width*cycles"), ARM_CAVEAT},
};

static const hwt_metric_label labels[] = {
    {"cpus-busy", "", "CPUs in use, on average"},
    {"ghz", "", "billion cycles per second of CPU time"},
    {"watts", "", "joules per second"},
    {"items/s", "", "items a second, in all"},
    {"items/s/thread", "", "items a second, for each thread"},
    {"bytes/s", "", "bytes a second"},
    {"imbalance", "fraction", "more on the busiest thread than the mean"},
    {"rank-imbalance", "fraction", "more on the busiest rank than the mean"},
    {"super-cores", "fraction", "ran on super cores"},
    {"performance-cores", "fraction", "ran on performance cores"},
    {"e-cores", "fraction", "ran on efficiency cores"},
    {"ipc", "", "instructions per cycle"},
    {"est-cycles", "", "cycles, as estimated from instructions and misses"},
    {"branch-miss-rate", "fraction", "of branches were mispredicted"},
    {"branch-mpki", "", "mispredictions per 1,000 instructions"},
    {"cache-miss-rate", "fraction", "of cache references missed"},
    {"l1d-miss-rate", "fraction", "of loads missed the L1 cache"},
    {"l1d-mpki", "", "L1 load misses per 1,000 instructions"},
    {"l1i-mpki", "", "L1 fetch misses per 1,000 instructions"},
    {"l2-mpki", "", "L2 misses per 1,000 instructions"},
    {"llc-mpki", "", "last-level misses per 1,000 instructions"},
    {"dtlb-mpki", "", "data TLB misses per 1,000 instructions"},
    {"itlb-mpki", "", "fetch TLB misses per 1,000 instructions"},
    {"useful", "fraction", "of slots did work that was kept"},
    {"delivery", "fraction", "of slots had no instruction to start"},
    {"processing", "fraction", "of slots waited for data or a unit"},
    {"discarded", "fraction", "of slots were lost to wrong guesses"},
};
/* clang-format on */

const hwt_recipe *hwt_recipe_at(size_t index)
{
    return index < HWT_LENGTH(recipes) ? &recipes[index] : NULL;
}

bool hwt_recipe_can_be_sampled(const hwt_recipe *recipe)
{
    return !hwt_same_text(recipe->formulas, INTEL_FROM_METRICS);
}

const hwt_metric_label *hwt_metric_label_of(const char *name)
{
    for (size_t i = 0; i < HWT_LENGTH(labels); i++)
        if (hwt_equal_fold(labels[i].name, name))
            return &labels[i];
    return NULL;
}
