#include "views/measurement.h"

#include "events/names.h"
#include "results/cores.h"
#include "text/grid.h"
#include "text/quantity.h"
#include "text/table.h"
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

static void print_heading(const hwt_terminal *term, const hwt_measurement *m)
{
    char facts[128] = "", name[1024];
    if (m->run_count > 1)
        hwt_append(facts, sizeof facts, ", mean of %zu runs", m->run_count);
    if (m->pass_count > 1)
        hwt_append(facts, sizeof facts, ", in %u passes", m->pass_count);
    if (m->elapsed_ns && m->run_count && !hwt_find_tally(m, "wall-time"))
        hwt_append(
            facts, sizeof facts, ", %s",
            hwt_brief_quantity((double)m->elapsed_ns / (double)m->run_count, HWT_UNIT_NS).number);
    hwt_shorten(name, sizeof name, m->name, HWT_TERMINAL_WIDTH - 4 - strlen(facts));
    fputs("\n  ", term->out);
    hwt_put(term, HWT_BOLD, name);
    if (*facts) {
        fputs("  ", term->out);
        facts[1] = '(';
        hwt_append(facts, sizeof facts, ")");
        hwt_put(term, HWT_DIM, facts + 1);
    }
    fputs("\n\n", term->out);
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
    hwt_quantity value = hwt_tally_quantity(tally);
    hwt_table_cell(table, tally->divisor ? HWT_BOLD : HWT_DIM, "%*s", least_width, value.number);
    hwt_table_cell(table, HWT_PLAIN, "%s", value.unit);
}

static void add_spread(hwt_table *table, const hwt_tally *tally)
{
    run_summary runs = summarise_runs(tally->runs, tally->run_count);
    if (runs.count < 2) {
        hwt_table_skip(table, 3);
        return;
    }
    hwt_table_cell(table, HWT_PLAIN, "\u00b1%s",
                   hwt_percentage(runs.mean > 0 ? runs.deviation / runs.mean : 0, 1).number);
    const double ends[] = {(double)runs.minimum, (double)runs.maximum};
    for (size_t i = 0; i < HWT_LENGTH(ends); i++)
        hwt_table_cell(table, HWT_PLAIN, "%s",
                       tally->unit == HWT_UNIT_COUNT
                           ? hwt_brief_quantity(ends[i], tally->unit).number
                           : hwt_quantity_like(ends[i], tally->unit, runs.mean).number);
}

static void print_events(const hwt_terminal *term, const hwt_measurement *m)
{
    hwt_table table = {.layout = "lr-rrrl"};
    if (m->run_count > 1) {
        static const char *const titles[] = {"", "mean", "", "spread", "min", "max"};
        hwt_table_row(&table);
        for (size_t i = 0; i < HWT_LENGTH(titles); i++)
            hwt_table_cell(&table, HWT_DIM, "%s", titles[i]);
    }
    for (size_t i = 0; i < m->event_count; i++) {
        const hwt_tally *tally = &m->events[i];
        hwt_table_row(&table);
        hwt_table_cell(&table, tally->divisor ? HWT_PLAIN : HWT_DIM, "%s", tally->name);
        add_value(&table, tally, 0);
        add_spread(&table, tally);
        add_mark(&table, tally);
    }
    hwt_table_print(&table, term);
    putc('\n', term->out);
}

static bool is_worth_a_row(const hwt_measurement *m, size_t index)
{
    return index < m->asked_metric_count || !hwt_metric_lacks_input(m, &m->metrics[index]);
}

static void add_metric(hwt_table *table, const hwtally_metric *metric, int least_width)
{
    hwt_quantity value = hwt_metric_quantity(metric);
    bool is_known = metric->status != HWTALLY_UNAVAILABLE;
    hwt_table_cell(table, is_known ? HWT_PLAIN : HWT_DIM, "%s", metric->name);
    hwt_table_cell(table, is_known ? HWT_BOLD : HWT_DIM, "%*s", least_width, value.number);
    hwt_table_cell(table, HWT_PLAIN, "%s", value.unit);
    hwt_table_cell(table, HWT_YELLOW, "%s",
                   is_known && metric->status != HWTALLY_EXACT ? hwtally_status_name(metric->status)
                                                               : "");
}

static void print_metrics(const hwt_terminal *term, const hwt_measurement *m)
{
    hwt_table table = {.layout = "lr-ll"};
    for (size_t i = 0; i < m->metric_count; i++) {
        const hwtally_metric *metric = &m->metrics[i];
        const char *meaning = metric->description ? metric->description : metric->formula;
        if (!is_worth_a_row(m, i))
            continue;
        hwt_table_row(&table);
        add_metric(&table, metric, 0);
        hwt_table_cell(&table, HWT_DIM, "%s",
                       meaning && metric->status != HWTALLY_UNAVAILABLE ? meaning : "");
    }
    bool has_rows = table.count > 0;
    hwt_table_print(&table, term);
    fputs(has_rows ? "\n" : "", term->out);
}

/* What a part cannot have, and what is the same for all, would only repeat down the page. */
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

static void label_part(const void *context, size_t row, char *out, size_t size)
{
    const hwt_measurement *whole = context;
    const hwt_measurement *part = &parts_of(whole)->items[row];
    if (whole->sources.count)
        hwt_copy(out, size, part->name ? part->name : "");
    else
        part_label(out, size, part, whole->cpus.count > 0);
}

/* The columns are the events, and then the metrics that were asked for. */
static const char *title_column(const void *context, size_t column)
{
    const hwt_measurement *first = parts_of(context)->items;
    if (column >= first->event_count)
        return first->metrics[column - first->event_count].name;
    const hwt_measurement *whole = context;
    bool is_shown = whole->sources.count ? first->events[column].divisor > 0
                                         : belongs_in_part(&first->events[column]);
    return is_shown ? first->events[column].name : NULL;
}

static hwt_grid_cell fill_cell(const void *context, size_t row, size_t column)
{
    const hwt_measurement *part = &parts_of(context)->items[row];
    const hwt_measurement *first = parts_of(context)->items;
    /* Rows from different files need not have the same events. */
    const char *title = title_column(context, column);
    if (column >= first->event_count) {
        const hwtally_metric *metric = hwt_find_metric(part, title);
        return metric ? hwt_metric_cell(metric) : hwt_marked_cell("", "", HWTALLY_EXACT);
    }
    bool is_in_place = column < part->event_count && strcmp(part->events[column].name, title) == 0;
    const hwt_tally *tally = is_in_place ? &part->events[column] : hwt_find_tally(part, title);
    return tally ? hwt_tally_cell(tally) : hwt_marked_cell("", "", HWTALLY_EXACT);
}

static void print_parts(const hwt_terminal *term, const hwt_measurement *whole, hwt_notes *notes)
{
    const hwt_measurements *parts = parts_of(whole);
    if (parts->count == 0 || whole->sources.count > MOST_SOURCES_SHOWN)
        return;
    hwt_grid grid = {.corner = parts != &whole->threads ? "" : "thread",
                     .row_count = parts->count,
                     .column_count = parts->items->event_count + parts->items->asked_metric_count,
                     .label = label_part,
                     .title = title_column,
                     .cell = fill_cell,
                     .context = whole};
    hwt_grid_print(&grid, term);
    for (size_t row = 0; row < parts->count; row++)
        for (size_t i = 0; i < parts->items[row].event_count; i++)
            if (belongs_in_part(&parts->items[row].events[i]))
                hwt_notes_add(notes, &parts->items[row].events[i]);
}

void print_measurement(const hwt_terminal *term, const hwt_measurement *measurement,
                       hwt_notes *notes)
{
    print_heading(term, measurement);
    hwt_notes_gather(notes, measurement);
    print_parts(term, measurement, notes);
    print_events(term, measurement);
    print_metrics(term, measurement);
    print_topdown(term, measurement);
}

void print_interval(const hwt_terminal *term, const hwt_measurement *interval, hwt_notes *notes)
{
    char time[HWT_NUMBER_SIZE];
    hwt_format_fixed(time, (double)interval->end_ns / 1e9, 3);
    const hwt_measurements *parts = parts_of(interval);
    hwt_table table = {.layout = "llr-l"};
    for (size_t i = 0; i == 0 || i < parts->count; i++) {
        char label[256], part[128] = "";
        if (parts->count)
            label_part(interval, i, part, sizeof part);
        hwt_format(label, sizeof label, "%8s s%s%s", time, *part ? "  " : "", part);
        add_block(&table, label, parts->count ? &parts->items[i] : interval, notes);
    }
    hwt_table_print(&table, term);
}
