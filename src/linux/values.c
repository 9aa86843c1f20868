/* From two readings of a group to values, scaled and marked where it did not run throughout. */
#include "base/number.h"
#include "linux/set.h"

/*
 * The PMUs of a split group are read one after another, so a thread that changed cores leaves the
 * time between those reads unaccounted for. Real multiplexing takes turns of a millisecond or more.
 */
enum { READ_SKEW_NS = 20000 };

typedef struct group_times {
    uint64_t enabled, running;
} group_times;

static group_times times_between(const hwt_perf_group *group, const uint64_t *before,
                                 const uint64_t *after)
{
    group_times times = {after[HWT_WORD_ENABLED] - before[HWT_WORD_ENABLED],
                         after[HWT_WORD_RUNNING] - before[HWT_WORD_RUNNING]};
    /* Times from a direct read and from read() can differ by a rounding step, either way. */
    if ((int64_t)times.running < 0)
        times = (group_times){times.enabled - times.running, 0};
    if (!group->is_split)
        return times;
    size_t last = HWT_WORD_COUNTS + 2 * group->count;
    if (after[last] - before[last] < times.enabled)
        times.enabled = after[last] - before[last];
    uint64_t efficiency = after[HWT_WORD_EFFICIENCY_RUNNING] - before[HWT_WORD_EFFICIENCY_RUNNING];
    bool changed_cores = efficiency > 0 && efficiency < times.running;
    if (changed_cores && times.enabled - times.running <= READ_SKEW_NS &&
        times.enabled - times.running <= times.enabled / 20)
        times.enabled = times.running;
    return times;
}

static bool covers_every_core(const hwt_perf_plan *plan, const hwt_perf_group *group)
{
    uint32_t all = (UINT32_C(1) << plan->cores.count) - 1;
    return !group->is_split ||
           (group->members[0].native.pmus == all && !plan->cores.miss_some_cpus);
}

static bool has_efficiency_cores(const hwt_perf_plan *plan)
{
    return plan->cores.count > 1 && plan->cores.items[plan->cores.count - 1].is_efficiency;
}

static void adjust_for_lost_time(hwtally_value *value, group_times times, bool on_every_core,
                                 bool may_multiplex)
{
    static const char fewer_events[] = "count fewer events at once, or use `hwtally stat --passes`";
    /* The times cannot tell multiplexing from time spent on another kind of core. */
    const char *some_cores =
        may_multiplex ? "only some kinds of core count this, and it took turns or others were used"
                      : "only some kinds of core count this, and others were used";
    const char *pin =
        may_multiplex
            ? "count fewer events at once, and keep the program on one kind of core, with taskset"
            : "keep the program on one kind of core, with taskset";
    if (times.running == 0 && on_every_core) {
        hwt_value_degrade(value, HWTALLY_UNAVAILABLE, "the event never got a turn on the counters",
                          fewer_events);
        return;
    }
    if (times.running == 0) {
        hwt_value_degrade(value, HWTALLY_UNAVAILABLE, some_cores, pin);
        return;
    }
    value->coverage = (double)times.running / (double)times.enabled;
    if (!on_every_core) {
        hwt_value_degrade(value, HWTALLY_PARTIAL, some_cores, pin);
        return;
    }
    value->count = hwt_scale(value->count, times.enabled, times.running);
    value->efficiency_count = hwt_scale(value->efficiency_count, times.enabled, times.running);
    hwt_value_degrade(value, HWTALLY_ESTIMATED,
                      "the event took turns on the counters, and was scaled up", fewer_events);
}

static uint64_t in_unit(uint64_t count, double scale)
{
    double scaled = (double)count * scale + 0.5;
    return scale <= 0 ? count : scaled < 0x1p64 ? (uint64_t)scaled : UINT64_MAX;
}

static void group_values(const hwt_perf_plan *plan, const hwt_perf_group *group,
                         const uint64_t *before, const uint64_t *after, hwtally_value *values)
{
    bool on_every_core = covers_every_core(plan, group);
    /* A pinned group either runs throughout or fails to read, so direct reads skip its times. */
    bool ran_throughout = group->is_pinned && on_every_core;
    group_times times = ran_throughout ? (group_times){0} : times_between(group, before, after);
    for (size_t i = 0; i < group->count; i++) {
        const hwt_perf_member *member = &group->members[i];
        size_t word = HWT_WORD_COUNTS + i, efficiency_word = word + group->count;
        hwtally_value *value = &values[member->index];
        *value = hwt_event_value(&plan->events->items[member->index],
                                 in_unit(after[word] - before[word], member->native.scale));
        if (group->is_split && has_efficiency_cores(plan)) {
            value->has_core_split = 1;
            value->efficiency_count =
                in_unit(after[efficiency_word] - before[efficiency_word], member->native.scale);
        }
        if ((int64_t)(times.enabled - times.running) > 0)
            adjust_for_lost_time(value, times, on_every_core, !group->is_pinned);
        /* The kernel's totals have 64 bits, so only threads racing to read can see one go down. */
        if ((int64_t)(after[word] - before[word]) < 0)
            hwt_value_degrade(value, HWTALLY_UNAVAILABLE, "the kernel's total went down",
                              "take the two snapshots one after the other");
    }
}

void hwt_perf_values(const hwt_perf_plan *plan, const uint64_t *before, const uint64_t *after,
                     hwtally_value *values)
{
    for (size_t g = 0; g < plan->group_count; g++) {
        const hwt_perf_group *group = &plan->groups[g];
        group_values(plan, group, before + group->offset, after + group->offset, values);
    }
}
