#include "formats/perf_layout.h"

#include "base/json.h"
#include "events/names.h"
#include "formats/csv.h"
#include "views/measurement.h"
#include "views/summary.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

typedef struct printer {
    FILE *out;
    const char *separator, *cgroup;
    uint64_t end_ns; /* of the interval, or 0 */
    bool has_spread, has_parts, are_cpus;
} printer;

typedef struct side_metric {
    double value; /* NaN for none */
    const char *unit;
} side_metric;

static const char *fixed(char text[HWT_NUMBER_SIZE], double value, int decimals)
{
    hwt_format_fixed(text, value, decimals);
    return text;
}

static bool is_clock(const hwt_tally *tally)
{
    return hwt_portable_of_name(tally->name) == HWT_TASK_CLOCK ||
           hwt_skip_prefix_fold(tally->name, "cpu-clock");
}

static double cpu_seconds(const hwt_measurement *m)
{
    for (size_t i = 0; i < m->event_count; i++)
        if (is_clock(&m->events[i]) && m->events[i].divisor)
            return hwt_tally_value(&m->events[i]) / 1e9;
    return NAN;
}

static double metric_value(const hwt_measurement *m, const char *name)
{
    for (size_t i = 0; i < m->metric_count; i++)
        if (strcmp(m->metrics[i].name, name) == 0)
            return m->metrics[i].value;
    return NAN;
}

static side_metric rate_of(double count, double seconds)
{
    static const char *const units[] = {"/sec", "K/sec", "M/sec", "G/sec"};
    side_metric rate = {count / seconds, units[0]};
    for (size_t i = 1; i < HWT_LENGTH(units) && rate.value > 1000; i++)
        rate = (side_metric){rate.value / 1000, units[i]};
    return rate;
}

/* perf's layouts have no place for a status, so a lower bound says so where its metric would be. */
static side_metric side_metric_of(const hwt_measurement *m, const hwt_tally *tally)
{
    double value = hwt_tally_value(tally);
    hwt_portable_id id = hwt_portable_of_name(tally->name);
    if (!tally->divisor)
        return (side_metric){NAN, ""};
    if (tally->status != HWTALLY_EXACT &&
        (tally->status != HWTALLY_ESTIMATED || tally->coverage >= 1))
        return (side_metric){NAN, hwtally_status_name(tally->status)};
    side_metric side = rate_of(value, cpu_seconds(m));
    if (is_clock(tally))
        side = (side_metric){value * (double)m->run_count / (double)m->elapsed_ns, "CPUs utilized"};
    else if (id == HWT_CYCLES)
        side = (side_metric){value / cpu_seconds(m) / 1e9, "GHz"};
    else if (id == HWT_INSTRUCTIONS)
        side = (side_metric){metric_value(m, "ipc"), "insn per cycle"};
    else if (id == HWT_BRANCH_MISSES)
        side = (side_metric){100 * metric_value(m, "branch-miss-rate"), "of all branches"};
    else if (id == HWT_CACHE_MISSES)
        side = (side_metric){100 * metric_value(m, "cache-miss-rate"), "of all cache refs"};
    else if (id == HWT_PEAK_RSS)
        side.value = NAN;
    return isfinite(side.value) ? side : (side_metric){NAN, NULL};
}

static void format_value(char text[HWT_NUMBER_SIZE], const hwt_tally *tally, bool as_json)
{
    if (!tally->divisor) {
        hwt_copy(text, HWT_NUMBER_SIZE, tally->native ? "<not counted>" : "<not supported>");
    } else if (is_clock(tally)) {
        fixed(text, hwt_tally_value(tally) / 1e6, as_json ? 6 : 2);
    } else if (!as_json) {
        hwt_format_mean(text, (tally->sum + tally->divisor / 2) / tally->divisor, 1);
    } else {
        hwt_format_mean(text, tally->sum, tally->divisor);
        const char *point = strchr(text, '.');
        int missing = 6 - (point ? (int)strlen(point + 1) : 0);
        hwt_append(text, HWT_NUMBER_SIZE, "%s%.*s", point ? "" : ".", missing, "000000");
    }
}

/* As in perf, the spread is the standard error of the mean, as a percentage of it. */
static double spread_of(const hwt_tally *tally)
{
    run_summary runs = summarise_runs(tally->runs, tally->run_count);
    return runs.mean > 0 ? 100 * runs.deviation / sqrt((double)runs.count) / runs.mean : 0;
}

static void start_row(const printer *p, const hwt_measurement *m)
{
    char label[128];
    part_label(label, sizeof label, m, p->are_cpus);
    uint64_t seconds = p->end_ns / 1000000000, ns = p->end_ns % 1000000000;
    if (p->separator) {
        if (p->end_ns)
            fprintf(p->out, "%6" PRIu64 ".%09" PRIu64 "%s", seconds, ns, p->separator);
        if (p->has_parts) {
            csv_put_text(p->out, label, p->separator);
            fputs(p->separator, p->out);
        }
        return;
    }
    putc('{', p->out);
    if (p->end_ns)
        fprintf(p->out, "\"interval\" : %" PRIu64 ".%09" PRIu64 ", ", seconds, ns);
    if (p->has_parts) {
        fprintf(p->out, "\"%s\" : ", p->are_cpus ? "cpu" : "thread");
        hwt_json_quote(p->out, p->are_cpus ? label + strlen("CPU") : label);
        fputs(", ", p->out);
    }
}

static void end_row(const printer *p, side_metric side, uint32_t status)
{
    char number[HWT_NUMBER_SIZE];
    if (p->separator) {
        fprintf(p->out, "%s%s", isnan(side.value) ? "" : fixed(number, side.value, 3),
                p->separator);
        csv_put_text(p->out, side.unit ? side.unit : "", p->separator);
    } else {
        fprintf(p->out, "\"metric-value\" : %s, \"metric-unit\" : ",
                fixed(number, isnan(side.value) ? 0 : side.value, 6));
        hwt_json_quote(p->out, side.unit ? side.unit : "(null)");
        if (status != HWTALLY_EXACT && status != HWTALLY_UNAVAILABLE)
            fprintf(p->out, ", \"status\" : \"%s\"", hwtally_status_name(status));
        putc('}', p->out);
    }
    putc('\n', p->out);
}

static void print_event(const printer *p, const hwt_measurement *m, const hwt_tally *tally)
{
    char value[HWT_NUMBER_SIZE], name[HWT_MAX_EVENT_NAME + 16], number[HWT_NUMBER_SIZE];
    format_value(value, tally, !p->separator);
    bool needs_modifier = hwt_is_user_only_unasked(tally);
    hwt_format(name, sizeof name, "%s%s", tally->name,
               !needs_modifier                        ? ""
               : hwt_ends_with_fold(tally->name, "/") ? "u"
                                                      : ":u");
    const char *unit = is_clock(tally)                 ? "msec"
                       : tally->unit == HWT_UNIT_COUNT ? ""
                                                       : hwt_unit_name(tally->unit);
    double coverage = tally->divisor ? tally->coverage : 1;
    uint64_t running =
        tally->divisor ? (uint64_t)((double)m->active_ns / (double)m->run_count * coverage) : 0;

    start_row(p, m);
    const char *s = p->separator;
    if (s) {
        fprintf(p->out, "%s%s%s%s", value, s, unit, s);
        csv_put_text(p->out, name, s);
        if (p->cgroup) {
            fputs(s, p->out);
            csv_put_text(p->out, p->cgroup, s);
        }
        if (p->has_spread)
            fprintf(p->out, "%s%s%%", s, fixed(number, spread_of(tally), 2));
        fprintf(p->out, "%s%" PRIu64 "%s%s%s", s, running, s, fixed(number, 100 * coverage, 2), s);
    } else {
        fprintf(p->out, "\"counter-value\" : \"%s\", \"unit\" : \"%s\", \"event\" : ", value, unit);
        hwt_json_quote(p->out, name);
        if (p->cgroup) {
            fputs(", \"cgroup\" : ", p->out);
            hwt_json_quote(p->out, p->cgroup);
        }
        if (p->has_spread)
            fprintf(p->out, ", \"variance\" : %s", fixed(number, spread_of(tally), 2));
        fprintf(p->out, ", \"event-runtime\" : %" PRIu64 ", \"pcnt-running\" : %s, ", running,
                fixed(number, 100 * coverage, 2));
    }
    end_row(p, side_metric_of(m, tally), tally->status);
}

/* An unavailable metric has no row, since the layout's only way to write it is 0. */
static void print_metric(const printer *p, const hwt_measurement *m, const hwtally_metric *metric)
{
    if (metric->status == HWTALLY_UNAVAILABLE)
        return;
    bool is_fraction = strcmp(metric->unit, "fraction") == 0;
    bool is_marked = p->separator && metric->status != HWTALLY_EXACT;
    char unit[128];
    hwt_format(unit, sizeof unit, "%s%s%s%s", is_fraction ? "%  " : "", metric->name,
               is_marked ? " " : "", is_marked ? hwtally_status_name(metric->status) : "");
    start_row(p, m);
    for (int field = 0; p->separator && field < 5 + p->has_spread + (p->cgroup != NULL); field++)
        fputs(p->separator, p->out);
    end_row(p, (side_metric){is_fraction ? 100 * metric->value : metric->value, unit},
            metric->status);
}

void print_as_perf(FILE *out, const char *separator, const char *cgroup,
                   const hwt_measurement *measurement)
{
    const hwt_measurements *parts =
        measurement->cpus.count ? &measurement->cpus : &measurement->threads;
    printer p = {.out = out,
                 .separator = separator,
                 .cgroup = cgroup,
                 .end_ns = measurement->end_ns,
                 .has_spread = measurement->run_count > 1,
                 .has_parts = parts->count > 0,
                 .are_cpus = measurement->cpus.count > 0};
    const hwt_measurement *rows = p.has_parts ? parts->items : measurement;
    size_t row_count = p.has_parts ? parts->count : 1;
    for (size_t event = 0; event < measurement->event_count; event++)
        for (size_t row = 0; row < row_count; row++)
            print_event(&p, &rows[row], &rows[row].events[event]);
    for (size_t metric = 0; metric < measurement->asked_metric_count; metric++)
        for (size_t row = 0; row < row_count; row++)
            print_metric(&p, &rows[row], &rows[row].metrics[metric]);
}

void print_perf_preamble(FILE *out)
{
    char text[32];
    time_t now = time(NULL);
    fprintf(out, "# started on %s\n", ctime_r(&now, text) ? text : "an unknown date\n");
}
