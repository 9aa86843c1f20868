#include "formats/results_reader.h"

#include "formats/causes_json.h"
#include "formats/profile_reader.h"
#include "results/cores.h"

#include <hwtally/regions.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MILLION = 1000000 };

/* Both are looked up by name, one by one. hwtally adds a few metrics to the 256 that it takes. */
enum { MOST_SAVED_EVENTS = 4096, MOST_SAVED_METRICS = 512 };

#define REQUIRED SIZE_MAX
#define READ_WORD(r, object, key, words, fallback) \
    read_word(r, object, key, words, HWT_LENGTH(words), fallback)

static const char *const statuses[] = {"unavailable", "exact", "estimated", "simulated", "partial"};
static const char *const units[] = {HWT_UNIT_NAMES};

/* A mean is written with six decimals, so that times the divisor gives back the sum. */
static hwt_u128 read_sum(json_reader *r, const json_t *event, const char *key, uint64_t divisor)
{
    const json_t *value = json_object_get(event, key);
    double number = read_number(r, event, key);
    if (number < 0 || number >= 0x1p64)
        reader_complain(r, key, "is negative, or too large");
    if (!(number >= 0 && number < 0x1p64))
        return 0;
    if (json_is_integer(value))
        return (hwt_u128)(uint64_t)json_integer_value(value) * divisor;
    return (hwt_u128)(uint64_t)number * divisor +
           (uint64_t)round((number - floor(number)) * (double)divisor);
}

/* The name of an event, a metric or a kind of core. */
static const char *read_name(json_reader *r, const json_t *object)
{
    const char *name = read_common_text(r, object, "name");
    return name ? name : read_required_text(r, object, "name");
}

static void read_runs(json_reader *r, const json_t *event, hwt_tally *tally)
{
    const json_t *runs = read_array(r, event, "runs");
    size_t count = json_array_size(runs);
    tally->runs = count ? hwt_arena_array(r->arena, count, sizeof *tally->runs) : NULL;
    for (; tally->runs && tally->run_count < count; tally->run_count++) {
        const json_t *run = json_array_get(runs, tally->run_count);
        uint64_t value = json_is_null(run) ? HWT_NO_COUNT : count_from(r, run, "runs");
        tally->runs[tally->run_count] = value;
        tally->sum += value == HWT_NO_COUNT ? 0 : value;
        tally->divisor += value != HWT_NO_COUNT;
    }
}

static void read_cores(json_reader *r, const json_t *event, hwt_tally *tally)
{
    const json_t *kinds = read_array(r, event, "cores");
    size_t count = json_array_size(kinds);
    if (count > HWTALLY_MAX_CORE_TYPES)
        reader_complain(r, "cores", "lists more than 8 kinds");
    if (count == 0 || count > HWTALLY_MAX_CORE_TYPES)
        return;
    hwt_core_sums *cores =
        hwt_arena_array(r->arena, 1, sizeof *cores + count * sizeof *cores->kinds);
    for (; cores && cores->count < count; cores->count++) {
        const json_t *kind = json_array_get(kinds, cores->count);
        cores->kinds[cores->count] =
            (hwt_core_sum){read_sum(r, kind, "value", tally->divisor), read_name(r, kind)};
        cores->covered = tally->sum;
    }
    tally->cores = cores;
}

static void read_values(json_reader *r, const json_t *event, hwt_tally *tally)
{
    static const char *const modes[] = {NULL, "user", "kernel", "user+kernel"};
    double value = read_number(r, event, "value"), coverage = read_number(r, event, "coverage");
    read_runs(r, event, tally);
    if (isnan(value) || (tally->runs && !tally->divisor))
        reader_complain(r, "value", "is missing from an event that is not unavailable");
    else if (tally->runs && fabs(hwt_tally_value(tally) - value) > 1 + value * 1e-9)
        reader_complain(r, "value", "is not the mean of its \"runs\"");
    if (!tally->runs) {
        tally->divisor = value == floor(value) ? 1 : MILLION;
        tally->sum = read_sum(r, event, "value", tally->divisor);
    }
    tally->self_sum =
        read_sum(r, event, json_object_get(event, "self") ? "self" : "value", tally->divisor);
    tally->has_core_split = json_is_number(json_object_get(event, "efficiency_value"));
    tally->efficiency_sum = read_sum(r, event, "efficiency_value", tally->divisor);
    read_cores(r, event, tally);
    tally->modes = READ_WORD(r, event, "modes", modes, 0) & HWT_BOTH_MODES;
    if (coverage < 0 || coverage > 1)
        reader_complain(r, "coverage", "is not between 0 and 1");
    tally->coverage = isnan(coverage) ? 1 : coverage;
    tally->empty_cost = read_count(r, event, "empty_cost");
}

/* Every value that is not exact has a reason, whatever wrote the file. */
static void read_reason(json_reader *r, const json_t *object, uint32_t status, const char **reason,
                        const char **remedy)
{
    *reason = read_common_text(r, object, "reason");
    *remedy = read_common_text(r, object, "remedy");
    if (status != HWTALLY_EXACT && !*reason)
        *reason = "the file does not say why";
    if (status != HWTALLY_EXACT && !*remedy)
        *remedy = "measure again";
}

/* Release 1.0 saved no "total_only", and only these reasons in its place. */
static bool is_total_only_in_1_0(const char *reason)
{
    return reason && (strcmp(reason, "this is not kept for each thread or CPU") == 0 ||
                      strcmp(reason, "this is known only when the command ends") == 0);
}

static hwt_tally read_tally(json_reader *r, const json_t *event)
{
    r->item = read_name(r, event);
    hwt_tally tally = {.name = r->item,
                       .native = read_common_text(r, event, "native"),
                       .unit = (hwt_unit)READ_WORD(r, event, "unit", units, HWT_UNIT_COUNT),
                       .status = (uint8_t)READ_WORD(r, event, "status", statuses, REQUIRED),
                       .pass = (uint16_t)read_small_count(r, event, "pass", UINT16_MAX)};
    read_reason(r, event, tally.status, &tally.reason, &tally.remedy);
    tally.is_total_only = read_flag(r, event, "total_only") || is_total_only_in_1_0(tally.reason);
    if (tally.status != HWTALLY_UNAVAILABLE)
        read_values(r, event, &tally);
    r->item = NULL;
    return tally;
}

static hwtally_metric read_metric(json_reader *r, const json_t *object)
{
    static const char *const metric_units[] = {"", "fraction"};
    r->item = read_name(r, object);
    hwtally_metric metric = {.name = r->item,
                             .formula = read_common_text(r, object, "formula"),
                             .unit = metric_units[READ_WORD(r, object, "unit", metric_units, 0)],
                             .description = read_common_text(r, object, "description"),
                             .caveat = read_common_text(r, object, "caveat"),
                             .value = read_number(r, object, "value")};
    metric.status = (uint32_t)READ_WORD(r, object, "status", statuses, HWTALLY_EXACT);
    if (isnan(metric.value) || metric.status == HWTALLY_UNAVAILABLE) {
        metric.status = HWTALLY_UNAVAILABLE;
        metric.value = NAN;
    }
    read_reason(r, object, metric.status, &metric.reason, &metric.remedy);
    r->item = NULL;
    return metric;
}

static void read_counts(json_reader *r, const json_t *object, hwt_measurement *m)
{
    const json_t *events = read_objects(r, object, "events"),
                 *metrics = read_objects(r, object, "metrics");
    if (!events)
        reader_complain(r, "events", "is missing");
    if (json_array_size(events) > MOST_SAVED_EVENTS)
        reader_complain(r, "events", "has more than 4,096 items");
    if (json_array_size(metrics) > MOST_SAVED_METRICS)
        reader_complain(r, "metrics", "has more than 512 items");
    m->events = hwt_arena_array(r->arena, json_array_size(events), sizeof *m->events);
    m->metrics = hwt_arena_array(r->arena, json_array_size(metrics), sizeof *m->metrics);
    for (size_t i = 0; i < json_array_size(events) && reader_is_sound(r); i++) {
        m->events[m->event_count++] = read_tally(r, json_array_get(events, i));
        m->run_count =
            m->events[i].run_count > m->run_count ? m->events[i].run_count : m->run_count;
    }
    for (size_t i = 0; i < json_array_size(metrics) && reader_is_sound(r); i++) {
        m->metrics[m->metric_count++] = read_metric(r, json_array_get(metrics, i));
        m->asked_metric_count +=
            m->asked_metric_count == i && read_flag(r, json_array_get(metrics, i), "requested");
    }
    m->id = read_count(r, object, "id");
    m->calls = read_count(r, object, "calls");
    m->items = read_count(r, object, "items");
    m->bytes = read_count(r, object, "bytes");
    m->was_left_open = read_flag(r, object, "left_open");
}

static void read_parts(json_reader *r, const json_t *object, const char *key,
                       hwt_measurements *parts, bool are_nested)
{
    const json_t *array = read_objects(r, object, key);
    for (size_t i = 0; i < json_array_size(array) && reader_is_sound(r); i++) {
        const json_t *item = json_array_get(array, i);
        hwt_measurement *part = hwt_measurements_extend(r->arena, parts);
        if (!part)
            return;
        part->name = read_common_text(r, item, "name");
        part->end_ns = read_count(r, item, "end_ns");
        part->pid = read_count(r, item, "pid");
        part->start_ns = read_count(r, item, "start_ns");
        read_counts(r, item, part);
        if (are_nested)
            continue;
        read_parts(r, item, "threads", &part->threads, true);
        read_parts(r, item, "cpus", &part->cpus, true);
    }
}

static void read_command_facts(json_reader *r, const json_t *object, hwt_measurement *m)
{
    const json_t *codes = read_array(r, object, "exit_codes");
    size_t count = json_array_size(codes);
    if (count && m->run_count && count != m->run_count)
        reader_complain(r, "exit_codes", "does not have one for each run");
    m->exit_codes = count ? hwt_arena_array(r->arena, count, sizeof *m->exit_codes) : NULL;
    for (size_t run = 0; m->exit_codes && run < count; run++) {
        uint64_t code = count_from(r, json_array_get(codes, run), "exit_codes");
        if (code > UINT16_MAX)
            reader_complain(r, "exit_codes", "has one that is too large");
        m->exit_codes[run] = (uint16_t)code;
    }
    m->run_count = count ? count : m->run_count;
    m->command = read_strings(r, object, "command");
    m->ok_status = (int)read_small_count(r, object, "ok_status", UINT8_MAX);
    m->pass_count = read_small_count(r, object, "passes", UINT32_MAX);
    m->elapsed_ns = read_count(r, object, "elapsed_ns");
    m->stop_share = fmax(read_number(r, object, "stop_share"), 0);
    m->timed_out = read_flag(r, object, "timed_out");
    m->has_failed = read_flag(r, object, "failed");
    m->interrupted = read_flag(r, object, "interrupted");
    json_t *parameters = read_object(r, object, "parameters");
    for (void *at = json_object_iter(parameters); at; at = json_object_iter_next(parameters, at)) {
        hwt_strings_add(r->arena, &m->parameters, json_object_iter_key(at));
        hwt_strings_add(r->arena, &m->parameters,
                        read_required_text(r, parameters, json_object_iter_key(at)));
    }
}

static void read_path(json_reader *r, const json_t *object, hwt_measurement *region)
{
    region->path = read_strings(r, object, "path");
    if (region->path.count == 0)
        hwt_strings_add(r->arena, &region->path, region->name);
    else if (region->path.count > HWTALLY_MAX_REGION_DEPTH)
        reader_complain(r, "path", "is more than 256 deep");
    else if (strcmp(region->path.items[region->path.count - 1], region->name) != 0)
        reader_complain(r, "path", "does not end with the region's name");
}

/* A later release may know of more. */
static uint32_t read_variation(json_reader *r, const json_t *object)
{
    static const char *const names[] = {HWT_VARIATION_NAMES};
    hwt_strings saved = read_strings(r, object, "variation");
    uint32_t variation = 0;
    for (size_t bit = 0; bit < HWT_LENGTH(names) && reader_is_sound(r); bit++)
        variation |= (uint32_t)hwt_strings_have(&saved, names[bit]) << bit;
    return variation;
}

static void read_run_profiles(json_reader *r, const json_t *object, hwt_measurement *benchmark)
{
    const json_t *array = read_objects(r, object, "run_profiles");
    for (size_t i = 0; i < json_array_size(array) && reader_is_sound(r); i++) {
        hwt_measurement *m = hwt_measurements_add(r->arena, &benchmark->run_profiles, NULL);
        if (!m)
            return;
        *m = (hwt_measurement){.name = benchmark->name, .kind = HWT_PROFILE};
        read_counts(r, json_array_get(array, i), m);
        if (reader_is_sound(r))
            read_profile(r, json_array_get(array, i), m);
    }
}

static void read_measurement(json_reader *r, const json_t *object, hwt_measurement *m)
{
    static const char *const kinds[] = {"command", "region", "benchmark", "profile"};
    r->within = m->name = read_required_text(r, object, "name");
    m->kind = (hwt_kind)READ_WORD(r, object, "kind", kinds, REQUIRED);
    read_counts(r, object, m);
    read_command_facts(r, object, m);
    if (m->kind == HWT_REGION)
        read_path(r, object, m);
    if (m->kind == HWT_PROFILE && reader_is_sound(r))
        read_profile(r, object, m);
    if (m->kind == HWT_BENCHMARK)
        read_run_profiles(r, object, m);
    read_parts(r, object, "threads", &m->threads, false);
    read_parts(r, object, "cpus", &m->cpus, false);
    read_parts(r, object, "intervals", &m->intervals, false);
    read_parts(r, object, "sources", &m->sources, false);
    m->thread_count = read_count(r, object, "thread_count");
    if (m->kind == HWT_REGION && m->thread_count < m->threads.count)
        m->thread_count = m->threads.count;
    m->warnings = read_strings(r, object, "warnings");
    m->variation = read_variation(r, object);
    m->is_too_short = read_flag(r, object, "too_short");
    m->is_removed = read_flag(r, object, "removed");
    m->is_old = read_flag(r, object, "old");
    r->within = NULL;
}

static hwt_comparison read_comparison(json_reader *r, const json_t *object)
{
    static const char *const verdicts[] = {"inconclusive", "same", "better", "worse"};
    hwt_comparison c = {.baseline = read_required_text(r, object, "baseline"),
                        .candidate = read_required_text(r, object, "candidate"),
                        .event = read_required_text(r, object, "event"),
                        .unit = (hwt_unit)READ_WORD(r, object, "unit", units, HWT_UNIT_COUNT),
                        .baseline_value = read_number(r, object, "baseline_value"),
                        .candidate_value = read_number(r, object, "candidate_value"),
                        .change = {read_number(r, object, "change"), read_number(r, object, "low"),
                                   read_number(r, object, "high")},
                        .verdict = (hwt_verdict)READ_WORD(r, object, "verdict", verdicts, REQUIRED),
                        .status = (uint32_t)READ_WORD(r, object, "status", statuses, HWTALLY_EXACT),
                        .reason = read_text(r, object, "reason"),
                        .pairs = read_count(r, object, "pairs"),
                        .explanation = read_causes(r, object)};
    /* JSON has no infinity, which is what a rise from 0 is. */
    if (read_flag(r, object, "from_zero"))
        c.change.value = INFINITY;
    if (isinf(c.change.value) && c.verdict == HWT_WORSE && isnan(c.change.low))
        c.change.low = INFINITY;
    if (!isnan(c.change.low) && isnan(c.change.high))
        c.change.high = INFINITY;
    return c;
}

static hwt_machine read_machine(json_reader *r, const json_t *root)
{
    const json_t *machine = json_object_get(root, "machine");
    if (!json_is_object(machine))
        reader_complain(r, "machine", "is missing");
    return (hwt_machine){.cpu = read_required_text(r, machine, "cpu"),
                         .os = read_required_text(r, machine, "os"),
                         .cpu_id = read_text(r, machine, "cpu_id"),
                         .architecture = read_text(r, machine, "architecture"),
                         .host = read_text(r, machine, "host"),
                         .simulator = read_text(r, machine, "simulator"),
                         .cpu_count = read_small_count(r, machine, "cpu_count", UINT32_MAX),
                         .is_virtual = read_flag(r, machine, "virtual"),
                         .has_rank = json_is_number(json_object_get(machine, "rank")),
                         .rank = read_count(r, machine, "rank")};
}

static hwt_commits read_commits(json_reader *r, const json_t *git)
{
    return git ? (hwt_commits){.revision = read_required_text(r, git, "revision"),
                               .commit = read_required_text(r, git, "commit"),
                               .head = read_text(r, git, "head"),
                               .has_changes = read_flag(r, git, "uncommitted_changes")}
               : (hwt_commits){0};
}

/* Release 1.0 marked the outcomes of --fail-if only by their first words. */
static hwt_strings gate_warnings_of_1_0(hwt_arena *arena, const hwt_strings *warnings)
{
    hwt_strings found = {0};
    for (size_t i = 0; i < warnings->count; i++)
        if (hwt_skip_prefix_fold(warnings->items[i], "limit exceeded: ") ||
            hwt_skip_prefix_fold(warnings->items[i], "limit inconclusive: "))
            hwt_strings_add(arena, &found, warnings->items[i]);
    return found;
}

static void add_measurement(void *context, json_t *object)
{
    results_reading *reading = context;
    json_reader *r = &reading->of_measurements;
    hwt_measurement *m = reader_is_sound(r)
                             ? hwt_measurements_extend(r->arena, &reading->results->measurements)
                             : NULL;
    if (reading->skips_region_metrics &&
        hwt_same_text(json_string_value(json_object_get(object, "kind")), "region"))
        json_object_del(object, "metrics");
    if (m)
        read_measurement(r, object, m);
}

void results_reading_begin(results_reading *reading, hwt_results *results)
{
    *results = (hwt_results){0};
    *reading = (results_reading){
        .results = results,
        .splitter = {.quoted_key = "\"measurements\"", .take = add_measurement, .context = reading},
        .of_measurements.arena = &results->arena};
}

static void read_results(json_reader *r, const json_t *root, results_reading *reading)
{
    hwt_results *results = reading->results;
    const json_t *measurements = read_objects(r, root, "measurements");
    const json_t *comparisons = read_objects(r, root, "comparisons");
    if (!measurements)
        reader_complain(r, "measurements", "is missing");
    results->machine = read_machine(r, root);
    results->created = read_text(r, root, "created");
    results->git = read_commits(r, read_object(r, root, "git"));
    /* The splitter leaves these if the key is spelt with escapes. */
    for (size_t i = results->measurements.count; i < json_array_size(measurements); i++)
        add_measurement(reading, json_array_get(measurements, i));
    if (!*r->problem)
        hwt_copy(r->problem, sizeof r->problem, reading->of_measurements.problem);
    results->comparisons =
        hwt_arena_array(r->arena, json_array_size(comparisons), sizeof(hwt_comparison));
    for (size_t i = 0; i < json_array_size(comparisons) && reader_is_sound(r); i++)
        results->comparisons[results->comparison_count++] =
            read_comparison(r, json_array_get(comparisons, i));
    results->is_lockstep = read_flag(r, root, "lockstep");
    results->was_pinned = read_flag(r, root, "pinned");
    results->has_seed = json_is_number(json_object_get(root, "seed"));
    results->seed = read_count(r, root, "seed");
    results->threshold = read_number(r, root, "threshold");
    results->has_threshold = !isnan(results->threshold);
    if (results->threshold < 0)
        reader_complain(r, "threshold", "is negative");
    results->has_lost_regions = read_flag(r, root, "lost_regions");
    results->added = read_strings(r, root, "added");
    results->gone = read_strings(r, root, "gone");
    results->warnings = read_strings(r, root, "warnings");
    results->gate_warnings = json_object_get(root, "gate_warnings")
                                 ? read_strings(r, root, "gate_warnings")
                                 : gate_warnings_of_1_0(r->arena, &results->warnings);
}

int results_reading_end(results_reading *reading, const json_t *root, const char *origin,
                        hwtally_error *err)
{
    hwt_results *results = reading->results;
    json_reader r = {.arena = &results->arena};
    const char *format = json_string_value(json_object_get(root, "format"));
    if (!format || strcmp(format, "hwtally") != 0)
        return hwt_fail(err, HWTALLY_ERR_SYNTAX, "give a file that --json or HWTALLY_JSON saved",
                        "%.300s is JSON, but not a hwtally results file", origin);
    uint64_t version = read_count(&r, root, "version");
    if (version > HWT_FORMAT_VERSION)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, "upgrade hwtally",
                        "%.300s has format version %" PRIu64 ", and this hwtally reads up to %d",
                        origin, version, HWT_FORMAT_VERSION);
    if (version == 0)
        reader_complain(&r, "version", "is missing");
    read_results(&r, root, reading);
    if (results->arena.failed)
        return hwt_fail_no_memory(err);
    if (*r.problem)
        return hwt_fail(err, HWTALLY_ERR_SYNTAX,
                        "use the file as hwtally saved it, or measure again",
                        "%.170s is damaged: %s", origin, r.problem);
    return HWTALLY_OK;
}
