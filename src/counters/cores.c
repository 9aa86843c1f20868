#include "counters/cores.h"

#include "base/sized.h"
#include "counters/handle.h"
#include "os/side_stack.h"

bool hwt_handle_can_split(const hwtally_counters *counters)
{
    for (size_t i = 0; i < counters->source_count; i++)
        if (counters->sources[i]->ops->split)
            return true;
    return false;
}

void hwt_handle_split(const hwtally_counters *counters, const hwtally_snapshot *before,
                      const hwtally_snapshot *after, size_t index, hwtally_core_split *split)
{
    split->part_count = 0;
    for (size_t i = 0; i < counters->source_count; i++) {
        const hwt_source *source = counters->sources[i];
        if (source->ops->split && source->backend == counters->events.items[index].backend)
            source->ops->split(source, before->opaque + source->offset,
                               after->opaque + source->offset, index, split);
    }
}

typedef struct split_call {
    hwtally_counters *counters;
    const hwtally_snapshot *before, *after;
    size_t index;
    hwtally_core_split found;
    hwtally_error *err;
} split_call;

static int find_split(void *context)
{
    split_call *call = context;
    hwtally_value values[HWTALLY_MAX_EVENTS];
    int code = hwtally_delta(call->counters, call->before, call->after, values, HWTALLY_MAX_EVENTS,
                             call->err);
    if (code)
        return code;
    if (call->index >= call->counters->events.count)
        return hwt_fail(call->err, HWTALLY_ERR_ARGUMENT, "pass an index below hwtally_event_count",
                        "there is no event %zu: the handle has %zu", call->index,
                        call->counters->events.count);
    const hwtally_value *value = &values[call->index];
    if (value->status != HWTALLY_UNAVAILABLE)
        hwt_handle_split(call->counters, call->before, call->after, call->index, &call->found);
    if (!call->found.part_count && value->has_core_split)
        call->found =
            (hwtally_core_split){.part_count = 2,
                                 .parts = {{"Performance", value->count - value->efficiency_count},
                                           {"Efficiency", value->efficiency_count}}};
    return HWTALLY_OK;
}

int hwtally_delta_by_core(hwtally_counters *counters, const hwtally_snapshot *before,
                          const hwtally_snapshot *after, size_t index, hwtally_core_split *split,
                          hwtally_error *err)
{
    split_call call = {counters, before, after, index, {0}, err};
    int code = hwt_os_on_side_stack(find_split, &call);
    int export_code = hwt_sized_export(split, &call.found, sizeof call.found, "hwtally_core_split",
                                       code ? NULL : err);
    return code ? code : export_code;
}
