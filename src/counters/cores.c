#include "counters/cores.h"

#include "base/sized.h"
#include "counters/handle.h"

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

int hwtally_delta_by_core(hwtally_counters *counters, const hwtally_snapshot *before,
                          const hwtally_snapshot *after, size_t index, hwtally_core_split *split,
                          hwtally_error *err)
{
    hwtally_value values[HWTALLY_MAX_EVENTS];
    hwtally_core_split found = {0};
    int code = hwtally_delta(counters, before, after, values, HWTALLY_MAX_EVENTS, err);
    if (!code && index >= counters->events.count)
        code = hwt_fail(err, HWTALLY_ERR_ARGUMENT, "pass an index below hwtally_event_count",
                        "there is no event %zu: the handle has %zu", index, counters->events.count);
    if (!code && values[index].status != HWTALLY_UNAVAILABLE)
        hwt_handle_split(counters, before, after, index, &found);
    if (!code && !found.part_count && values[index].has_core_split) {
        uint64_t efficiency = values[index].efficiency_count;
        found = (hwtally_core_split){.part_count = 2,
                                     .parts = {{"Performance", values[index].count - efficiency},
                                               {"Efficiency", efficiency}}};
    }
    int export_code =
        hwt_sized_export(split, &found, sizeof found, "hwtally_core_split", code ? NULL : err);
    return code ? code : export_code;
}
