#include "measure/darwin/kpc_passes.h"

#include "support/errors.h"

#include <stdlib.h>

int kpc_passes_plan(kpc_passes *k, schedule *s, bool takes_fixed, hwtally_error *err)
{
    hwtally_options options = s->request->options;
    options.backend = takes_fixed ? HWTALLY_BACKEND_KPC : HWTALLY_BACKEND_AUTO;
    k->plans = calloc(s->pass_count, sizeof *k->plans);
    int code = k->plans ? HWTALLY_OK : hwt_fail_no_memory(err);
    for (; k->count < s->pass_count && !code; k->count++) {
        hwt_kpc_plan *plan = &k->plans[k->count];
        code = hwt_kpc_plan_make(plan, &s->passes[k->count].events, &options, err);
        /* Hundreds of passes would otherwise each keep a database. */
        hwtally_catalog_close(plan->handles.catalog);
        plan->handles.catalog = NULL;
    }
    if (code == HWTALLY_ERR_TOO_MANY)
        hwt_set_remedy(err, "count fewer, or add --passes to rerun the command for the rest; "
                            "`hwtally plan` shows how");
    return code;
}

bool kpc_passes_have_events(const kpc_passes *k)
{
    for (size_t i = 0; i < k->count; i++)
        if (k->plans[i].request.counters)
            return true;
    return false;
}

static int stop(kpc_passes *k, hwtally_error *err)
{
    int code = k->running ? hwt_lease_leave(&k->share, err) : HWTALLY_OK;
    k->running = NULL;
    return code;
}

int kpc_passes_select(kpc_passes *k, size_t pass, hwtally_error *err)
{
    hwt_kpc_plan *plan = &k->plans[pass];
    if (k->running == plan && hwt_lease_check(&k->share, NULL) == HWTALLY_OK)
        return HWTALLY_OK;
    int code = stop(k, err);
    if (code || !plan->request.counters)
        return code;
    code = hwt_kpc_plan_start(plan, &k->share, err);
    k->running = code ? NULL : plan;
    return code;
}

int kpc_passes_try(kpc_passes *k, hwtally_error *err)
{
    int code = HWTALLY_OK;
    for (size_t pass = k->count; pass-- > 0 && !code;)
        code = kpc_passes_select(k, pass, err);
    return code;
}

void kpc_passes_give_up(kpc_passes *k, const hwtally_error *why)
{
    stop(k, NULL);
    for (size_t pass = 0; pass < k->count; pass++) {
        hwt_kpc_plan *plan = &k->plans[pass];
        for (size_t i = 0; i < plan->events->count; i++)
            if (plan->events->items[i].backend == HWTALLY_BACKEND_KPC)
                hwt_event_leave(&plan->events->items[i], why);
        plan->request.counters = 0;
    }
}

uint32_t kpc_passes_counter_count(const kpc_passes *k)
{
    return k->share.kpc.fixed_count + k->share.kpc.configurable_count;
}

void kpc_passes_degrade(const kpc_passes *k, hwtally_value *values, uint32_t status,
                        const char *reason, const char *remedy)
{
    for (size_t i = 0; k->running && i < k->running->events->count; i++)
        if (k->running->counter_of[i] >= 0)
            hwt_value_degrade(&values[i], status, reason, remedy);
}

void kpc_passes_close(kpc_passes *k)
{
    hwtally_error err;
    if (stop(k, &err))
        complain(&err);
    for (size_t i = 0; i < k->count; i++)
        hwt_kpc_plan_free(&k->plans[i]);
    free(k->plans);
    *k = (kpc_passes){0};
}
