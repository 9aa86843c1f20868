#include "measure/darwin/shared_counters.h"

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
static int check_trace_is_free(hwtally_error *err)
{
    char name[64];
    return invoker_get() && hwt_trace_holder(name, sizeof name) ? fail_trace_held(err) : HWTALLY_OK;
}

int shared_counters_open(shared_counters *l, const schedule *s, char *warning, size_t warning_size,
                         hwtally_error *err)
{
    const hwt_event_list *events = &s->passes[0].events;
    for (size_t i = 0; i < events->count; i++)
        if (!hwt_event_list_add(&l->pass.events, &events->items[i]))
            return hwt_fail_no_memory(err);
    schedule shared = {.request = s->request, .passes = &l->pass, .pass_count = 1};
    int code = kpc_passes_plan(&l->kpc, &shared, false, err);
    if (code == HWTALLY_ERR_TOO_MANY)
        hwt_set_remedy(err,
                       "count fewer, and run again for the rest; `hwtally plan` shows what fits");
    hwtally_error *why = &l->refusal;
    if (!code && kpc_passes_have_events(&l->kpc) &&
        (check_trace_is_free(why) || kpc_passes_try(&l->kpc, why))) {
        kpc_passes_give_up(&l->kpc, why);
        hwt_format(warning, warning_size, "%s, so only what needs no root was measured",
                   why->cause);
    }
    return code;
}

void shared_counters_close(shared_counters *l)
{
    trace_end_blessing();
    kpc_passes_close(&l->kpc);
    hwt_event_list_free(&l->pass.events);
}

void shared_counters_explain(const shared_counters *l, hwt_event_list *events)
{
    for (size_t i = 0; i < events->count; i++) {
        const hwt_event *shared = &l->pass.events.items[i];
        if (events->items[i].backend)
            continue;
        if (shared->backend)
            leave_to_regions(&events->items[i]);
        else if (shared->why_not.code)
            hwt_event_leave(&events->items[i], &shared->why_not);
    }
}

/* The command's library cannot know the cause, and would advise sudo although sudo was used. */
void shared_counters_amend(const shared_counters *l, hwt_measurements *regions)
{
    const hwt_event_list *shared = &l->pass.events;
    for (size_t r = 0; l->refusal.code && r < regions->count; r++) {
        hwt_measurement *region = &regions->items[r];
        for (size_t i = 0; i < region->event_count && i < shared->count; i++) {
            hwt_tally *tally = &region->events[i];
            if (tally->divisor || shared->items[i].why_not.code != l->refusal.code ||
                strcmp(tally->name, shared->items[i].name) != 0)
                continue;
            tally->reason = l->refusal.cause;
            tally->remedy = l->refusal.remedy;
        }
        shared_counters_amend(l, &region->threads);
    }
}

int shared_counters_wrap(shared_counters *l, const program *p, const program **wrapped,
                         hwtally_error *err)
{
    *wrapped = p;
    if (!kpc_passes_have_events(&l->kpc))
        return HWTALLY_OK;
    int code = kpc_passes_select(&l->kpc, 0, err);
    if (code)
        return code;
    hwt_lease_export lease;
    char variable[HWT_LEASE_TEXT_SIZE];
    hwt_lease_describe(&lease);
    hwt_lease_export_format(&lease, variable);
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
int shared_counters_allow(const shared_counters *l, pid_t child, hwtally_error *err)
{
    if (!l->kpc.running || !invoker_get())
        return HWTALLY_OK;
    int code = check_trace_is_free(err);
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
