#include "measure/schedule.h"

static bool allocate(schedule *s, request *r, size_t pass_count)
{
    hwt_arena *arena = &r->events.arena;
    s->passes = hwt_arena_array(arena, pass_count, sizeof *s->passes);
    s->places = hwt_arena_array(arena, r->events.count, sizeof *s->places);
    s->family_passes =
        hwt_arena_array(arena, r->metrics ? r->metrics->family_count : 0, sizeof *s->family_passes);
    s->pass_count = s->passes ? pass_count : 0;
    return s->passes && s->places && s->family_passes;
}

static int make_one_pass(schedule *s, request *r, hwtally_error *err)
{
    if (!allocate(s, r, 1))
        return hwt_fail_no_memory(err);
    s->passes[0].reference_event = HWT_NO_ITEM;
    for (size_t i = 0; i < r->events.count; i++) {
        s->places[i].index = i;
        if (!hwt_event_list_add(&s->passes[0].events, &r->events.items[i]))
            return hwt_fail_no_memory(err);
    }
    return HWTALLY_OK;
}

/* An event is reported from its braces' pass, or else from the first that has it. */
static void choose_reporting_passes(schedule *s, const hwt_pass_plan *plan)
{
    for (size_t p = plan->pass_count; p-- > 0;)
        for (size_t i = 0; i < plan->passes[p].count; i++)
            s->places[plan->passes[p].entries[i].event].pass = p;
    for (size_t b = 0; b < plan->bundle_count; b++)
        for (size_t i = 0; !plan->bundles[b].may_split && i < plan->bundles[b].count; i++)
            s->places[plan->bundles[b].events[i]].pass = plan->bundles[b].pass;
}

static bool fill_pass(schedule *s, size_t index, const hwt_pass *planned)
{
    scheduled_pass *pass = &s->passes[index];
    pass->reference_event = HWT_NO_ITEM;
    for (size_t i = 0; i < planned->count; i++) {
        size_t requested = planned->entries[i].event;
        const hwt_event *event =
            hwt_event_list_add(&pass->events, &s->request->events.items[requested]);
        if (!event)
            return false;
        if (s->places[requested].pass == index)
            s->places[requested].index = i;
        bool is_bare = event->portable == HWT_INSTRUCTIONS && !event->asked_modes;
        bool is_all_there_is =
            event->portable == HWT_INSTRUCTIONS && !planned->can_add_instructions;
        if (is_bare || is_all_there_is)
            pass->reference_event = i;
    }
    if (pass->reference_event != HWT_NO_ITEM || !planned->can_add_instructions)
        return true;
    pass->reference_event = pass->events.count;
    return hwt_event_list_add(&pass->events,
                              &(hwt_event){.name = "instructions", .base = "instructions"});
}

int schedule_make(schedule *s, request *r, bool in_passes, bool for_machine, hwtally_error *err)
{
    *s = (schedule){.request = r};
    hwt_pass_plan plan = {0};
    hwtally_error why;
    int code = in_passes ? request_plan_passes(r, for_machine, &plan, &why) : HWTALLY_OK;
    /* With no database there is nothing to plan, and each event will give that as its reason. */
    if (code && code != HWTALLY_ERR_DATABASE && code != HWTALLY_ERR_UNSUPPORTED)
        return hwt_pass_error(err, &why);
    if (code || plan.pass_count <= 1)
        return make_one_pass(s, r, err);

    if (!allocate(s, r, plan.pass_count))
        return hwt_fail_no_memory(err);
    choose_reporting_passes(s, &plan);
    for (size_t p = 0; p < plan.pass_count; p++)
        if (!fill_pass(s, p, &plan.passes[p]))
            return hwt_fail_no_memory(err);
    for (size_t family = 0; r->metrics && family < r->metrics->family_count; family++)
        s->family_passes[family] = plan.bundles[family].pass;
    return HWTALLY_OK;
}

void schedule_free(schedule *s)
{
    for (size_t i = 0; i < s->pass_count; i++)
        hwt_event_list_free(&s->passes[i].events);
    *s = (schedule){0};
}

const hwt_event *schedule_event(const schedule *s, size_t requested)
{
    return &s->passes[s->places[requested].pass].events.items[s->places[requested].index];
}

int schedule_verify(const schedule *s, bool is_strict, bool is_clock_enough, hwtally_error *err)
{
    const hwt_event *first_left = NULL;
    bool any_taken = false;
    for (size_t i = 0; i < s->request->events.count; i++) {
        const hwt_event *event = schedule_event(s, i);
        any_taken |= event->backend && (is_clock_enough || event->portable != HWT_WALL_TIME);
        if (!event->backend && !first_left)
            first_left = event;
    }
    if (!first_left || (any_taken && !is_strict))
        return HWTALLY_OK;
    int code = hwt_pass_error(err, &first_left->why_not);
    hwt_prefix_cause(err, first_left->name);
    if (any_taken || s->request->events.count > 1)
        hwt_prefix_cause(err, any_taken ? "--strict" : "nothing can be measured");
    return code;
}

void schedule_explain(const schedule *s, hwtally_error *err)
{
    if (s->request)
        request_explain(s->request, s->pass_count == 1 ? &s->passes->events : &s->request->events,
                        err);
}
