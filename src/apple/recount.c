#include "apple/recount.h"

#include "apple/machine.h"
#include "base/number.h"
#include "os/darwin.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The _COUNTS forms date from macOS 10.13, and the _EVERYTHING forms from macOS 13. */
enum { KIND_COUNTS = 1, KIND_EVERYTHING = 5, KIND_EVERYTHING_BY_LEVEL = 6 };
enum { FLAVOR_COUNTS = 4, FLAVOR_EVERYTHING = 6, RUSAGE_WORDS = 464 / 8 };
enum { PROCESS_INFO_THREAD_COUNTS = 34 };

uint64_t hwt_recount_total(const hwt_recount_reading *reading, size_t field)
{
    uint64_t total = 0;
    for (size_t level = 0; level < HWT_RECOUNT_LEVELS; level++)
        total += reading->levels[level][field];
    return total;
}

uint64_t hwt_recount_ns(const hwt_recount *recount, uint64_t ticks)
{
    return hwt_scale(ticks, recount->tick_numerator, recount->tick_denominator);
}

int hwt_recount_read_self(const hwt_recount *recount, hwt_recount_reading *reading)
{
    *reading = (hwt_recount_reading){.level_count = recount->level_count};
    return hwt_os_thread_selfcounts((uint32_t)recount->kind, reading->levels,
                                    recount->level_count * sizeof *reading->levels);
}

int hwt_recount_read_thread(const hwt_recount *recount, pid_t pid, uint64_t thread_id,
                            hwt_recount_reading *reading)
{
    struct {
        uint64_t level_count_and_padding;
        uint64_t levels[HWTALLY_MAX_CORE_TYPES][HWT_RECOUNT_FIELDS];
    } reply = {0};
    size_t size = sizeof reply;
    int error = hwt_os_process_info(pid, PROCESS_INFO_THREAD_COUNTS, thread_id, &reply, &size);
    *reading = (hwt_recount_reading){.level_count = recount->level_count};
    for (size_t level = 0; level < HWTALLY_MAX_CORE_TYPES; level++)
        for (size_t field = 0; field < HWT_RECOUNT_FIELDS; field++)
            reading->levels[level < recount->level_count ? level : 0][field] +=
                reply.levels[level][field];
    return error;
}

int hwt_recount_read_process(const hwt_recount *recount, pid_t pid, hwt_recount_reading *reading)
{
    /* Byte offsets in struct rusage_info_v6, whose newer members older SDKs lack. */
    static const size_t total_at[HWT_RECOUNT_FIELDS] = {248, 256, 16, 24, 336};
    static const size_t fastest_at[HWT_RECOUNT_FIELDS] = {320, 328, 304, 312, 344};
    enum { EXIT_TIME_AT = 88, CHILD_USER_AT = 96, CHILD_SYSTEM_AT = 104, CHILD_ELAPSED_AT = 136 };
    uint64_t usage[RUSAGE_WORDS] = {0};
    int error = hwt_os_process_rusage(pid, recount->kind, usage);
    *reading =
        (hwt_recount_reading){.level_count = 2,
                              .has_exited = usage[EXIT_TIME_AT / 8],
                              .has_reaped = usage[CHILD_ELAPSED_AT / 8],
                              .child_ticks = usage[CHILD_USER_AT / 8] + usage[CHILD_SYSTEM_AT / 8]};
    for (size_t field = 0; field < HWT_RECOUNT_FIELDS; field++) {
        reading->levels[0][field] = usage[fastest_at[field] / 8];
        reading->levels[1][field] = usage[total_at[field] / 8] - usage[fastest_at[field] / 8];
    }
    return error;
}

static int describe_machine(hwt_recount *recount)
{
    hwtally_cpu cpu = {0};
    int error = hwt_apple_core_types(&cpu);
    if (!error)
        error = hwt_apple_is_arm(&recount->has_energy);
    bool is_mixed = cpu.core_type_count > 1 && cpu.core_type_count <= HWT_RECOUNT_LEVELS;
    recount->level_count = is_mixed ? cpu.core_type_count : 1;
    for (uint32_t level = 0; is_mixed && level < recount->level_count; level++) {
        recount->efficiency_levels |= cpu.core_types[level].is_efficiency << level;
        hwt_copy(recount->level_names[level], sizeof *recount->level_names,
                 cpu.core_types[level].name);
        if (level > 0)
            hwt_append(recount->slower_names, sizeof recount->slower_names, "%s%s",
                       level > 1 ? "+" : "", recount->level_names[level]);
    }
    hwt_os_timebase(&recount->tick_numerator, &recount->tick_denominator);
    return error;
}

static int read_own(const hwt_recount *recount, hwt_recount_reading *reading)
{
    return recount->for_process ? hwt_recount_read_process(recount, getpid(), reading)
                                : hwt_recount_read_self(recount, reading);
}

int hwt_recount_probe(hwt_recount *recount, bool for_process, hwtally_error *err)
{
    hwt_recount_reading own = {0};
    *recount = (hwt_recount){.for_process = for_process};
    int error = describe_machine(recount);
    /* The kernel silently truncates a list of levels, so ask by level only if there are several. */
    int thread_kind = recount->level_count > 1 ? KIND_EVERYTHING_BY_LEVEL : KIND_EVERYTHING;
    recount->kind = for_process ? FLAVOR_EVERYTHING : thread_kind;
    if (!error)
        error = read_own(recount, &own);
    bool is_recent = !error;
    if (error == EINVAL || error == HWT_DARWIN_ENOTSUP) {
        recount->kind = for_process ? FLAVOR_COUNTS : KIND_COUNTS;
        error = read_own(recount, &own);
    }
    if (error && error != HWT_DARWIN_ENOTSUP)
        return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, HWT_REPORT_BUG,
                              "the kernel's own counts could not be read");
    /* In a virtual machine the call succeeds with zeros, which no running thread can have. */
    recount->has_counts = !error && hwt_recount_total(&own, HWT_RECOUNT_CYCLES) != 0;
    recount->has_times = !error && (is_recent || for_process);
    recount->has_energy &= is_recent && recount->has_counts;
    recount->has_levels = is_recent && recount->level_count > 1;
    return HWTALLY_OK;
}

bool hwt_recount_could_count(const hwt_event *event)
{
    return (event->portable == HWT_CYCLES || event->portable == HWT_INSTRUCTIONS) &&
           (!event->asked_modes || event->asked_modes == HWT_BOTH_MODES);
}

static bool can_serve(const hwt_recount *recount, hwt_event *event, bool with_times)
{
    hwtally_error why;
    switch (event->portable) {
    case HWT_TASK_CLOCK:
    case HWT_USER_TIME:
    case HWT_SYSTEM_TIME:
        if (with_times && !recount->has_times)
            hwt_event_leave_unsupported(event, "this kernel does not give a thread's times",
                                        "use task-clock, or HWTALLY_SCOPE_PROCESS");
        return with_times && recount->has_times;
    case HWT_CYCLES:
    case HWT_INSTRUCTIONS:
    case HWT_ENERGY:
        if (!recount->has_counts) {
            hwt_fail_mac_no_pmu(&why);
            hwt_event_leave(event, &why);
        } else if (event->portable == HWT_ENERGY && !recount->has_energy) {
            hwt_event_leave_unsupported(event, "this Mac does not report energy",
                                        "it takes Apple Silicon and macOS 13 or later");
        }
        return event->portable == HWT_ENERGY ? recount->has_energy : recount->has_counts;
    default:
        return false;
    }
}

size_t hwt_recount_take(const hwt_recount *recount, hwt_event_list *events, bool with_times)
{
    size_t taken = 0;
    for (size_t i = 0; i < events->count; i++) {
        hwt_event *event = &events->items[i];
        uint32_t modes = hwt_portable_modes(event->portable);
        if (event->backend || !can_serve(recount, event, with_times) ||
            !hwt_event_accepts_modes(event, modes))
            continue;
        hwt_event_take(event, HWTALLY_BACKEND_RECOUNT,
                       recount->for_process ? "proc_pid_rusage" : "thread_selfcounts", modes);
        taken++;
    }
    return taken;
}

/* Returns after minus before, summed over the levels from first on. */
static uint64_t difference(const hwt_recount *recount, hwt_portable_id id,
                           const hwt_recount_reading *before, const hwt_recount_reading *after,
                           size_t first)
{
    uint64_t change[HWT_RECOUNT_FIELDS] = {0};
    for (size_t level = first; level < HWT_RECOUNT_LEVELS; level++)
        for (size_t field = 0; field < HWT_RECOUNT_FIELDS; field++)
            change[field] += after->levels[level][field] - before->levels[level][field];
    if (id == HWT_CYCLES || id == HWT_INSTRUCTIONS)
        return change[id == HWT_CYCLES ? HWT_RECOUNT_CYCLES : HWT_RECOUNT_INSTRUCTIONS];
    if (id == HWT_ENERGY)
        return change[HWT_RECOUNT_ENERGY];
    return hwt_recount_ns(recount, (id != HWT_SYSTEM_TIME ? change[HWT_RECOUNT_USER_TIME] : 0) +
                                       (id != HWT_USER_TIME ? change[HWT_RECOUNT_SYSTEM_TIME] : 0));
}

uint64_t hwt_recount_count(const hwt_recount *recount, hwt_portable_id id,
                           const hwt_recount_reading *before, const hwt_recount_reading *after)
{
    return difference(recount, id, before, after, 0);
}

/* Each part is the difference of two running totals, so the rounded parts add up to the value. */
void hwt_recount_split(const hwt_recount *recount, hwt_portable_id id,
                       const hwt_recount_reading *before, const hwt_recount_reading *after,
                       hwtally_value *value, hwtally_core_split *split)
{
    bool is_known = recount->has_levels && value->status != HWTALLY_UNAVAILABLE;
    split->part_count = is_known ? after->level_count : 0;
    bool is_joined = split->part_count < recount->level_count;
    uint32_t all_but_first = (UINT32_C(1) << recount->level_count) - 2;
    value->has_core_split = split->part_count && recount->efficiency_levels &&
                            (!is_joined || recount->efficiency_levels == all_but_first);
    value->efficiency_count = 0;
    uint64_t left = value->count;
    for (size_t level = 0; level < split->part_count; level++) {
        uint64_t slower = difference(recount, id, before, after, level + 1);
        slower = slower < left ? slower : left;
        split->parts[level] = (hwtally_core_part){is_joined && level ? recount->slower_names
                                                                     : recount->level_names[level],
                                                  left - slower};
        if (value->has_core_split && recount->efficiency_levels >> level & 1)
            value->efficiency_count += left - slower;
        left = slower;
    }
}

void hwt_recount_values(const hwt_recount *recount, const hwt_event_list *events,
                        const hwt_recount_reading *before, const hwt_recount_reading *after,
                        bool is_final, hwtally_value *values)
{
    for (size_t i = 0; i < events->count; i++) {
        const hwt_event *event = &events->items[i];
        hwtally_value *value = &values[i];
        if (event->backend != HWTALLY_BACKEND_RECOUNT)
            continue;
        hwtally_core_split split;
        *value = hwt_event_value(event, hwt_recount_count(recount, event->portable, before, after));
        hwt_recount_split(recount, event->portable, before, after, value, &split);
        if (event->portable == HWT_ENERGY && !is_final)
            hwt_value_degrade(value, value->count ? HWTALLY_ESTIMATED : HWTALLY_UNAVAILABLE,
                              "macOS adds up energy only when a thread leaves its CPU",
                              "measure for a second or more");
        if (hwt_recount_total(after, HWT_RECOUNT_CYCLES) == 0 && hwt_recount_could_count(event))
            hwt_value_degrade(value, HWTALLY_UNAVAILABLE, HWT_ONLY_ZEROS, HWT_REPORT_BUG);
        if ((int64_t)value->count < 0)
            hwt_value_degrade(value, HWTALLY_UNAVAILABLE, "the kernel's total went down",
                              "take the two snapshots one after the other");
    }
}
