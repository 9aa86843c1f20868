#include "events/event.h"

#include <stdlib.h>
#include <string.h>

hwt_event *hwt_event_list_add(hwt_event_list *list, const hwt_event *request)
{
    hwt_event event = {
        .name = hwt_arena_copy(&list->arena, request->name),
        .base = hwt_arena_copy(&list->arena, request->base),
        .asked_modes = request->asked_modes,
        .precision = request->precision,
        .group = request->group,
        .portable = hwt_portable_find(request->base),
        .counter = -1,
    };
    bool is_renamed = request->spelling && strcmp(request->spelling, request->name) != 0;
    event.spelling = is_renamed ? hwt_arena_copy(&list->arena, request->spelling) : event.name;
    if (!event.name || !event.base || !event.spelling)
        return NULL;
    event.unit = hwt_portable_get(event.portable)->unit;
    if ((list->count & (list->count - 1)) == 0) {
        hwt_event *items = realloc(list->items, (list->count ? 2 * list->count : 1) * sizeof event);
        if (!items)
            return NULL;
        list->items = items;
    }
    if (event.group > list->group_count)
        list->group_count = event.group;
    list->items[list->count] = event;
    return &list->items[list->count++];
}

void hwt_event_list_free(hwt_event_list *list)
{
    free(list->items);
    hwt_arena_free(&list->arena);
    *list = (hwt_event_list){0};
}

int hwt_event_list_verify(const hwt_event_list *list, uint32_t flags, hwtally_error *err)
{
    const hwt_event *first_left = NULL;
    bool any_taken = false;
    for (size_t i = 0; i < list->count; i++) {
        const hwt_event *event = &list->items[i];
        int code = event->why_not.code;
        if (event->backend)
            any_taken = true;
        else if (code == HWTALLY_ERR_UNKNOWN_EVENT || code == HWTALLY_ERR_SYNTAX)
            return hwt_pass_error(err, &event->why_not);
        else if (!first_left)
            first_left = event;
    }
    if (!first_left || ((flags & HWTALLY_ALLOW_MISSING) && any_taken))
        return HWTALLY_OK;
    int code = hwt_pass_error(err, &first_left->why_not);
    if (!(flags & HWT_CAUSE_WITHOUT_NAME))
        hwt_prefix_cause(err, first_left->name);
    return code;
}

void hwt_event_take(hwt_event *event, uint32_t backend, const char *native, uint32_t modes)
{
    event->backend = backend;
    event->modes = modes;
    event->read_method = HWTALLY_READ_SYSCALL;
    event->why_not.code = HWTALLY_OK;
    hwt_copy(event->native, sizeof event->native, native);
}

void hwt_event_leave(hwt_event *event, const hwtally_error *why)
{
    event->backend = 0;
    event->modes = 0;
    event->counter = -1;
    if (!event->why_not.code)
        event->why_not = *why;
}

void hwt_event_leave_unsupported(hwt_event *event, const char *cause, const char *remedy)
{
    hwtally_error why;
    hwt_set_error(&why, HWTALLY_ERR_UNSUPPORTED, 0, remedy, "%s", cause);
    hwt_event_leave(event, &why);
}

int hwt_event_reject(hwt_event *event, const hwtally_error *why, hwtally_error *err)
{
    event->why_not = *why;
    return hwt_pass_error(err, why);
}

bool hwt_event_accepts_modes(hwt_event *event, uint32_t modes)
{
    if (!event->asked_modes || event->asked_modes == modes)
        return true;
    hwt_event_leave_unsupported(event, "this event cannot be split into user and kernel mode",
                                event->portable == HWT_TASK_CLOCK ? "use user-time or system-time"
                                                                  : "drop the modifier");
    return false;
}

int hwt_fail_unknown_event(hwtally_error *err, hwt_suggestions *suggestions)
{
    char remedy[sizeof err->remedy];
    hwt_portable_suggest(suggestions);
    if (!hwt_suggestions_text(suggestions, remedy, sizeof remedy))
        hwt_copy(remedy, sizeof remedy, "`hwtally list` shows the events of this machine");
    return hwt_fail(err, HWTALLY_ERR_UNKNOWN_EVENT, remedy, "unknown event '%.255s'",
                    suggestions->wanted);
}

hwtally_value hwt_event_value(const hwt_event *event, uint64_t count)
{
    if (!event->backend)
        return (hwtally_value){.reason = event->why_not.cause, .remedy = event->why_not.remedy};
    hwtally_value value = {
        .count = count, .coverage = 1, .status = HWTALLY_EXACT, .modes = (uint16_t)event->modes};
    if (event->includes_valgrind)
        hwt_value_degrade(&value, HWTALLY_ESTIMATED,
                          "under --simulate this includes Valgrind's own work",
                          "measure it in a run without --simulate");
    return value;
}

void hwt_value_degrade(hwtally_value *value, uint32_t status, const char *reason,
                       const char *remedy)
{
    static const int trust[] = {[HWTALLY_UNAVAILABLE] = 0,
                                [HWTALLY_PARTIAL] = 1,
                                [HWTALLY_ESTIMATED] = 2,
                                [HWTALLY_SIMULATED] = 3,
                                [HWTALLY_EXACT] = 4};
    if (trust[status] >= trust[value->status])
        return;
    if (status == HWTALLY_UNAVAILABLE)
        *value = (hwtally_value){0};
    value->status = status;
    value->reason = reason;
    value->remedy = remedy;
}
