#include "apple/intel_limits.h"

#include "base/error.h"

enum { OTHER_ANY_THREAD = 0x20 };

static bool starts_with_any(const char *name, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (hwt_skip_prefix_fold(name, prefixes[i]))
            return true;
    return false;
}

static bool needs_second_register(const char *name)
{
    static const char *const families[] = {"OCR.",
                                           "OFFCORE_RESPONSE",
                                           "OFF_CORE_RESPONSE",
                                           "FRONTEND_RETIRED.",
                                           "MEM_TRANS_RETIRED.LOAD_LATENCY",
                                           "MEM_INST_RETIRED.LATENCY"};
    return starts_with_any(name, families, HWT_LENGTH(families));
}

/*
 * Whether the event needs no cmask, inv or edge bits, although others share its number and umask.
 */
static bool is_plain_form(const char *name)
{
    static const char *const endings[] = {
        ".THREAD_P",    ".REF_XCLK",       ".WALK_PENDING",    ".DSB_UOPS",
        ".MITE_UOPS",   ".MS_UOPS",        "LSD.UOPS",         "UOPS_NOT_DELIVERED.CORE",
        "MISS.PENDING", "MISS.FB_FULL",    ".RECOVERY_CYCLES", ".PENALTY_CYCLES",
        ".ALL_DATA_RD", ".DEMAND_DATA_RD", ".DEMAND_CODE_RD",  ".L3_MISS_DEMAND_DATA_RD",
        ".DEMAND_RFO",  ".EMPTY_CYCLES",   "EXECUTED.CORE",    "EXECUTED.THREAD",
        "ISSUED.ANY",   "RETIRED.SLOTS",   ".RETIRE_SLOTS"};
    for (size_t i = 0; i < HWT_LENGTH(endings); i++)
        if (hwt_ends_with_fold(name, endings[i]))
            return true;
    return false;
}

/* From Skylake on the databases have no edge, invert or counter-mask bits. */
static bool needs_unlisted_bits(const hwtally_catalog *catalog, const hwtally_event *entry)
{
    static const char *const families[] = {"CYCLE_ACTIVITY.",
                                           "MACHINE_CLEARS.COUNT",
                                           "INST_RETIRED.STALL_CYCLES",
                                           "INST_RETIRED.TOTAL_CYCLES",
                                           "IDQ.MS_DSB_CYCLES",
                                           "INT_MISC.ALL_RECOVERY_CYCLES",
                                           "INT_MISC.CLEARS_COUNT",
                                           "ARITH.DIVIDER_ACTIVE",
                                           "FP_ASSIST.ANY",
                                           "CPU_CLK_UNHALTED.RING0_TRANS",
                                           "OFFCORE_REQUESTS_OUTSTANDING.CYCLES_"};
    if (entry->other || is_plain_form(entry->name))
        return false;
    if (starts_with_any(entry->name, families, HWT_LENGTH(families)))
        return true;
    for (size_t i = 0; i < catalog->count; i++) {
        const hwtally_event *sibling = &catalog->events[i];
        if (sibling != entry && !sibling->is_fixed && sibling->number == entry->number &&
            sibling->umask == entry->umask)
            return true;
    }
    return false;
}

/* Returns the unit mask that Intel fixes for every CPU, which some databases get wrong; or 0. */
static uint32_t architectural_umask(const char *name)
{
    if (hwt_equal_fold(name, "LONGEST_LAT_CACHE.MISS"))
        return 0x41;
    return hwt_equal_fold(name, "LONGEST_LAT_CACHE.REFERENCE") ? 0x4f : 0;
}

int hwt_intel_check_event(const hwtally_catalog *catalog, const hwtally_event *entry,
                          hwtally_error *err)
{
    if (needs_second_register(entry->name))
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "choose another event",
                        "this event needs a second register, which kpc cannot write");
    if (entry->other & OTHER_ANY_THREAD)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "use the event's per-thread form",
                        "this event needs the any-thread bit, which kpc drops");
    uint32_t umask = architectural_umask(entry->name);
    if (umask && umask != entry->umask) {
        hwt_set_error(err, HWTALLY_ERR_UNSUPPORTED, 0, "",
                      "Apple's database gives this event the unit mask 0x%x, but Intel's is 0x%x",
                      entry->umask, umask);
        hwt_set_remedy(err, "use Intel's code: cpu/event=0x%x,umask=0x%x/", (unsigned)entry->number,
                       umask);
        return HWTALLY_ERR_UNSUPPORTED;
    }
    if (!needs_unlisted_bits(catalog, entry))
        return HWTALLY_OK;
    hwt_set_error(err, HWTALLY_ERR_UNSUPPORTED, 0, "",
                  "Apple's database lacks the cmask, inv or edge bits that this event needs");
    hwt_set_remedy(err, "take them from Intel's manual: cpu/event=0x%x,umask=0x%x,cmask=N,inv/",
                   (unsigned)entry->number, entry->umask);
    return HWTALLY_ERR_UNSUPPORTED;
}
