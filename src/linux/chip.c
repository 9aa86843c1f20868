#include "linux/chip.h"

#include "base/number.h"
#include "linux/grouping.h"

#include <stdlib.h>

typedef struct trial {
    hwt_perf_plan plan;
    const hwt_perf_member **members; /* by item */
    hwt_perf_member *scratch;
} trial;

static int plan_ungrouped(const hwt_chip *chip, hwt_perf_plan *plan, hwt_event_list *events,
                          hwtally_error *err)
{
    hwt_perf_style style = {.reach = chip->for_machine ? HWT_REACH_MACHINE : HWT_REACH_THREAD,
                            .allow_multiplex = true,
                            .allow_missing = true,
                            .skips_grouping = true};
    return hwt_perf_plan_make(plan, events, style, err);
}

static int kernel_has_event(const hwt_chip *chip, const hwt_event *event, hwtally_error *err)
{
    if (hwt_portable_is_system(event->portable))
        return HWTALLY_OK;
    hwt_core_pmus cores;
    hwt_perf_native native;
    hwt_find_core_pmus(&cores);
    int code = hwt_perf_resolve(event, &cores, &native, NULL);
    /*
     * Every kernel has the generic names, so only opening the event shows whether the CPU has it.
     */
    hwt_event copy = *event;
    if (!code) {
        hwt_event_list alone = {.items = &copy, .count = 1};
        hwt_perf_plan plan;
        code = plan_ungrouped(chip, &plan, &alone, NULL);
        hwt_perf_plan_free(&plan);
    }
    if (code == HWTALLY_ERR_NO_MEMORY)
        return hwt_fail_no_memory(err);
    bool is_known = !code && (copy.backend || copy.why_not.code == HWTALLY_ERR_PERMISSION);
    return is_known ? HWTALLY_OK : HWTALLY_ERR_UNSUPPORTED;
}

static int fit_by_trial(const void *context, const size_t *items, size_t count, hwtally_error *err)
{
    const trial *t = context;
    for (size_t i = 0; i < count; i++)
        t->scratch[i] = *t->members[items[i]];
    return hwt_perf_try_together(&t->plan, t->scratch, count, err);
}

static bool bundle_topdown(hwt_pass_plan *plan, const hwt_perf_plan *perf)
{
    hwt_bundle *bundle = hwt_plan_add_bundle(plan, perf->member_count);
    if (!bundle)
        return false;
    bundle->count = 0;
    bundle->may_split = true;
    for (size_t i = 0; i < perf->member_count; i++)
        if (perf->members[i].native.topdown != HWT_TOPDOWN_NONE)
            bundle->events[bundle->count++] = perf->members[i].index;
    return true;
}

static void find_room_for_instructions(const hwt_chip *chip, hwt_pass_plan *plan, trial *t,
                                       const hwt_pass_items *items)
{
    hwt_event event = {.name = "instructions", .base = "instructions"};
    event.portable = HWT_INSTRUCTIONS;
    hwt_event_list alone = {.items = &event, .count = 1};
    hwt_perf_plan extra;
    bool is_countable = plan_ungrouped(chip, &extra, &alone, NULL) == HWTALLY_OK && event.backend;
    t->members[items->count] = extra.members;
    for (size_t p = 0; p < plan->pass_count && is_countable; p++) {
        hwt_pass *pass = &plan->passes[p];
        size_t together[HWT_MAX_COUNTERS + 1] = {items->count}, count = 1;
        for (size_t i = 0; i < pass->count; i++)
            if (items->item_of[pass->entries[i].event] != HWT_NO_ITEM)
                together[count++] = items->item_of[pass->entries[i].event];
        pass->can_add_instructions = fit_by_trial(t, together, count, NULL) == HWTALLY_OK;
    }
    hwt_perf_plan_free(&extra);
}

static int plan_members(const hwt_chip *chip, hwt_pass_plan *plan, trial *t, hwtally_error *err)
{
    hwt_arena *arena = &plan->events->arena;
    size_t event_count = plan->events->count;
    hwt_pass_items items = {.fit = fit_by_trial, .context = t};
    items.item_of = hwt_arena_array(arena, event_count, sizeof *items.item_of);
    items.leader_of = hwt_arena_array(arena, event_count, sizeof *items.leader_of);
    t->members = hwt_arena_array(arena, event_count + 1, sizeof(const hwt_perf_member *));
    t->scratch = hwt_arena_array(arena, HWT_MAX_COUNTERS + 1, sizeof *t->scratch);
    if (!items.item_of || !items.leader_of || !t->members || !t->scratch ||
        !bundle_topdown(plan, &t->plan))
        return hwt_fail_no_memory(err);
    for (size_t i = 0; i < event_count; i++)
        items.item_of[i] = HWT_NO_ITEM;
    for (size_t i = 0; i < t->plan.member_count; i++) {
        const hwt_perf_member *member = &t->plan.members[i];
        if (member->native.kind != HWT_PERF_CORE)
            continue;
        t->members[items.count] = member;
        items.item_of[member->index] = items.count++;
    }
    for (size_t item = 0; item < items.count; item++) {
        const hwt_perf_member *leader = hwt_perf_leader_of(&t->plan, t->members[item]);
        items.leader_of[item] = leader ? items.item_of[leader->index] : HWT_NO_ITEM;
    }
    int code = hwt_plan_passes(plan, &items, err);
    if (code == HWTALLY_ERR_TOO_MANY && hwt_watchdog_is_on())
        hwt_set_remedy(err, "make the group smaller, drop its braces, or free one counter with "
                            "`sudo sysctl kernel.nmi_watchdog=0`");
    if (!code && plan->pass_count > 1)
        find_room_for_instructions(chip, plan, t, &items);
    return code;
}

static int plan_by_trial(const hwt_chip *chip, hwt_pass_plan *plan, hwtally_error *err)
{
    trial t = {0};
    int code = plan_ungrouped(chip, &t.plan, plan->events, err);
    if (!code)
        code = hwt_perf_drop_uncountable(&t.plan, err);
    if (!code)
        code = plan_members(chip, plan, &t, err);
    hwt_perf_plan_free(&t.plan);
    return code;
}

/* Returns the core's width, which Arm's driver publishes; or 0. */
static unsigned slots_per_cycle(const hwt_pmu *pmu)
{
    char text[32];
    uint64_t slots;
    bool is_known = hwt_pmu_read_exact(pmu->name, "caps", "slots", text, sizeof text) &&
                    hwt_is_u64(text, 0, &slots) && slots < 256;
    return is_known ? (unsigned)slots : 0;
}

/* Before Ice Lake, with Hyper-Threading on, the kernel's event for slots covers both threads. */
static bool counts_slots_by_core(const hwt_pmu *pmu)
{
    uint64_t config[HWT_CONFIG_WORDS] = {0};
    hwt_term_source source = hwt_pmu_terms(pmu->name);
    return hwt_apply_terms(&source, "topdown-total-slots", config, NULL) == HWTALLY_OK &&
           (config[0] & HWT_INTEL_ANY_THREAD);
}

void hwt_linux_describe_chip(hwt_chip *chip)
{
    *chip = (hwt_chip){.has_event = kernel_has_event, .plan = plan_by_trial};
    hwt_core_pmus cores;
    hwt_find_core_pmus(&cores);
    chip->counts_slots_by_core = cores.count == 1 && counts_slots_by_core(&cores.items[0]);
    for (size_t i = 0; i < cores.count; i++) {
        unsigned width = slots_per_cycle(&cores.items[i]);
        unsigned *known = cores.items[i].is_efficiency ? &chip->efficiency_width : &chip->width;
        /* Counts are split only into performance and efficiency cores, so each needs one width. */
        if (!width || (*known && *known != width)) {
            chip->width = chip->efficiency_width = 0;
            return;
        }
        *known = width;
    }
}
