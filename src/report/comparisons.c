#include "report/comparisons.h"

#include "report/table.h"
#include "results/compare.h"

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

hwt_quantity hwt_verdict_text(const hwt_comparison *c)
{
    hwt_quantity text = {.unit = ""};
    hwt_format(text.number, sizeof text.number, "%s%s", c->status == HWTALLY_ESTIMATED ? "~" : "",
               isnan(c->change.value) ? "no ratio" : hwt_verdict_name(c->verdict));
    return text;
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

static void add_row(hwt_table *table, const hwt_comparison *c)
{
    bool is_change = c->verdict == HWT_BETTER || c->verdict == HWT_WORSE;
    hwt_ink plain = is_change ? HWT_PLAIN : HWT_DIM;
    hwt_ink strong = !is_change ? HWT_DIM : c->verdict == HWT_BETTER ? HWT_GREEN : HWT_RED;
    hwt_table_row(table);
    hwt_table_cell(table, plain, "%s", c->event);
    hwt_table_cell(table, plain, "%s", hwt_brief_quantity(c->baseline_value, c->unit).number);
    hwt_table_cell(table, plain, "%s", hwt_brief_quantity(c->candidate_value, c->unit).number);
    hwt_table_cell(table, strong, "%s",
                   isnan(c->change.value) ? "" : hwt_change_text(c->change.value).number);
    hwt_table_cell(table, plain, "%s", hwt_interval_text(c->change).number);
    hwt_table_cell(table, strong, "%s", hwt_verdict_text(c).number);
}

static void print_name(const hwt_page *page, const char *label, const char *name)
{
    char shortened[1024];
    hwt_shorten(shortened, sizeof shortened, name, HWT_PAGE_WIDTH - strlen(label));
    hwt_put(page, HWT_DIM, label);
    hwt_put(page, HWT_BOLD, shortened);
    putc('\n', page->out);
}

/* A pair with one name is the same thing at two times. */
static void print_pair(const hwt_page *page, const hwt_comparison *first, const hwt_comparison *end,
                       hwt_notes *notes)
{
    bool is_diff = strcmp(first->baseline, first->candidate) == 0;
    bool is_simulated = false;
    hwt_table table = {.layout = "lrrrrl"};
    const char *const titles[] = {"", is_diff ? "old" : "A", is_diff ? "new" : "B", "change",
                                  "95% interval"};
    hwt_table_row(&table);
    for (size_t i = 0; i < HWT_LENGTH(titles); i++)
        hwt_table_cell(&table, HWT_DIM, "%s", titles[i]);
    for (const hwt_comparison *c = first; c < end; c++) {
        if (!hwt_comparison_is_blank(c))
            add_row(&table, c);
        is_simulated |= c->status == HWTALLY_SIMULATED;
        hwt_notes_add_comparison(notes, c);
    }
    print_name(page, is_diff ? "  " : "  A  ", first->baseline);
    if (!is_diff)
        print_name(page, "  B  ", first->candidate);
    if (is_simulated)
        hwt_paragraph(page, HWT_YELLOW, "  simulated", "%s", "");
    hwt_table_print(&table, page);
    putc('\n', page->out);
}

void hwt_print_comparisons(const hwt_page *page, const hwt_results *results, hwt_notes *notes)
{
    for (size_t first = 0, end; first < results->comparison_count; first = end) {
        end = hwt_end_of_pair(results, first);
        print_pair(page, &results->comparisons[first], &results->comparisons[end], notes);
    }
}
