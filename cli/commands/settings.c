#include "commands/settings.h"

#include "commands/remedy.h"
#include "regions/protocol.h"
#include "simulated/events.h"

#include <string.h>

static subject_kind kind_of_subject(const settings *given)
{
    return given->pid                          ? SUBJECT_PROCESS
           : given->all_cpus || given->per_cpu ? SUBJECT_MACHINE
                                               : SUBJECT_COMMAND;
}

const char *default_events(const settings *given)
{
    /* Choosing them can take questions to the kernel. */
    if (given->request.events.count || given->request.metrics.count)
        return NULL;
    if (given->simulate)
        return HWT_SIMULATED_EVENTS;
    return is_collecting(given)
               ? hwt_default_region_events()
               : meter_default_events(kind_of_subject(given),
                                      given->layout.separator || given->layout.json_lines);
}

int check_collecting(const settings *given, hwtally_error *err)
{
    const char *option = given->benchmarks ? "--benchmarks" : "--regions";
    if (given->regions && given->benchmarks)
        return fail_usage(err, "run once for each", "--regions does not go with --benchmarks");
    if (!is_collecting(given))
        return HWTALLY_OK;
    if (given->passes)
        return fail_usage(err, "count fewer events, and run again for the rest",
                          "%s does not go with --passes", option);
    if (given->layout.separator || given->layout.json_lines)
        return fail_usage(err, "use --csv FILE or --json FILE",
                          "perf's layouts have no place for %s", option + strlen("--"));
    if (given->benchmarks && (given->layout.interval_ns || given->per_thread || given->pid ||
                              given->all_cpus || given->per_cpu))
        return fail_usage(err, "leave out -I, --per-thread, -p and -a",
                          "--benchmarks reports only what the program's harness counts");
    return HWTALLY_OK;
}

int read_request(request *r, const settings *given, const char *default_events, hwtally_error *err)
{
    request_options asked = given->request;
    asked.default_events = default_events;
    asked.is_simulated = given->simulate;
    for (size_t i = 0; i < given->line.option_count; i++)
        asked.detail += given->line.options[i].spec->offset == offsetof(settings, is_detailed);
    asked.sums_cores = given->all_cpus && !given->per_cpu;
    return request_read(r, &asked, err);
}

static int request_for_exports(request *r, const settings *given, hwtally_error *err)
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

int open_runner(runner *r, request *asked, const settings *given, hwtally_error *err)
{
    r->subject = (subject){.kind = kind_of_subject(given),
                           .pid = (pid_t)given->pid,
                           .launcher = r->subject.launcher,
                           .in_parts = given->per_thread || given->per_cpu,
                           .has_regions = is_collecting(given),
                           .is_simulated = given->simulate,
                           .simulator = given->simulator,
                           .variables = given->variables};
    r->timeout_ns = given->timeout_ns;
    /* The whole command needs something to count, if the regions take every counter. */
    int code = is_collecting(given) && !given->simulate ? request_also(asked, "wall-time", err)
                                                        : HWTALLY_OK;
    if (!code)
        code = request_for_exports(asked, given, err);
    if (!code)
        code = schedule_make(r->schedule, asked, given->passes && !given->simulate,
                             r->subject.kind == SUBJECT_MACHINE, err);
    if (!code)
        code = runner_open(r, given->strict && !is_collecting(given), err);
    if (!code && given->benchmarks && given->simulate && !r->meter->has_records)
        code =
            fail_usage(err, "use hwtally's own simulator; `hwtally doctor` says if it is missing",
                       "benchmarks cannot read their counts under Callgrind");
    if (!code && given->strict && is_collecting(given))
        code = collector_check_strict(r->schedule, err);
    if (code) {
        schedule_explain(r->schedule, err);
        suggest_simulation(given, asked, err);
    }
    for (size_t pass = 0; pass < r->schedule->pass_count; pass++)
        for (size_t i = 0; i < r->schedule->passes[pass].events.count; i++)
            suggest_simulation(given, asked, &r->schedule->passes[pass].events.items[i].why_not);
    return code;
}
