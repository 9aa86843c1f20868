#include "views/measurement.h"

#include "events/names.h"
#include "results/compare.h"
#include "results/cores.h"
#include "text/benchmarks.h"
#include "text/cells.h"
#include "views/summary.h"
#include "views/topdown.h"

#include <inttypes.h>
#include <string.h>

enum { MARK_SIZE = 160, INTERVAL_VALUE_WIDTH = 15, MOST_SOURCES_SHOWN = 32 };

void part_label(char *out, size_t size, const hwt_measurement *part, bool is_cpu)
{
    hwt_format(out, size, "%s%s%" PRIu64,
               is_cpu       ? "CPU"
               : part->name ? part->name
                            : "thread",
               is_cpu ? "" : "-", part->id);
}

static void view_heading(hwt_view *view, const hwt_measurement *m, size_t id)
{
    char facts[128] = "";
    if (m->run_count > 1)
        hwt_append(facts, sizeof facts, ", mean of %zu runs", m->run_count);
    if (m->pass_count > 1)
        hwt_append(facts, sizeof facts, ", in %u passes", m->pass_count);
    if (m->elapsed_ns && m->run_count && !hwt_find_tally(m, "wall-time"))
        hwt_append(
            facts, sizeof facts, ", %s",
            hwt_brief_quantity((double)m->elapsed_ns / (double)m->run_count, HWT_UNIT_NS).number);
    hwt_section section = {.kind = "heading", .id = id};
    hwt_section_heading(&section, "", m->name, *facts ? facts + 2 : "");
    hwt_view_add(view, &section);
}

static void add_mark(hwt_table *table, const hwt_tally *tally)
{
    char mark[MARK_SIZE];
    hwt_tally_mark(mark, sizeof mark, tally);
    const hwt_core_sums *cores = hwt_tally_cores(tally);
    bool has_slower = cores && cores->kinds[0].sum < tally->sum;
    for (size_t i = 0; has_slower && i < cores->count; i++)
        if (cores->kinds[i].sum)
            hwt_append(mark, sizeof mark, "%s%s %s", *mark ? ", " : "",
                       hwt_percentage((double)cores->kinds[i].sum / (double)tally->sum, 0).number,
                       cores->kinds[i].name);
    if (!cores && tally->divisor && tally->has_core_split && tally->efficiency_sum)
        hwt_append(mark, sizeof mark, "%s%s on E-cores", *mark ? ", " : "",
                   hwt_percentage((double)tally->efficiency_sum / (double)tally->sum, 0).number);
    hwt_table_cell(table, tally->status == HWTALLY_EXACT ? HWT_DIM : HWT_YELLOW, "%s", mark);
}

static void add_value(hwt_table *table, const hwt_tally *tally, int least_width)
{
    hwt_put_with_unit(table, hwt_tally_figure(tally), tally->divisor ? HWT_BOLD : HWT_DIM,
                      least_width);
}

static void add_spread(hwt_table *table, const hwt_tally *tally)
{
    run_summary runs = summarise_runs(tally->runs, tally->run_count);
    if (runs.count < 2) {
        hwt_table_skip(table, 3);
        return;
    }
    char spread[HWT_NUMBER_SIZE + 4];
    hwt_format(spread, sizeof spread, "\u00b1%s",
               hwt_percentage(runs.mean > 0 ? runs.deviation / runs.mean : 0, 1).number);
    hwt_put_number(table, HWT_PLAIN, spread);
    const double ends[] = {(double)runs.minimum, (double)runs.maximum};
    for (size_t i = 0; i < HWT_LENGTH(ends); i++)
        hwt_put_number(table, HWT_PLAIN,
                       tally->unit == HWT_UNIT_COUNT
                           ? hwt_brief_quantity(ends[i], tally->unit).number
                           : hwt_quantity_like(ends[i], tally->unit, runs.mean).number);
}

static void view_events(hwt_view *view, const hwt_measurement *m, size_t id)
{
    static const hwt_title of_one_run[] = {{"", "event"},  {"", "value"}, {0},
                                           {"", "spread"}, {"", "min"},   {"", "max"},
                                           {"", "status"}};
    static const hwt_title of_runs[] = {{"", "event"},    {"mean", NULL}, {0},
                                        {"spread", NULL}, {"min", NULL},  {"max", NULL},
                                        {"", "status"}};
    hwt_section section = {.kind = "event", .id = id, .table.layout = "lr-rrrl"};
    hwt_table *table = &section.table;
    hwt_table_titles(table, m->run_count > 1 ? of_runs : of_one_run, HWT_LENGTH(of_runs));
    for (size_t i = 0; i < m->event_count; i++) {
        const hwt_tally *tally = &m->events[i];
        hwt_table_row(table);
        hwt_table_name(table, tally->divisor ? HWT_PLAIN : HWT_DIM, tally->name);
        add_value(table, tally, 0);
        add_spread(table, tally);
        add_mark(table, tally);
    }
    hwt_view_add(view, &section);
}

static void add_metric(hwt_table *table, const hwtally_metric *metric, int least_width)
{
    bool is_known = metric->status != HWTALLY_UNAVAILABLE;
    hwt_table_name(table, is_known ? HWT_PLAIN : HWT_DIM, metric->name);
    hwt_put_with_unit(table, hwt_metric_figure(metric), is_known ? HWT_BOLD : HWT_DIM, least_width);
    hwt_table_cell(table, HWT_YELLOW, "%s",
                   is_known && metric->status != HWTALLY_EXACT ? hwtally_status_name(metric->status)
                                                               : "");
}

static void view_metrics(hwt_view *view, const hwt_measurement *m, size_t id)
{
    static const hwt_title titles[] = {
        {"", "metric"}, {"", "value"}, {0}, {"", "status"}, {"", "meaning"}};
    hwt_section section = {.kind = "metric", .id = id, .table.layout = "lr-ll"};
    hwt_table *table = &section.table;
    hwt_table_titles(table, titles, HWT_LENGTH(titles));
    for (size_t i = 0; i < m->metric_count; i++) {
        const hwtally_metric *metric = &m->metrics[i];
        const char *meaning = metric->description ? metric->description : metric->formula;
        if (i >= m->asked_metric_count && hwt_metric_lacks_input(m, metric))
            continue;
        hwt_table_row(table);
        add_metric(table, metric, 0);
        hwt_table_cell(table, HWT_DIM, "%s",
                       meaning && metric->status != HWTALLY_UNAVAILABLE ? meaning : "");
    }
    hwt_view_add(view, &section);
}

/* What a part cannot have, and what is the same for all, would only repeat on every row. */
static bool belongs_in_part(const hwt_tally *tally)
{
    return tally->native && hwt_portable_of_name(tally->name) != HWT_WALL_TIME &&
           !tally->is_total_only;
}

/* A block of rows, each under a label that only the first one shows. */
static void add_block(hwt_table *table, const char *label, const hwt_measurement *m,
                      hwt_notes *notes)
{
    const char *shown = label;
    /* With nothing else to show, the rest are better than silence. */
    bool has_any = false;
    for (size_t i = 0; i < m->event_count; i++)
        has_any |= belongs_in_part(&m->events[i]);
    for (size_t i = 0; i < m->event_count + m->asked_metric_count; i++) {
        if (i < m->event_count && has_any && !belongs_in_part(&m->events[i]))
            continue;
        hwt_table_row(table);
        hwt_table_cell(table, HWT_PLAIN, "%s", shown);
        shown = "";
        if (i >= m->event_count) {
            add_metric(table, &m->metrics[i - m->event_count], INTERVAL_VALUE_WIDTH);
            continue;
        }
        hwt_table_cell(table, HWT_PLAIN, "%s", m->events[i].name);
        add_value(table, &m->events[i], INTERVAL_VALUE_WIDTH);
        add_mark(table, &m->events[i]);
        hwt_notes_add(notes, &m->events[i]);
    }
}

static const hwt_measurements *parts_of(const hwt_measurement *whole)
{
    return whole->sources.count ? &whole->sources
           : whole->cpus.count  ? &whole->cpus
                                : &whole->threads;
}

static void label_part(char *out, size_t size, const hwt_measurement *whole,
                       const hwt_measurements *parts, size_t row)
{
    const hwt_measurement *part = &parts->items[row];
    if (parts == &whole->sources)
        hwt_copy(out, size, part->name ? part->name : "");
    else if (parts == &whole->intervals)
        hwt_copy(out, size, hwt_brief_quantity((double)part->end_ns, HWT_UNIT_NS).number);
    else if (whole->kind == HWT_REGION)
        hwt_format(out, size, "%" PRIu64 " %s", part->id, part->name ? part->name : "");
    else
        part_label(out, size, part, parts == &whole->cpus);
}

/* Each file, and each thread of a region, has a wall time of its own. */
static bool has_column(const hwt_measurement *whole, const hwt_measurements *parts,
                       const hwt_tally *tally)
{
    bool is_independent = parts == &whole->sources || whole->kind == HWT_REGION;
    return is_independent || !tally->native ? tally->divisor > 0 : belongs_in_part(tally);
}

/* Each file's benchmark chose its own number of turns, so only its counts for each can be shown. */
static hwt_figure part_figure(const hwt_measurement *whole, hwt_measurement part,
                              const hwt_tally *tally)
{
    hwt_figure figure = hwt_tally_figure(tally);
    part.kind = whole->kind;
    if (whole->kind == HWT_BENCHMARK && tally->divisor) {
        figure.value /= hwt_work_of(&part, NULL);
        figure.shown = hwt_quantity_of(figure.value, tally->unit);
    }
    return figure;
}

/* The columns are those of the first part. Parts from other files need not have the same. */
static void add_part_values(hwt_table *table, const hwt_measurement *whole,
                            const hwt_measurements *parts, const hwt_measurement *part)
{
    const hwt_measurement *first = parts->items;
    for (size_t i = 0; i < first->event_count; i++) {
        const char *name = first->events[i].name;
        if (!has_column(whole, parts, &first->events[i]))
            continue;
        bool is_in_place = i < part->event_count && strcmp(part->events[i].name, name) == 0;
        const hwt_tally *tally = is_in_place ? &part->events[i] : hwt_find_tally(part, name);
        if (tally)
            hwt_put_marked(table, part_figure(whole, *part, tally), 0);
        else
            hwt_table_skip(table, 1);
    }
    for (size_t i = 0; i < first->asked_metric_count; i++) {
        const hwtally_metric *metric = hwt_find_metric(part, first->metrics[i].name);
        if (metric)
            hwt_put_marked(table, hwt_metric_figure(metric), 0);
        else
            hwt_table_skip(table, 1);
    }
}

static void view_parts(hwt_view *view, const hwt_measurement *whole, const hwt_measurements *parts,
                       size_t id)
{
    if (parts->count == 0 || (whole->sources.count > MOST_SOURCES_SHOWN && !view->is_complete))
        return;
    const hwt_measurement *first = parts->items;
    const char *noun = parts == &whole->threads   ? "thread"
                       : parts == &whole->cpus    ? "CPU"
                       : parts == &whole->sources ? "source"
                                                  : "interval";
    const hwt_title titles[] = {{parts == &whole->threads ? noun : "", noun}, {"calls", NULL}};
    bool has_calls = whole->kind == HWT_REGION;
    hwt_section section = {.kind = "part", .id = id};
    hwt_table *table = &section.table;
    table->grid_columns = HWT_LENGTH(titles) + first->event_count + first->asked_metric_count;
    hwt_table_titles(table, titles, 1 + has_calls);
    for (size_t i = 0; i < first->event_count; i++)
        if (has_column(whole, parts, &first->events[i]))
            hwt_table_name(table, HWT_DIM, first->events[i].name);
    for (size_t i = 0; i < first->asked_metric_count; i++)
        hwt_table_name(table, HWT_DIM, first->metrics[i].name);
    for (size_t row = 0; row < parts->count && table->count && table->rows->count > 1; row++) {
        const hwt_measurement *part = &parts->items[row];
        char label[2048];
        label_part(label, sizeof label, whole, parts, row);
        hwt_table_row(table);
        hwt_table_name(table, HWT_PLAIN, label);
        if (has_calls)
            hwt_put_number(table, HWT_PLAIN, hwt_whole_quantity(part->calls).number);
        add_part_values(table, whole, parts, part);
        for (size_t i = 0; i < part->event_count; i++)
            if (belongs_in_part(&part->events[i]))
                hwt_notes_add(&view->notes, &part->events[i]);
    }
    hwt_view_add(view, &section);
}

void view_measurement(hwt_view *view, const hwt_measurement *measurement, size_t id)
{
    const hwt_measurements *main_parts = parts_of(measurement);
    if (measurement->kind == HWT_BENCHMARK) {
        hwt_view_benchmark(view, measurement, id);
        view_parts(view, measurement, main_parts, id);
        return;
    }
    view_heading(view, measurement, id);
    hwt_notes_gather(&view->notes, measurement);
    view_parts(view, measurement, main_parts, id);
    view_events(view, measurement, id);
    view_metrics(view, measurement, id);
    view_topdown(view, measurement, id);
    const hwt_measurements *others[] = {&measurement->threads, &measurement->cpus,
                                        &measurement->intervals};
    for (size_t i = 0; i < HWT_LENGTH(others) && view->is_complete; i++)
        if (others[i] != main_parts)
            view_parts(view, measurement, others[i], id);
}

void view_interval(hwt_view *view, const hwt_measurement *interval)
{
    char time[HWT_NUMBER_SIZE];
    hwt_format_fixed(time, (double)interval->end_ns / 1e9, 3);
    const hwt_measurements *parts = parts_of(interval);
    hwt_section section = {.kind = "interval", .table.layout = "llr-l", .is_continued = true};
    for (size_t i = 0; i == 0 || i < parts->count; i++) {
        char label[256], part[128] = "";
        if (parts->count)
            label_part(part, sizeof part, interval, parts, i);
        hwt_format(label, sizeof label, "%8s s%s%s", time, *part ? "  " : "", part);
        add_block(&section.table, label, parts->count ? &parts->items[i] : interval, &view->notes);
    }
    hwt_view_add(view, &section);
}
