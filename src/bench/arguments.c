/*
 * Parsing a benchmark program's command line, without getopt, whose state belongs to the program.
 */
#include "base/duration.h"
#include "bench/bench.h"
#include "os/posix.h"
#include "os/user.h"
#include "regions/protocol.h"
#include "simulated/events.h"
#include "simulated/source.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define DEFAULT_EVENTS "cycles,instructions,branch-misses"
enum {
    MAX_EVENTS = 4096,
    DEFAULT_RUNS = 20,
    SIMULATED_RUNS = 3,
    DEFAULT_RUN_MS = 10,
    INTERLEAVED_RUNS = 5,
    INTERLEAVED_RUN_MS = 1,
    NS_PER_MS = 1000000
};

void hwt_bench_print_help(const char *program)
{
    printf("Usage: %s [options]\n\n"
           "  -e, --event EVENTS  what to count besides wall-time and task-clock; events\n"
           "                      that do not fit get further passes\n"
           "                      (default " DEFAULT_EVENTS ")\n"
           "  --filter PATTERN    run the benchmark of this name, or else those whose names\n"
           "                      hold it or match it as a glob; their baselines run too\n"
           "  -r, --repeat N      runs of each benchmark (default %d)\n"
           "  --run-time TIME     how long each run should last (default %dms)\n"
           "  --seed N            repeat the order of variants of a saved result\n"
           "  --json FILE         save the results; - is standard output\n"
           "  --list              name the benchmarks, and run none\n"
           "  -h, --help          show this help\n",
           program, DEFAULT_RUNS, DEFAULT_RUN_MS);
}

typedef struct option {
    const char *letter, *name;
    const char **text;
    hwt_event_list *events;
    uint64_t *duration_ns;
    uint64_t *number, minimum, maximum;
    bool *flag;
} option;

static int store(const option *o, const char *value, hwtally_error *err)
{
    if (!value || !*value)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "--help lists the options", "%s needs a value",
                        o->name);
    if (o->events)
        return hwt_event_list_parse(o->events, value, MAX_EVENTS, err);
    if (o->duration_ns)
        return hwt_parse_duration(value, o->name + strlen("--"), o->duration_ns, err);
    if (o->text) {
        *o->text = value;
        return HWTALLY_OK;
    }
    if (hwt_is_u64(value, 10, o->number) && *o->number >= o->minimum && *o->number <= o->maximum)
        return HWTALLY_OK;
    hwt_set_error(err, HWTALLY_ERR_ARGUMENT, 0, "", "'%.60s' will not do for %s", value, o->name);
    hwt_set_remedy(err, "give a whole number from %" PRIu64 " to %" PRIu64, o->minimum, o->maximum);
    return HWTALLY_ERR_ARGUMENT;
}

/* Returns what follows the option's name in word, or NULL if word is not this option. */
static const char *rest_of(const option *o, const char *word)
{
    size_t length = strlen(o->name);
    const char *rest = NULL;
    if (strncmp(word, o->name, length) == 0 && (!word[length] || word[length] == '='))
        rest = word + length;
    else if (*o->letter && strncmp(word, o->letter, 2) == 0)
        rest = word + 2;
    return rest && *rest && o->flag ? NULL : rest;
}

static bool lists_event(const hwt_event_list *events, hwt_portable_id id)
{
    for (size_t i = 0; i < events->count; i++)
        if (events->items[i].portable == id && !events->items[i].asked_modes)
            return true;
    return false;
}

/*
 * Adds wall-time and task-clock, which work everywhere but under the simulator. On a Mac task-clock
 * shows the cores used.
 */
static int complete_events(hwt_event_list *events, bool is_simulated, hwtally_error *err)
{
    const char *asked = hwt_os_trusted_variable(HWT_BENCHMARK_EVENTS_VARIABLE);
    const char *defaults =
        is_simulated ? HWT_SIMULATED_EVENTS : "wall-time,task-clock," DEFAULT_EVENTS;
    int code = events->count ? HWTALLY_OK
                             : hwt_event_list_parse(events, asked && *asked ? asked : defaults,
                                                    MAX_EVENTS, err);
    for (size_t i = 0; i < events->count; i++)
        if (events->items[i].portable == HWT_PEAK_RSS)
            return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "count page-faults, or use hwtally stat",
                            "%s is the whole program's high-water mark, not one benchmark's",
                            events->items[i].name);
    if (code || is_simulated)
        return code;
    if (!lists_event(events, HWT_WALL_TIME))
        code = hwt_event_list_parse(events, "wall-time", MAX_EVENTS, err);
    if (!code && !lists_event(events, HWT_TASK_CLOCK))
        code = hwt_event_list_parse(events, "task-clock", MAX_EVENTS, err);
    return code;
}

/* Short runs keep the processes of a round close in time. */
static void read_collector_variables(hwt_bench_settings *s)
{
    const char *collector = hwt_os_trusted_variable(HWT_BENCHMARKS_VARIABLE);
    s->collector = collector && *collector ? collector : NULL;
    const char *id = s->collector ? hwt_os_trusted_variable(HWT_BENCHMARK_ID_VARIABLE) : NULL;
    s->reports_names = hwt_same_text(id, HWT_LIST_BENCHMARKS);
    if (!id || !hwt_is_u64(id, 10, &s->only_id))
        return;
    s->runs = INTERLEAVED_RUNS;
    s->run_ns = (uint64_t)INTERLEAVED_RUN_MS * NS_PER_MS;
}

int hwt_bench_parse(hwt_bench_session *session, int argc, char **argv, hwtally_error *err)
{
    hwt_bench_settings *s = &session->settings;
    s->run_ns = (uint64_t)DEFAULT_RUN_MS * NS_PER_MS;
    s->is_simulated = hwt_current_simulation() == HWT_UNDER_SIMULATOR;
    s->runs = s->is_simulated ? SIMULATED_RUNS : DEFAULT_RUNS;
    s->seed = s->is_simulated ? 0 : hwt_os_now() % UINT32_MAX;
    read_collector_variables(s);
    const option options[] = {
        {"-e", "--event", .events = &session->events},
        {"", "--filter", .text = &s->filter},
        {"", "--json", .text = &s->json_path},
        {"-r", "--repeat", .number = &s->runs, .minimum = 1, .maximum = 1000000},
        {"", "--run-time", .duration_ns = &s->run_ns},
        {"", "--seed", .number = &s->seed, .maximum = UINT32_MAX},
        {"", "--list", .flag = &s->lists},
        {"-h", "--help", .flag = &s->wants_help},
    };
    int code = HWTALLY_OK;
    for (int i = 1; i < argc && !code; i++) {
        const char *word = argv[i], *rest = NULL;
        const option *o = NULL;
        for (size_t n = 0; n < HWT_LENGTH(options) && !rest; n++) {
            o = &options[n];
            rest = rest_of(o, word);
        }
        if (!rest)
            return hwt_fail(err, HWTALLY_ERR_ARGUMENT,
                            *word == '-' ? "--help lists the options"
                                         : "put --filter before a name",
                            "unknown option '%.100s'", word);
        s->has_runs |= o->number == &s->runs;
        if (o->flag)
            *o->flag = true;
        else if (*rest)
            code = store(o, rest + (*rest == '='), err);
        else
            code = store(o, ++i < argc ? argv[i] : NULL, err);
    }
    return code ? code : complete_events(&session->events, s->is_simulated, err);
}
