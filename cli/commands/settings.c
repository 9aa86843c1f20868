#include "commands/settings.h"

#include "regions/protocol.h"

const char *default_events(const settings *given, subject_kind kind)
{
    /* Choosing them can take questions to the kernel. */
    if (given->request.events.count || given->request.metrics.count)
        return NULL;
    if (given->simulate)
        return SIMULATED_EVENTS;
    return given->regions
               ? hwt_default_region_events()
               : meter_default_events(kind, given->layout.separator || given->layout.json_lines);
}

int read_request(request *r, const settings *given, const char *default_events, hwtally_error *err)
{
    request_options asked = given->request;
    asked.default_events = default_events;
    asked.sums_cores = given->all_cpus && !given->per_cpu;
    return request_read(r, &asked, err);
}

int request_for_exports(request *r, const settings *given, hwtally_error *err)
{
    static const char *const times[] = {"wall-time", "user-time", "system-time"};
    if (given->simulate && given->exports.hyperfine_path)
        return fail_usage(err, "use --bencher or --github-benchmark, which hold counts",
                          "hyperfine's format holds wall times, and --simulate has none");
    int code = HWTALLY_OK;
    for (size_t i = 0; given->exports.hyperfine_path && i < HWT_LENGTH(times) && !code; i++)
        code = request_also(r, times[i], err);
    return code;
}
