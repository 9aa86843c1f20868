/* Results as CSV: one row for each event, metric and comparison, and for those of a profile's view.
 */
#include "formats/csv.h"
#include "formats/exports.h"
#include "formats/full_table.h"
#include "results/compare.h"
#include "views/measurement.h"
#include "views/summary.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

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

/* The nth cell of a kind, from 0; or an empty one whose value is NaN. */
static hwt_cell find_cell(const hwt_row *row, hwt_cell_kind kind, size_t nth)
{
    for (size_t i = 0; i < row->count; i++)
        if (row->cells[i].kind == kind && nth-- == 0)
            return full_cell(row, i);
    return (hwt_cell){.text = "", .value = NAN};
}

/* Writes the columns up to "stddev". The name is the row's, and the part is its module. */
static void start_profile_row(FILE *out, const char *kind, const hwt_measurement *m,
                              const hwt_row *row, double total, double self)
{
    char part[1024];
    hwt_format(part, sizeof part, "%s%s", m->is_old ? "old " : "",
               find_cell(row, HWT_CELL_NAME, 1).text);
    const char *const texts[] = {kind,
                                 find_cell(row, HWT_CELL_NAME, 0).text,
                                 part,
                                 m->events->name,
                                 hwt_unit_name(m->events->unit),
                                 hwtally_status_name(m->events->status)};
    for (size_t i = 0; i < HWT_LENGTH(texts); i++)
        put_text(out, texts[i]);
    put_double(out, total);
    put_double(out, self);
    fputs(",,,,,,", out);
}

/* The change and its interval are fractions of the old self, and missing if that is 0. */
static void write_function_change(FILE *out, const profile_sides *sides, const hwt_row *row)
{
    const hwt_measurement *new = sides->items[0].measurement, *old = sides->items[1].measurement;
    double old_self = find_cell(row, HWT_CELL_AMOUNT, 0).value;
    start_profile_row(out, "function", old, row, find_cell(row, HWT_CELL_AMOUNT, 2).value,
                      old_self);
    fputs(",,,,,\n", out);
    start_profile_row(out, "function", new, row, find_cell(row, HWT_CELL_AMOUNT, 3).value,
                      find_cell(row, HWT_CELL_AMOUNT, 1).value);
    put_text(out, old->name);
    double size = find_cell(row, HWT_CELL_DIFFERENCE, 0).value,
           error = find_cell(row, HWT_CELL_ERROR, 0).value;
    const double changes[] = {size, size - error, size + error};
    for (size_t i = 0; i < HWT_LENGTH(changes); i++)
        put_double(out, old_self > 0 ? changes[i] / old_self : NAN);
    put_text(out, find_cell(row, HWT_CELL_VERDICT, 0).text);
    putc('\n', out);
}

static void write_profile_section(hwt_view *view, const hwt_section *section)
{
    const hwt_results *results = view->context;
    const hwt_table *table = &section->table;
    FILE *out = view->term.out;
    bool is_change = strcmp(section->kind, "function-change") == 0;
    bool is_caller = strcmp(section->kind, "caller") == 0;
    if (strcmp(section->kind, "thread") == 0)
        return;
    for (size_t i = 1; i + table->has_total < table->count; i++) {
        const hwt_row *row = &table->rows[i];
        if (is_change) {
            write_function_change(out, section->sides, row);
        } else if (has_full_text(row)) {
            double first = find_cell(row, HWT_CELL_SHARE, 0).value;
            start_profile_row(out, section->kind, &results->measurements.items[section->id], row,
                              is_caller ? first : find_cell(row, HWT_CELL_SHARE, 1).value,
                              is_caller ? NAN : first);
            fputs(",,,,,\n", out);
        }
    }
}

void write_csv(const export_job *job)
{
    hwt_view view = {
        .draw = write_profile_section, .context = (void *)job->results, .term.out = job->out};
    profile_options shown = *job->shown;
    shown.top = shown.top ? shown.top : UINT32_MAX;
    fputs(header, job->out);
    for (size_t i = 0; i < job->results->measurements.count; i++) {
        const hwt_measurement *m = &job->results->measurements.items[i];
        row_start s = {job->out, m->kind, hwt_full_name(job->scratch, m), m->is_old ? "old" : ""};
        write_rows(&s, m);
        write_parts(s, m, s.part);
        view_profile(&view, job->results, i, &shown);
    }
    job->scratch->failed |= view.has_failed;
    hwt_arena_free(&view.notes.arena);
    for (size_t i = 0; i < job->results->comparison_count; i++)
        write_comparison(job->out, &job->results->comparisons[i]);
}
