#include "text/benchmarks.h"

#include "results/compare.h"
#include "text/comparisons.h"
#include "text/table.h"

#include <math.h>
#include <string.h>

/* Counts for each item are compared by eye to two decimals, so a whole number shows them too. */
static hwt_quantity each(double value, hwt_unit unit, double like)
{
    hwt_quantity quantity = hwt_quantity_like(value, unit, like);
    if (fabs(value) < 100 && !strchr(quantity.number, '.'))
        hwt_append(quantity.number, sizeof quantity.number, ".00");
    return quantity;
}

static void add_event(hwt_table *table, const hwt_measurement *m, const hwt_tally *tally)
{
    hwt_estimate median = hwt_typical_value(m, tally);
    hwt_quantity value = each(median.value, tally->unit, median.value);
    char mark[96];
    hwt_tally_mark(mark, sizeof mark, tally);
    hwt_table_row(table);
    hwt_table_cell(table, HWT_PLAIN, "  %s", tally->name);
    hwt_table_cell(table, HWT_BOLD, "%12s", value.number);
    hwt_table_cell(table, HWT_PLAIN, "%s", value.unit);
    if (isnan(median.low))
        hwt_table_skip(table, 1);
    else
        hwt_table_cell(table, HWT_DIM, "[%s, %s]",
                       each(median.low, tally->unit, median.value).number,
                       each(median.high, tally->unit, median.value).number);
    hwt_table_cell(table, tally->status == HWTALLY_EXACT ? HWT_DIM : HWT_YELLOW, "%s", mark);
}

/* The rates and shares that say something of a benchmark; the rest are in the file. */
static void add_metrics(hwt_table *table, const hwt_measurement *m)
{
    for (size_t i = 0; i < m->metric_count; i++) {
        const hwtally_metric *metric = &m->metrics[i];
        if (metric->status == HWTALLY_UNAVAILABLE || strcmp(metric->name, "cpus-busy") == 0)
            continue;
        hwt_quantity value = hwt_metric_quantity(metric);
        hwt_table_row(table);
        hwt_table_cell(table, HWT_PLAIN, "  %s", metric->name);
        hwt_table_cell(table, HWT_PLAIN, "%s", value.number);
        hwt_table_cell(table, HWT_PLAIN, "%s", value.unit);
        hwt_table_skip(table, 1);
        hwt_table_cell(table, HWT_YELLOW, "%s",
                       metric->status == HWTALLY_EXACT ? "" : hwtally_status_name(metric->status));
    }
}

static void print_benchmark(const hwt_terminal *term, const hwt_measurement *m)
{
    const char *unit;
    char name[1024], facts[160];
    hwt_work_of(m, &unit);
    hwt_format(facts, sizeof facts, "  (median per %s", unit);
    size_t runs = m->event_count ? m->events[0].run_count : 0;
    if (runs)
        hwt_append(facts, sizeof facts, " of %zu run%s", runs, runs == 1 ? "" : "s");
    hwt_append(facts, sizeof facts, ")");
    hwt_shorten(name, sizeof name, m->name, HWT_TERMINAL_WIDTH - 2 - strlen(facts));
    fputs("  ", term->out);
    hwt_put(term, HWT_BOLD, name);
    hwt_put(term, HWT_DIM, facts);
    putc('\n', term->out);
    hwt_table table = {.layout = "lr-ll"};
    for (size_t i = 0; i < m->event_count; i++)
        if (m->events[i].divisor)
            add_event(&table, m, &m->events[i]);
    if (!m->is_removed)
        add_metrics(&table, m);
    hwt_table_print(&table, term);
    for (size_t i = 0; i < m->warnings.count; i++)
        hwt_paragraph(term, HWT_YELLOW, "    Warning: ", "%s", m->warnings.items[i]);
    putc('\n', term->out);
}

void hwt_print_benchmarks(const hwt_terminal *term, const hwt_results *results, hwt_notes *notes)
{
    for (size_t i = 0; i < results->measurements.count; i++) {
        hwt_measurement m = results->measurements.items[i];
        if (m.kind != HWT_BENCHMARK)
            continue;
        print_benchmark(term, &m);
        m.warnings.count = 0;
        hwt_notes_gather(notes, &m);
    }
}
