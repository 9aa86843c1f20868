/* Results as CSV: one row for each event, metric and comparison. */
#include "formats/csv.h"
#include "formats/exports.h"
#include "results/compare.h"
#include "views/measurement.h"
#include "views/summary.h"

#include <inttypes.h>
#include <math.h>

static const char header[] = "kind,name,part,event,unit,status,value,self,calls,items,runs,min,max,"
                             "stddev,baseline,change,low,high,verdict,reason\n";

static void put_text(FILE *out, const char *text)
{
    csv_put_text(out, text ? text : "", ",");
    putc(',', out);
}

static void put_double(FILE *out, double value)
{
    char text[HWT_NUMBER_SIZE] = "";
    if (isfinite(value))
        hwt_format_double(text, value);
    fprintf(out, "%s,", isinf(value) ? "inf" : text);
}

static void put_mean(FILE *out, hwt_u128 sum, uint64_t divisor)
{
    char text[HWT_NUMBER_SIZE] = "";
    if (divisor)
        hwt_format_mean(text, sum, divisor);
    fprintf(out, "%s,", text);
}

static void end_row(FILE *out, const char *reason)
{
    csv_put_text(out, reason ? reason : "", ",");
    putc('\n', out);
}

typedef struct row_start {
    FILE *out;
    hwt_kind kind;
    const char *name, *part;
} row_start;

static void start_row(const row_start *s, const char *event, const char *unit, uint32_t status)
{
    const char *const texts[] = {hwt_kind_name(s->kind),     s->name, s->part, event, unit,
                                 hwtally_status_name(status)};
    for (size_t i = 0; i < HWT_LENGTH(texts); i++)
        put_text(s->out, texts[i]);
}

static void write_rows(const row_start *s, const hwt_measurement *m)
{
    FILE *out = s->out;
    for (size_t i = 0; i < m->event_count; i++) {
        const hwt_tally *tally = &m->events[i];
        run_summary runs = summarise_runs(tally->runs, tally->run_count);
        start_row(s, tally->name, hwt_unit_name(tally->unit), tally->status);
        put_mean(out, tally->sum, tally->divisor);
        put_mean(out, tally->self_sum, s->kind == HWT_REGION ? tally->divisor : 0);
        put_mean(out, m->calls, m->calls > 0);
        put_mean(out, m->items, m->items > 0);
        put_mean(out, runs.count, runs.count > 0);
        put_mean(out, runs.minimum, runs.count > 0);
        put_mean(out, runs.maximum, runs.count > 0);
        put_double(out, runs.count > 1 ? runs.deviation : NAN);
        fputs(",,,,,", out);
        end_row(out, tally->reason);
    }
    for (size_t i = 0; i < m->metric_count; i++) {
        const hwtally_metric *metric = &m->metrics[i];
        start_row(s, metric->name, *metric->unit ? metric->unit : "ratio", metric->status);
        put_double(out, metric->value);
        fputs(",,,,,,,,,,,,", out);
        end_row(out, metric->reason);
    }
}

static void write_parts(row_start s, const hwt_measurement *whole, const char *prefix)
{
    const hwt_measurements *lists[] = {&whole->threads, &whole->cpus, &whole->sources,
                                       &whole->intervals};
    for (size_t list = 0; list < HWT_LENGTH(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            const hwt_measurement *part = &lists[list]->items[i];
            char own[512], label[1024];
            if (lists[list] == &whole->intervals)
                hwt_format(own, sizeof own, "to %" PRIu64 " ns", part->end_ns);
            else if (lists[list] == &whole->sources)
                hwt_copy(own, sizeof own, part->name ? part->name : "");
            else
                part_label(own, sizeof own, part, lists[list] == &whole->cpus);
            hwt_format(label, sizeof label, "%s%s%s", prefix, *prefix ? " " : "", own);
            s.part = label;
            write_rows(&s, part);
            write_parts(s, part, label);
        }
    }
}

static void write_comparison(FILE *out, const hwt_comparison *c)
{
    const char *const texts[] = {
        "comparison", c->candidate,           "",
        c->event,     hwt_unit_name(c->unit), hwtally_status_name(c->status)};
    for (size_t i = 0; i < HWT_LENGTH(texts); i++)
        put_text(out, texts[i]);
    put_double(out, c->candidate_value);
    fputs(",,,", out);
    put_mean(out, c->pairs, c->pairs > 0);
    fputs(",,,", out);
    put_text(out, c->baseline);
    put_double(out, c->change.value);
    put_double(out, c->change.low);
    put_double(out, c->change.high);
    put_text(out, hwt_verdict_name(c->verdict));
    end_row(out, c->reason);
}

void write_csv(const export_job *job)
{
    fputs(header, job->out);
    for (size_t i = 0; i < job->results->measurements.count; i++) {
        const hwt_measurement *m = &job->results->measurements.items[i];
        row_start s = {job->out, m->kind, hwt_full_name(job->scratch, m), m->is_old ? "old" : ""};
        write_rows(&s, m);
        write_parts(s, m, s.part);
    }
    for (size_t i = 0; i < job->results->comparison_count; i++)
        write_comparison(job->out, &job->results->comparisons[i]);
}
