#include "simulated/events.h"

const char *const hwt_cost_names[HWT_COST_COUNT] = {"Ir",   "Dr",   "I1mr", "ILmr", "D1mr", "DLmr",
                                                    "D1mw", "DLmw", "Bc",   "Bcm",  "Bi",   "Bim"};

#define COST(name) (1U << HWT_COST_##name)

uint32_t hwt_costs_of(const hwt_event *event)
{
    static const uint32_t masks[HWT_PORTABLE_END] = {
        [HWT_INSTRUCTIONS] = COST(INSTRUCTIONS),
        [HWT_BRANCHES] = COST(CONDITIONAL_BRANCHES) | COST(INDIRECT_BRANCHES),
        [HWT_BRANCH_MISSES] = COST(CONDITIONAL_MISSES) | COST(INDIRECT_MISSES),
        [HWT_L1D_LOADS] = COST(LOADS),
        [HWT_L1D_LOAD_MISSES] = COST(LOAD_L1_MISSES),
        [HWT_L1D_STORE_MISSES] = COST(STORE_L1_MISSES),
        [HWT_L1I_MISSES] = COST(FETCH_L1_MISSES),
        [HWT_LLC_MISSES] = COST(LOAD_LL_MISSES),
        [HWT_CACHE_REFERENCES] =
            COST(FETCH_L1_MISSES) | COST(LOAD_L1_MISSES) | COST(STORE_L1_MISSES),
        [HWT_CACHE_MISSES] = COST(FETCH_LL_MISSES) | COST(LOAD_LL_MISSES) | COST(STORE_LL_MISSES),
    };
    return event->asked_modes & HWTALLY_MODE_KERNEL ? 0 : masks[event->portable];
}

static void leave_unsimulated(hwt_event *event)
{
    if (hwt_portable_is_system(event->portable))
        hwt_event_leave_unsupported(event, "under --simulate this would be Valgrind's own",
                                    "measure it in a run without --simulate");
    else if (hwt_costs_of(&(hwt_event){.portable = event->portable}))
        hwt_event_leave_unsupported(event, "Valgrind simulates only user mode",
                                    "drop the modifier");
    else
        hwt_event_leave_unsupported(event, "Valgrind does not simulate this",
                                    event->portable == HWT_CYCLES
                                        ? "use the metric est-cycles, or leave out --simulate"
                                        : "count instructions, branches or cache misses, or leave "
                                          "out --simulate");
}

uint32_t hwt_simulated_take(hwt_event_list *events)
{
    uint32_t all = 0;
    for (hwt_event *event = events->items; event < events->items + events->count; event++) {
        uint32_t mask = hwt_costs_of(event);
        char native[sizeof event->native] = "";
        for (size_t cost = 0; cost < HWT_COST_COUNT; cost++)
            if (mask >> cost & 1)
                hwt_append(native, sizeof native, "%s%s", *native ? "+" : "", hwt_cost_names[cost]);
        if (mask)
            hwt_event_take(event, HWTALLY_BACKEND_SIMULATOR, native, HWTALLY_MODE_USER);
        else
            leave_unsimulated(event);
        all |= mask;
    }
    return all;
}

uint64_t hwt_costs_sum(const hwt_costs *costs, uint32_t mask)
{
    uint64_t sum = 0;
    for (; mask; mask &= mask - 1)
        sum += costs->of[__builtin_ctz(mask)];
    return sum;
}

hwtally_value hwt_simulated_value(const hwt_event *event, const hwt_costs *counted)
{
    hwtally_value value = hwt_event_value(event, hwt_costs_sum(counted, hwt_costs_of(event)));
    hwt_value_degrade(&value, HWTALLY_SIMULATED,
                      "Valgrind counted this on a model of a CPU, in user mode only",
                      "compare it only with other simulated counts");
    return value;
}
