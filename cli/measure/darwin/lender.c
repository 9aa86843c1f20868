#include "measure/darwin/lender.h"

#include "apple/machine.h"
#include "measure/darwin/trace.h"
#include "measure/meter.h"
#include "support/invoker.h"

#include <errno.h>
#include <string.h>

static int fail_trace_held(hwtally_error *err)
{
    return hwt_fail(
        err, HWTALLY_ERR_BUSY, "quit Instruments or the other profiler, or add --keep-root",
        "another process holds the kernel's trace, through which the counters are lent");
}

/* The kernel would let root take over another tool's blessing, and so end that tool's trace. */
static int check_can_bless(hwtally_error *err)
{
    char name[64];
    return invoker_get() && hwt_trace_holder(name, sizeof name) ? fail_trace_held(err) : HWTALLY_OK;
}

int lender_open(lender *l, const schedule *s, char *warning, size_t warning_size,
                hwtally_error *err)
{
    const hwt_event_list *events = &s->passes[0].events;
    for (size_t i = 0; i < events->count; i++)
        if (!hwt_event_list_add(&l->pass.events, &events->items[i]))
            return hwt_fail_no_memory(err);
    schedule lent = {.request = s->request, .passes = &l->pass, .pass_count = 1};
    int code = kpc_passes_plan(&l->kpc, &lent, false, err);
    if (code == HWTALLY_ERR_TOO_MANY)
        hwt_set_remedy(err,
                       "count fewer, and run again for the rest; `hwtally plan` shows what fits");
    hwtally_error *why = &l->refusal;
    if (!code && kpc_passes_have_events(&l->kpc) &&
        (check_can_bless(why) || kpc_passes_try(&l->kpc, why))) {
        kpc_passes_give_up(&l->kpc, why);
        hwt_format(warning, warning_size, "%s, so only what needs no root was measured",
                   why->cause);
    }
    return code;
}

void lender_close(lender *l)
{
    trace_end_blessing();
    kpc_passes_close(&l->kpc);
    hwt_event_list_free(&l->pass.events);
}

void lender_explain(const lender *l, hwt_event_list *events)
{
    for (size_t i = 0; i < events->count; i++) {
        const hwt_event *lent = &l->pass.events.items[i];
        if (events->items[i].backend)
            continue;
        if (lent->backend)
            leave_to_regions(&events->items[i]);
        else if (lent->why_not.code)
            hwt_event_leave(&events->items[i], &lent->why_not);
    }
}

/* The command cannot tell why it was lent nothing, and would ask for the sudo that it was run with.
 */
void lender_amend(const lender *l, hwt_measurements *regions)
{
    const hwt_event_list *lent = &l->pass.events;
    for (size_t r = 0; l->refusal.code && r < regions->count; r++) {
        hwt_measurement *region = &regions->items[r];
        for (size_t i = 0; i < region->event_count && i < lent->count; i++) {
            hwt_tally *tally = &region->events[i];
            if (tally->divisor || lent->items[i].why_not.code != l->refusal.code ||
                strcmp(tally->name, lent->items[i].name) != 0)
                continue;
            tally->reason = l->refusal.cause;
            tally->remedy = l->refusal.remedy;
        }
        lender_amend(l, &region->threads);
    }
}

int lender_wrap(lender *l, const program *p, const program **wrapped, hwtally_error *err)
{
    *wrapped = p;
    if (!kpc_passes_have_events(&l->kpc))
        return HWTALLY_OK;
    int code = kpc_passes_select(&l->kpc, 0, err);
    if (code)
        return code;
    hwt_lease_export loan;
    char variable[HWT_LEASE_TEXT_SIZE];
    hwt_lease_describe(&loan);
    hwt_lease_export_format(&loan, variable);
    hwt_arena *arena = &l->pass.events.arena;
    l->wrapped = *p;
    l->wrapped.variables = (hwt_strings){0};
    for (size_t i = 0; i < p->variables.count; i++)
        hwt_strings_add(arena, &l->wrapped.variables, p->variables.items[i]);
    hwt_strings_add(arena, &l->wrapped.variables, variable);
    *wrapped = &l->wrapped;
    return arena->failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
}

/* A command that stays root needs no blessing. */
int lender_bless(const lender *l, pid_t child, hwtally_error *err)
{
    if (!l->kpc.running || !invoker_get())
        return HWTALLY_OK;
    int code = check_can_bless(err);
    if (code)
        return code;
    int error = trace_bless(child);
    if (error == EBUSY)
        return fail_trace_held(err);
    if (error)
        return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, "add --keep-root",
                              "the command cannot be lent the counters");
    return HWTALLY_OK;
}
