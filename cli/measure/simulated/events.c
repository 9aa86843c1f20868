#include "measure/simulated/events.h"

/* Differs from every HWTALLY_BACKEND_*, since the library has no such back end. */
enum { BACKEND_SIMULATOR = 256 };

#define COST(name) (1U << COST_##name)

static const unsigned branch_costs = COST(BC) | COST(BCM) | COST(BI) | COST(BIM);

static const unsigned costs_of[HWT_PORTABLE_END] = {
    [HWT_INSTRUCTIONS] = COST(IR),
    [HWT_BRANCHES] = COST(BC) | COST(BI),
    [HWT_BRANCH_MISSES] = COST(BCM) | COST(BIM),
    [HWT_L1D_LOADS] = COST(DR),
    [HWT_L1D_LOAD_MISSES] = COST(D1MR),
    [HWT_L1D_STORE_MISSES] = COST(D1MW),
    [HWT_L1I_MISSES] = COST(I1MR),
    [HWT_LLC_MISSES] = COST(DLMR),
    [HWT_CACHE_REFERENCES] = COST(I1MR) | COST(D1MR) | COST(D1MW),
    [HWT_CACHE_MISSES] = COST(ILMR) | COST(DLMR) | COST(DLMW),
};

/* Fails for a misspelt name. Only hwtally_open knows native names, and it programs no counter. */
static int check_name(hwt_event *event, const hwtally_options *options, hwtally_error *err)
{
    hwtally_counters *counters = NULL;
    hwtally_error why;
    int code = event->portable ? HWTALLY_OK : hwtally_open(&counters, event->name, options, &why);
    hwtally_close(counters);
    bool is_mistake = code == HWTALLY_ERR_UNKNOWN_EVENT || code == HWTALLY_ERR_SYNTAX;
    return is_mistake ? hwt_event_reject(event, &why, err) : HWTALLY_OK;
}

static void take(hwt_event *event, valgrind *v)
{
    unsigned wanted = costs_of[event->portable];
    char native[sizeof event->native] = "";
    for (size_t kind = 0; kind < COST_KINDS; kind++)
        if (wanted >> kind & 1)
            hwt_append(native, sizeof native, "%s%s", *native ? "+" : "", cost_names[kind]);
    hwt_event_take(event, BACKEND_SIMULATOR, native, HWTALLY_MODE_USER);
    v->simulates_branches |= (wanted & branch_costs) != 0;
    v->simulates_caches |= (wanted & ~branch_costs & ~COST(IR)) != 0;
}

int simulated_events_take(hwt_event_list *events, const hwtally_options *options, valgrind *v,
                          hwtally_error *err)
{
    for (hwt_event *event = events->items; event < events->items + events->count; event++) {
        int code = check_name(event, options, err);
        if (code)
            return code;
        if (hwt_portable_is_system(event->portable))
            hwt_event_leave_unsupported(event, "under --simulate this would be Valgrind's own",
                                        "measure it in a run without --simulate");
        else if (!costs_of[event->portable])
            hwt_event_leave_unsupported(event, "Valgrind does not simulate this",
                                        "count instructions, branches or cache misses, or leave "
                                        "out --simulate");
        else if (event->asked_modes & HWTALLY_MODE_KERNEL)
            hwt_event_leave_unsupported(event, "Valgrind simulates only user mode",
                                        "drop the modifier");
        else
            take(event, v);
    }
    return HWTALLY_OK;
}

hwtally_value simulated_value(const hwt_event *event, const costs *counted)
{
    uint64_t count = 0;
    for (size_t kind = 0; kind < COST_KINDS; kind++)
        count += costs_of[event->portable] >> kind & 1 ? counted->of[kind] : 0;
    hwtally_value value = hwt_event_value(event, count);
    hwt_value_degrade(&value, HWTALLY_SIMULATED,
                      "Valgrind counted this on a model of a CPU, in user mode only",
                      "compare it only with other simulated counts");
    return value;
}
