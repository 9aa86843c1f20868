#include "text/benchmarks.h"

#include "results/compare.h"
#include "text/cells.h"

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

static void start_benchmark_row(hwt_table *table, const char *name)
{
    char indented[1024];
    hwt_format(indented, sizeof indented, "  %s", name);
    hwt_table_row(table);
    hwt_table_put(table, (hwt_cell){.text = indented, .full = name, .kind = HWT_CELL_NAME});
}

static void add_event(hwt_table *table, const hwt_measurement *m, const hwt_tally *tally)
{
    hwt_estimate median = hwt_typical_value(m, tally);
    hwt_figure figure = {.shown = each(median.value, tally->unit, median.value),
                         .value = median.value,
                         .status = tally->status};
    char mark[96], interval[2 * HWT_NUMBER_SIZE + 8] = "";
    hwt_tally_mark(mark, sizeof mark, tally);
    if (!isnan(median.low))
        hwt_format(interval, sizeof interval, "[%s, %s]",
                   each(median.low, tally->unit, median.value).number,
                   each(median.high, tally->unit, median.value).number);
    start_benchmark_row(table, tally->name);
    hwt_put_with_unit(table, figure, HWT_BOLD, 12);
    hwt_table_put(table, (hwt_cell){.text = interval, .kind = HWT_CELL_INTERVAL, .style = HWT_DIM});
    hwt_table_cell(table, tally->status == HWTALLY_EXACT ? HWT_DIM : HWT_YELLOW, "%s", mark);
}

/* The rates and shares that say something of a benchmark; the rest are in the file. */
static void add_metrics(hwt_table *table, const hwt_measurement *m)
{
    for (size_t i = 0; i < m->metric_count; i++) {
        const hwtally_metric *metric = &m->metrics[i];
        if (metric->status == HWTALLY_UNAVAILABLE || strcmp(metric->name, "cpus-busy") == 0)
            continue;
        start_benchmark_row(table, metric->name);
        hwt_put_with_unit(table, hwt_metric_figure(metric), HWT_PLAIN, 0);
        hwt_table_skip(table, 1);
        hwt_table_cell(table, HWT_YELLOW, "%s",
                       metric->status == HWTALLY_EXACT ? "" : hwtally_status_name(metric->status));
    }
}

void hwt_view_benchmark(hwt_view *view, const hwt_measurement *benchmark, size_t id)
{
    /* Merged files keep only their totals of counts and of work. */
    size_t files = benchmark->sources.count;
    const char *statistic = files ? "mean" : "median";
    const hwt_title titles[] = {
        {"", "event"}, {"", statistic}, {0}, {"", "95% interval"}, {"", "status"}};
    const char *unit;
    char facts[160];
    hwt_work_of(benchmark, &unit);
    hwt_format(facts, sizeof facts, "%s per %s", statistic, unit);
    if (files)
        hwt_append(facts, sizeof facts, " over all the %ss of %zu file%s", unit, files,
                   files == 1 ? "" : "s");
    size_t runs = benchmark->event_count ? benchmark->events[0].run_count : 0;
    if (runs)
        hwt_append(facts, sizeof facts, " of %zu run%s", runs, runs == 1 ? "" : "s");
    hwt_section section = {.kind = "event", .id = id, .table.layout = "lr-ll"};
    hwt_section_heading(&section, "", benchmark->name, facts);
    hwt_table_titles(&section.table, titles, HWT_LENGTH(titles));
    for (size_t i = 0; i < benchmark->event_count; i++)
        if (benchmark->events[i].divisor)
            add_event(&section.table, benchmark, &benchmark->events[i]);
    if (!benchmark->is_removed)
        add_metrics(&section.table, benchmark);
    for (size_t i = 0; i < benchmark->warnings.count; i++)
        hwt_section_line(&section, (hwt_line){HWT_LINE_NOTE, HWT_YELLOW, "Warning:",
                                              benchmark->warnings.items[i], NULL, true});
    hwt_view_add(view, &section);
    hwt_measurement without_warnings = *benchmark;
    without_warnings.warnings.count = 0;
    hwt_notes_gather(&view->notes, &without_warnings);
}

void hwt_view_benchmarks(hwt_view *view, const hwt_results *results)
{
    for (size_t i = 0; i < results->measurements.count; i++)
        if (results->measurements.items[i].kind == HWT_BENCHMARK)
            hwt_view_benchmark(view, &results->measurements.items[i], i);
}
