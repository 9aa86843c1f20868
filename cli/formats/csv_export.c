/* Results as CSV: a record for each event, metric and comparison, and for each row of a profile. */
#include "formats/csv.h"
#include "formats/exports.h"
#include "formats/full_table.h"
#include "profile/metrics.h"
#include "profile/names.h"
#include "results/compare.h"
#include "text/quantity.h"
#include "views/measurement.h"
#include "views/summary.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char header[] = "kind,name,part,event,unit,status,value,self,calls,items,runs,min,max,"
                             "stddev,baseline,change,low,high,verdict,reason\n";

/* The header's columns. One that is left out is an empty cell. */
typedef struct record {
    const char *kind, *name, *part, *event, *unit, *status;
    hwt_quantity value, self, calls, items, runs, min, max, stddev;
    const char *baseline;
    hwt_quantity change, low, high;
    const char *verdict, *reason;
} record;

static void put_record(FILE *out, const record *r)
{
    const char *const texts[] = {r->kind, r->name, r->part, r->event, r->unit, r->status};
    for (size_t i = 0; i < HWT_LENGTH(texts); i++) {
        csv_put_text(out, texts[i] ? texts[i] : "", ",");
        putc(',', out);
    }
    fprintf(out, "%s,%s,%s,%s,%s,%s,%s,%s,", r->value.number, r->self.number, r->calls.number,
            r->items.number, r->runs.number, r->min.number, r->max.number, r->stddev.number);
    csv_put_text(out, r->baseline ? r->baseline : "", ",");
    fprintf(out, ",%s,%s,%s,%s,", r->change.number, r->low.number, r->high.number,
            r->verdict ? r->verdict : "");
    csv_put_text(out, r->reason ? r->reason : "", ",");
    putc('\n', out);
}

static hwt_quantity real(double value)
{
    hwt_quantity text = {0};
    if (isinf(value))
        hwt_copy(text.number, sizeof text.number, "inf");
    else if (!isnan(value))
        hwt_format_double(text.number, value);
    return text;
}

/* Empty if the divisor is 0. */
static hwt_quantity mean(hwt_u128 sum, uint64_t divisor)
{
    hwt_quantity text = {0};
    if (divisor)
        hwt_format_mean(text.number, sum, divisor);
    return text;
}

static record of_event(record r, const char *event, const char *unit, uint32_t status)
{
    r.event = event;
    r.unit = unit;
    r.status = hwtally_status_name(status);
    return r;
}

static void write_values(FILE *out, const record *start, const hwt_measurement *m, bool has_self)
{
    for (size_t i = 0; i < m->event_count; i++) {
        const hwt_tally *t = &m->events[i];
        run_summary runs = summarise_runs(t->runs, t->run_count);
        record r = of_event(*start, t->name, hwt_unit_name(t->unit), t->status);
        r.value = mean(t->sum, t->divisor);
        r.self = mean(t->self_sum, has_self ? t->divisor : 0);
        r.calls = mean(m->calls, m->calls > 0);
        r.items = mean(m->items, m->items > 0);
        r.runs = mean(runs.count, runs.count > 0);
        r.min = mean(runs.minimum, runs.count > 0);
        r.max = mean(runs.maximum, runs.count > 0);
        r.stddev = real(runs.count > 1 ? runs.deviation : NAN);
        r.reason = t->reason;
        put_record(out, &r);
    }
    for (size_t i = 0; i < m->metric_count; i++) {
        const hwtally_metric *metric = &m->metrics[i];
        record r =
            of_event(*start, metric->name, *metric->unit ? metric->unit : "ratio", metric->status);
        r.value = real(metric->value);
        r.reason = metric->reason;
        put_record(out, &r);
    }
}

static void write_with_parts(FILE *out, record r, const hwt_measurement *whole, bool has_self)
{
    const hwt_measurements *lists[] = {&whole->threads, &whole->cpus, &whole->sources,
                                       &whole->intervals};
    const char *prefix = r.part;
    write_values(out, &r, whole, has_self);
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
            r.part = label;
            write_with_parts(out, r, part, has_self);
        }
    }
}

static void write_comparison(FILE *out, const hwt_comparison *c)
{
    record r = {"comparison",
                c->candidate,
                .value = real(c->candidate_value),
                .runs = mean(c->pairs, c->pairs > 0),
                .baseline = c->baseline,
                .change = real(c->change.value),
                .low = real(c->change.low),
                .high = real(c->change.high),
                .verdict = hwt_verdict_name(c->verdict),
                .reason = c->reason};
    r = of_event(r, c->event, hwt_unit_name(c->unit), c->status);
    put_record(out, &r);
}

/* The record's part is the module. A total or a self that the row has none of is NaN. */
static void write_profile_row(FILE *out, record r, const hwt_measurement *m, double total,
                              double self)
{
    char part[1024];
    hwt_format(part, sizeof part, "%s%s", m->is_old ? "old " : "", r.part ? base_name(r.part) : "");
    r = of_event(r, m->events->name, hwt_unit_name(m->events->unit), m->events->status);
    r.part = part;
    r.value = real(total);
    r.self = real(self);
    put_record(out, &r);
}

/* The change and its interval are fractions of the old self, and missing if that is 0. */
static void write_change(FILE *out, const char *kind, const char *name, const hwt_measurement *new,
                         const change_row *row)
{
    const hwt_measurement *old = new - 1;
    double size = (double)row->self.new - (double)row->self.old;
    double base = row->self.old ? (double)row->self.old : NAN;
    record r = {kind, name, .part = row->module};
    write_profile_row(out, r, old, (double)row->total.old, (double)row->self.old);
    r.baseline = old->name;
    r.change = real(size / base);
    r.low = real((size - row->self.error) / base);
    r.high = real((size + row->self.error) / base);
    r.verdict = change_word(row);
    write_profile_row(out, r, new, (double)row->total.new, (double)row->self.new);
}

/* The counts are in the records of each event's functions or lines. */
static void write_metric_row(FILE *out, const metric_table *t, const hwt_row *shown)
{
    const metric_row *row = shown->source;
    for (size_t i = 0; i < t->metric_count; i++) {
        estimate e = row->metrics[i];
        record r = {row->place.frame ? "line-metric" : "function-metric",
                    full_cell(shown, 0).text,
                    base_name(row->place.module),
                    .value = real(e.value),
                    .low = real(e.value - e.error),
                    .high = real(e.value + e.error),
                    .reason = isnan(e.value) ? "there are too few samples or events" : NULL};
        r = of_event(r, t->metrics[i].name, *t->metrics[i].unit ? t->metrics[i].unit : "ratio",
                     isnan(e.value)           ? HWTALLY_UNAVAILABLE
                     : t->sums->stack_samples ? HWTALLY_SIMULATED
                                              : HWTALLY_ESTIMATED);
        put_record(out, &r);
    }
}

static void write_profile_section(hwt_view *view, const hwt_section *section)
{
    const hwt_results *results = view->context;
    const hwt_measurement *m = &results->measurements.items[section->id];
    const hwt_table *table = &section->table;
    bool is_caller = strcmp(section->kind, "caller") == 0,
         is_line = strcmp(section->kind, "line") == 0;
    for (size_t i = 1; i + table->has_total < table->count; i++) {
        const change_row *change = table->rows[i].source;
        if (section->metrics) {
            write_metric_row(view->term.out, section->metrics, &table->rows[i]);
        } else if (strcmp(section->kind, "function-change") == 0) {
            write_change(view->term.out, "function", change->label, m, change);
        } else if (change && strcmp(section->kind, "line-change") == 0) {
            write_change(view->term.out, "line", full_cell(&table->rows[i], 0).text, m, change);
        } else if (table->rows[i].source) {
            const profile_row *row = table->rows[i].source;
            const char *name =
                is_line ? full_cell(&table->rows[i], strcspn(table->layout, "l")).text : row->label;
            double self = (double)row->self, total = is_line ? NAN : (double)row->total;
            write_profile_row(view->term.out, (record){section->kind, name, .part = row->module}, m,
                              is_caller ? self : total, is_caller ? NAN : self);
        }
    }
}

void write_csv(const export_job *job)
{
    hwt_view view = {
        .draw = write_profile_section, .context = (void *)job->results, .term.out = job->out};
    profile_options shown = *job->shown;
    shown.has_each_event = true;
    shown.top = shown.top ? shown.top : UINT32_MAX;
    fputs(header, job->out);
    for (size_t i = 0; i < job->results->measurements.count; i++) {
        const hwt_measurement *m = &job->results->measurements.items[i];
        record r = {hwt_kind_name(m->kind), hwt_full_name(job->scratch, m),
                    .part = m->is_old ? "old" : ""};
        write_with_parts(job->out, r, m, m->kind == HWT_REGION);
        view_profile(&view, job->results, i, &shown);
    }
    job->scratch->failed |= view.has_failed;
    hwt_arena_free(&view.notes.arena);
    for (size_t i = 0; i < job->results->comparison_count; i++)
        write_comparison(job->out, &job->results->comparisons[i]);
}
