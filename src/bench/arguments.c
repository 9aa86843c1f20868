/* A benchmark program's command line. getopt is left alone, since its state is the program's. */
#include "bench/bench.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define DEFAULT_EVENTS "wall-time,task-clock,cycles,instructions,branch-misses"
enum { DEFAULT_RUNS = 20, DEFAULT_RUN_MS = 10, NS_PER_MS = 1000000 };

void hwt_bench_print_help(const char *program)
{
    printf("Usage: %s [options]\n\n"
           "  -e, --event EVENTS  what to count; events that do not fit get further passes\n"
           "                      (" DEFAULT_EVENTS ")\n"
           "  --filter PATTERN    run only benchmarks whose name holds this, or matches this\n"
           "                      glob, and the baselines that they are compared with\n"
           "  -r, --repeat N      runs of each benchmark (%d)\n"
           "  --run-time MS       how long each run should last (%d)\n"
           "  --seed N            repeat an earlier order of variants\n"
           "  --json FILE         save the results; - is standard output\n"
           "  --list              name the benchmarks, and run none\n"
           "  -h, --help          show this help\n",
           program, DEFAULT_RUNS, DEFAULT_RUN_MS);
}

typedef struct option {
    const char *letter, *name;
    const char **text;
    uint64_t *number, minimum, maximum;
    bool *flag;
} option;

static int store(const option *o, const char *value, hwtally_error *err)
{
    if (!value || !*value)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT, "--help lists the options", "%s needs a value",
                        o->name);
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

int hwt_bench_parse(hwt_bench_settings *s, int argc, char **argv, hwtally_error *err)
{
    uint64_t run_ms = DEFAULT_RUN_MS;
    s->events = DEFAULT_EVENTS;
    s->runs = DEFAULT_RUNS;
    const option options[] = {
        {"-e", "--event", .text = &s->events},
        {"", "--filter", .text = &s->filter},
        {"", "--json", .text = &s->json_path},
        {"-r", "--repeat", .number = &s->runs, .minimum = 1, .maximum = 1000000},
        {"", "--run-time", .number = &run_ms, .minimum = 1, .maximum = 3600000},
        {"", "--seed", .number = &s->seed, .maximum = UINT32_MAX},
        {"", "--list", .flag = &s->lists},
        {"-h", "--help", .flag = &s->wants_help},
    };
    int code = HWTALLY_OK;
    for (int i = 1; i < argc && !code; i++) {
        const char *word = argv[i];
        size_t length = strcspn(word, "=");
        const option *o = options;
        while (o < options + HWT_LENGTH(options) && !(*word && strcmp(word, o->letter) == 0) &&
               !(length == strlen(o->name) && strncmp(word, o->name, length) == 0))
            o++;
        if (o == options + HWT_LENGTH(options) || (o->flag && word[length]))
            return hwt_fail(err, HWTALLY_ERR_ARGUMENT,
                            *word == '-' ? "--help lists the options"
                                         : "put --filter before a name",
                            "unknown option '%.100s'", word);
        if (o->flag)
            *o->flag = true;
        else
            code = store(o, word[length] ? word + length + 1 : ++i < argc ? argv[i] : NULL, err);
    }
    s->run_ns = run_ms * NS_PER_MS;
    return code;
}
