#include "counters/system.h"

#include "events/platform.h"

#include <stdlib.h>
#include <string.h>

typedef struct system_source {
    hwt_source base;
    const hwt_event_list *events;
    bool whole_process, needs_wall_time, needs_cpu_time, needs_usage;
    bool has_process_usage; /* thread scope, on a system that keeps usage only for processes */
    uint64_t shared_reads;
} system_source;

static bool comes_from_usage(hwt_portable_id id)
{
    return id >= HWT_USER_TIME && id <= HWT_PEAK_RSS && id != HWT_CPU_MIGRATIONS;
}

static void explain_leftover(hwt_event *event)
{
    char cause[96];
    if (event->portable == HWT_ENERGY || event->portable == HWT_CPU_MIGRATIONS) {
        hwt_format(cause, sizeof cause, "%s does not report this for a thread or a process",
                   hwt_platform.name);
        hwt_event_leave_unsupported(event, cause, "leave it out on this system");
    } else {
        hwt_event_leave_unsupported(event, "the chosen back end cannot count this event",
                                    "use HWTALLY_BACKEND_AUTO");
    }
}

size_t hwt_system_take(hwt_event_list *events, const char *cpu_time_call, const char *usage_call)
{
    size_t taken = 0;
    for (size_t i = 0; i < events->count; i++) {
        hwt_event *event = &events->items[i];
        if (event->backend)
            continue;
        const char *call = comes_from_usage(event->portable) ? usage_call : NULL;
        if (event->portable == HWT_WALL_TIME)
            call = "clock_gettime";
        else if (event->portable == HWT_TASK_CLOCK)
            call = cpu_time_call;
        uint32_t modes = hwt_portable_modes(event->portable);
        if (!call) {
            explain_leftover(event);
        } else if (hwt_event_accepts_modes(event, modes)) {
            hwt_event_take(event, HWTALLY_BACKEND_SYSTEM, call, modes);
            taken++;
        }
    }
    return taken;
}

static uint64_t total_of(hwt_portable_id id, const hwt_system_reading *reading)
{
    switch (id) {
    case HWT_WALL_TIME:
        return reading->wall_ns;
    case HWT_TASK_CLOCK:
        return reading->cpu_ns;
    case HWT_USER_TIME:
        return reading->usage.user_ns;
    case HWT_SYSTEM_TIME:
        return reading->usage.system_ns;
    case HWT_PAGE_FAULTS:
        return reading->usage.minor_faults + reading->usage.major_faults;
    case HWT_MINOR_FAULTS:
        return reading->usage.minor_faults;
    case HWT_MAJOR_FAULTS:
        return reading->usage.major_faults;
    case HWT_CONTEXT_SWITCHES:
        return reading->usage.context_switches;
    default:
        return reading->usage.peak_rss_bytes;
    }
}

void hwt_system_values(const hwt_event_list *events, const hwt_system_reading *before,
                       const hwt_system_reading *after, hwtally_value *values)
{
    for (size_t i = 0; i < events->count; i++) {
        const hwt_event *event = &events->items[i];
        if (event->backend != HWTALLY_BACKEND_SYSTEM)
            continue;
        uint64_t start = event->portable == HWT_PEAK_RSS ? 0 : total_of(event->portable, before);
        uint64_t end = total_of(event->portable, after);
        values[i] = hwt_event_value(event, end - start);
        if (end < start)
            hwt_value_degrade(&values[i], HWTALLY_UNAVAILABLE, "the system's total went down",
                              "take the two snapshots one after the other");
        if (end > start && after->shared_reads != before->shared_reads &&
            comes_from_usage(event->portable) && event->portable != HWT_PEAK_RSS)
            hwt_value_degrade(&values[i], HWTALLY_ESTIMATED,
                              "macOS keeps this for a whole process, so it includes the other "
                              "threads' share",
                              "measure before the program starts a thread, or take the whole "
                              "program's from `hwtally stat`");
    }
}

static int system_read(hwt_source *base, hwtally_snapshot *snapshot)
{
    system_source *source = (system_source *)base;
    hwt_system_reading reading = {0};
    int error = 0;
    if (source->needs_wall_time)
        reading.wall_ns = hwt_os_now();
    if (source->needs_cpu_time)
        error = hwt_os_cpu_time(source->whole_process, &reading.cpu_ns);
    if (source->needs_usage && !error)
        error =
            hwt_os_own_usage(source->whole_process || source->has_process_usage, &reading.usage);
    if (source->needs_usage && source->has_process_usage && hwt_platform.is_threaded())
        reading.shared_reads = ++source->shared_reads;
    memcpy(snapshot->opaque + base->offset, &reading, sizeof reading);
    return error ? hwt_snapshot_fail(snapshot, HWTALLY_ERR_SYSTEM, error) : HWTALLY_OK;
}

static void system_delta(const hwt_source *base, const uint64_t *before, const uint64_t *after,
                         hwtally_value *values)
{
    hwt_system_reading readings[2];
    memcpy(&readings[0], before, sizeof readings[0]);
    memcpy(&readings[1], after, sizeof readings[1]);
    hwt_system_values(((const system_source *)base)->events, &readings[0], &readings[1], values);
}

static void system_close(hwt_source *base, bool forked)
{
    (void)forked;
    free(base);
}

int hwt_system_open(hwt_event_list *events, const hwtally_options *options, hwt_source **result,
                    hwtally_error *err)
{
    static const hwt_source_ops ops = {.delta = system_delta, .close = system_close};
    bool whole_process = options->scope == HWTALLY_SCOPE_PROCESS;
    if (!hwt_system_take(events, "clock_gettime", "getrusage"))
        return HWTALLY_OK;

    system_source *source = calloc(1, sizeof *source);
    if (!source)
        return hwt_fail_no_memory(err);
    source->base = (hwt_source){.read = system_read,
                                .words = sizeof(hwt_system_reading) / sizeof(uint64_t),
                                .ops = &ops,
                                .backend = HWTALLY_BACKEND_SYSTEM};
    source->events = events;
    source->whole_process = whole_process;
    source->has_process_usage = !whole_process && hwt_platform.is_threaded;
    for (size_t i = 0; i < events->count; i++) {
        hwt_portable_id id = events->items[i].portable;
        if (events->items[i].backend != HWTALLY_BACKEND_SYSTEM)
            continue;
        source->needs_wall_time |= id == HWT_WALL_TIME;
        source->needs_usage |= comes_from_usage(id);
        /* Asking for CPU time also brings the times that getrusage reports up to date. */
        source->needs_cpu_time |= hwt_portable_is_cpu_time(id);
    }
    *result = &source->base;
    return HWTALLY_OK;
}
