#include "commands/settings.h"

#include "commands/remedy.h"
#include "regions/protocol.h"
#include "simulated/events.h"

#include <string.h>

static subject_kind kind_of_subject(const settings *given)
{
    return is_attached(given)     ? SUBJECT_PROCESS
           : is_of_machine(given) ? SUBJECT_MACHINE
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
                                      given->layout.separator || given->layout.json_lines,
                                      is_switched(given));
}

int check_switching(const settings *given, hwtally_error *err)
{
    const char *option = given->switching.control ? "--control" : "--delay";
    if (!is_switched(given))
        return HWTALLY_OK;
    if (given->simulate)
        return fail_usage(
            err,
            "mark a region for `stat --simulate --regions`, or read one function's "
            "total in `record --simulate --tree`",
            "the simulator gives counts with no times, so %s cannot choose among them", option);
    if (is_collecting(given))
        return fail_usage(err, "leave it out: they already cover only the code that is marked",
                          "the program counts its own %s, which %s cannot switch off",
                          given->regions ? "regions" : "benchmarks", option);
    if (given->per_thread && !is_attached(given))
        return fail_usage(err, "start the program, and give its process id to -p",
                          "a command's threads are known only as they exit, so %s with "
                          "--per-thread needs -p",
                          option);
    if (given->exports.hyperfine_path)
        return fail_usage(err, "use --csv or --json",
                          "hyperfine's format holds the times of whole runs, so it does not go "
                          "with %s",
                          option);
    return HWTALLY_OK;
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
    if (given->benchmarks && (given->layout.interval_ns || given->per_thread ||
                              is_attached(given) || is_of_machine(given)))
        return fail_usage(err, "leave out -I, --per-thread, -p and -a, and -t, -C and -G",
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
    asked.sums_cores = given->all_cpus && !given->per_cpu && !given->cpus && !given->cgroups;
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

/* perf gives the nth name to the nth event, and one name to all the events before it. */
static int choose_cgroup(subject *what, request *asked, const settings *given, hwtally_error *err)
{
    static const char remedy[] =
        "run one hwtally for each cgroup, with one -G NAME after the events";
    const char *names = given->cgroups;
    size_t length = strcspn(names, ","), count = 1, options = 0;
    for (const char *at = names + length; *at; at += length + 1, count++)
        if (strcspn(at + 1, ",") != length || strncmp(at + 1, names, length) != 0)
            return fail_usage(err, remedy,
                              "all events are counted in one cgroup, and -G has several");
    bool has_earlier_events = false, has_later_events = false;
    for (size_t i = 0; i < given->line.option_count; i++) {
        char letter = given->line.options[i].spec->letter;
        options += letter == 'G';
        *(options ? &has_later_events : &has_earlier_events) |= letter == 'e';
    }
    if (!length)
        return fail_usage(err, "leave it out to count the whole machine", "-G names no cgroup");
    if (options > 1 || (has_earlier_events && has_later_events) ||
        (count > 1 && count != asked->named_count))
        return fail_usage(err, remedy,
                          "all events are counted in one cgroup, and this gives -G to only some");
    what->cgroup = hwt_arena_copy_part(&asked->events.arena, names, length);
    return what->cgroup ? HWTALLY_OK : hwt_fail_no_memory(err);
}

static int choose_places(subject *what, request *asked, const settings *given, hwtally_error *err)
{
    int code = id_list_parse(&what->cpus, given->cpus, "-C", &asked->events.arena, err);
    if (!code)
        code = id_list_parse(&what->threads, given->threads, "-t", &asked->events.arena, err);
    return code || !given->cgroups ? code : choose_cgroup(what, asked, given, err);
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
        code = choose_places(&r->subject, asked, given, err);
    if (!code)
        code = runner_set_switching(r, &given->switching, err);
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
