/* The public calls that describe a handle and its events. */
#include "base/sized.h"
#include "counters/handle.h"

int hwtally_describe(const hwtally_counters *counters, size_t index, hwtally_event_info *info,
                     hwtally_error *err)
{
    if (index >= hwtally_event_count(counters))
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "use an index below hwtally_event_count",
                        "the handle has no event %zu", index);
    const hwt_event *event = &counters->events.items[index];
    hwtally_event_info full = {
        .name = event->name,
        .unit = hwt_unit_name(event->unit),
        .counter = event->counter,
        .backend = event->backend,
        .modes = event->modes,
    };
    if (event->backend) {
        full.native = event->native;
        full.read_method = event->read_method;
    } else {
        full.error = event->why_not.code;
        full.reason = event->why_not.cause;
        full.remedy = event->why_not.remedy;
    }
    return hwt_sized_export(info, &full, sizeof full, "hwtally_event_info", err);
}

size_t hwtally_event_count(const hwtally_counters *counters)
{
    return counters ? counters->events.count : 0;
}

int hwtally_event_index(const hwtally_counters *counters, const char *name)
{
    for (size_t i = 0; name && i < hwtally_event_count(counters); i++)
        if (hwt_equal_fold(counters->events.items[i].name, name))
            return (int)i;
    return -1;
}

uint32_t hwtally_backend(const hwtally_counters *counters)
{
    return counters ? counters->sources[0]->backend : HWTALLY_BACKEND_AUTO;
}

int hwtally_is_running(const hwtally_counters *counters)
{
    return counters && counters->running &&
           atomic_load(counters->mark_word) == counters->owner_mark;
}

const char *hwtally_status_name(uint32_t status)
{
    static const char *const names[] = {"unavailable", "exact", "estimated", "simulated",
                                        "partial"};
    return status < HWT_LENGTH(names) ? names[status] : "unknown";
}

const char *hwtally_backend_name(uint32_t backend)
{
    static const char *const names[] = {"auto",    "perf_event", "kpc",
                                        "recount", "system",     "simulator"};
    return backend < HWT_LENGTH(names) ? names[backend] : "unknown";
}
