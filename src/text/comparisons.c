#include "text/comparisons.h"

#include "results/compare.h"
#include "text/cells.h"

#include <math.h>
#include <string.h>

hwt_quantity hwt_change_text(double change)
{
    double size = fabs(change);
    hwt_quantity text = {.unit = ""};
    int decimals = size >= 1 ? 0 : size >= 0.0095 || size == 0 ? 1 : 2;
    if (isinf(change))
        hwt_copy(text.number, sizeof text.number, "from 0");
    else
        hwt_format(text.number, sizeof text.number, "%s%s",
                   change > 0   ? "+"
                   : change < 0 ? "-"
                                : "",
                   hwt_percentage(size, decimals).number);
    return text;
}

hwt_quantity hwt_interval_text(hwt_estimate change)
{
    hwt_quantity text = {.unit = ""};
    if (!isnan(change.low) && !isinf(change.low))
        hwt_format(text.number, sizeof text.number, "[%s, %s]", hwt_change_text(change.low).number,
                   isinf(change.high) ? "any" : hwt_change_text(change.high).number);
    return text;
}

hwt_estimate hwt_shown_change(const hwt_comparison *c)
{
    hwt_estimate change = c->change;
    if (c->baseline_value != 0 || !isfinite(change.value))
        return change;
    if (change.low != 0 || change.high != 0)
        change.low = change.high = NAN;
    if (change.value != 0)
        change.value = change.value > 0 && c->candidate_value > 0 ? INFINITY : NAN;
    return change;
}

size_t hwt_end_of_pair(const hwt_results *results, size_t first)
{
    const hwt_comparison *all = results->comparisons;
    size_t end = first + 1;
    while (end < results->comparison_count && strcmp(all[end].baseline, all[first].baseline) == 0 &&
           strcmp(all[end].candidate, all[first].candidate) == 0 &&
           strcmp(all[end].event, all[first].event) != 0)
        end++;
    return end;
}

/* A pair with one name is the same thing at two times. */
static bool is_old_against_new(const hwt_comparison *c)
{
    return strcmp(c->baseline, c->candidate) == 0;
}

hwt_table hwt_change_table(hwt_cell corner, const hwt_comparison *sample,
                           const hwt_pair_labels *labels)
{
    char baseline[48], candidate[48];
    hwt_format(baseline, sizeof baseline, "%s (baseline)", labels->baseline);
    hwt_format(candidate, sizeof candidate, "%s (candidate)", labels->candidate);
    bool is_diff = is_old_against_new(sample);
    const hwt_title titles[] = {{is_diff ? "old" : labels->baseline, is_diff ? NULL : baseline},
                                {is_diff ? "new" : labels->candidate, is_diff ? NULL : candidate},
                                {"change", NULL},
                                {"95% interval", NULL},
                                {"", "verdict"}};
    hwt_table table = {.layout = "lrrrrl"};
    hwt_table_titles(&table, NULL, 0);
    hwt_table_put(&table, corner);
    hwt_table_titles(&table, titles, HWT_LENGTH(titles));
    return table;
}

void hwt_put_compared_value(hwt_table *table, hwt_style style, double value, hwt_unit unit)
{
    uint32_t status = HWTALLY_EXACT;
    if (isnan(value))
        status = HWTALLY_UNAVAILABLE;
    hwt_quantity exact = hwt_quantity_of(value, unit);
    hwt_append(exact.number, sizeof exact.number, "%s%s", *exact.unit ? " " : "", exact.unit);
    hwt_table_put(table, (hwt_cell){hwt_brief_quantity(value, unit).number, exact.number, value,
                                    .kind = HWT_CELL_VALUE, .style = style, .status = status});
}

static void put_verdict(hwt_table *table, hwt_style style, const hwt_comparison *c)
{
    const char *verdict = isnan(c->change.value) ? "no ratio" : hwt_verdict_name(c->verdict);
    char text[32];
    hwt_format(text, sizeof text, "%s%s", c->status == HWTALLY_ESTIMATED ? "~" : "",
               c->status == HWTALLY_PARTIAL ? "partial" : verdict);
    hwt_table_put(table, (hwt_cell){text, verdict, .kind = HWT_CELL_VERDICT, .style = style,
                                    .status = c->status});
}

static hwt_style plain_style(const hwt_comparison *c)
{
    return c->verdict == HWT_BETTER || c->verdict == HWT_WORSE ? HWT_PLAIN : HWT_DIM;
}

void hwt_put_change(hwt_table *table, const hwt_comparison *c)
{
    hwt_style plain = plain_style(c);
    hwt_style strong = plain == HWT_DIM ? HWT_DIM : c->verdict == HWT_BETTER ? HWT_GREEN : HWT_RED;
    hwt_estimate shown = hwt_shown_change(c);
    hwt_quantity change = hwt_change_text(shown.value), interval = hwt_interval_text(shown);
    hwt_put_compared_value(table, plain, c->candidate_value, c->unit);
    hwt_put_number(table, strong, isnan(shown.value) ? "" : change.number);
    hwt_table_put(table,
                  (hwt_cell){.text = interval.number, .kind = HWT_CELL_INTERVAL, .style = plain});
    put_verdict(table, strong, c);
}

void hwt_add_change_row(hwt_table *table, const char *name, const hwt_results *results,
                        size_t index)
{
    const hwt_comparison *c = &results->comparisons[index];
    hwt_table_row_for(table, index, NULL);
    hwt_table_name(table, plain_style(c), name);
    hwt_put_compared_value(table, plain_style(c), c->baseline_value, c->unit);
    hwt_put_change(table, c);
}

hwt_section hwt_pair_section(const hwt_results *results, size_t first,
                             const hwt_pair_labels *labels, hwt_notes *notes)
{
    const hwt_comparison *all = results->comparisons;
    bool is_diff = is_old_against_new(&all[first]), is_simulated = false;
    hwt_section section = {.kind = "change", .id = first};
    section.table = hwt_change_table((hwt_cell){.full = "event"}, &all[first], labels);
    for (size_t i = first, end = hwt_end_of_pair(results, first); i < end; i++) {
        if (!hwt_comparison_is_blank(&all[i]))
            hwt_add_change_row(&section.table, all[i].event, results, i);
        is_simulated |= all[i].status == HWTALLY_SIMULATED;
        hwt_notes_add_comparison(notes, &all[i]);
    }
    hwt_section_heading(&section, is_diff ? "" : labels->baseline, all[first].baseline, "");
    if (!is_diff)
        hwt_section_heading(&section, labels->candidate, all[first].candidate, "");
    if (is_simulated)
        hwt_section_line(
            &section,
            (hwt_line){.role = HWT_LINE_INTRO, .style = HWT_YELLOW, .label = "simulated"});
    return section;
}

void hwt_view_comparisons(hwt_view *view, const hwt_results *results)
{
    for (size_t i = 0; i < results->comparison_count; i = hwt_end_of_pair(results, i)) {
        hwt_section section =
            hwt_pair_section(results, i, &(hwt_pair_labels){"A", "B"}, &view->notes);
        hwt_view_add(view, &section);
    }
}
