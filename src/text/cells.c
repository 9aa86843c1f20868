#include "text/cells.h"

#include <math.h>

enum { FIGURE_SIZE = HWT_NUMBER_SIZE + 48 };

hwt_figure hwt_tally_figure(const hwt_tally *tally)
{
    return (hwt_figure){hwt_tally_quantity(tally), hwt_tally_value(tally), tally->status,
                        tally->status == HWTALLY_PARTIAL};
}

hwt_figure hwt_metric_figure(const hwtally_metric *metric)
{
    return (hwt_figure){hwt_metric_quantity(metric), metric->value, metric->status, false};
}

static void spell_figure(char out[FIGURE_SIZE], const char *mark, const hwt_quantity *shown)
{
    hwt_format(out, FIGURE_SIZE, "%s%s%s%s", mark, shown->number,
               *shown->unit && *shown->unit != '%' ? " " : "", shown->unit);
}

void hwt_put_marked(hwt_table *table, hwt_figure figure, int padding)
{
    bool is_inexact = figure.status == HWTALLY_ESTIMATED || figure.status == HWTALLY_PARTIAL;
    const char *mark = !is_inexact || !isfinite(figure.value) ? ""
                       : figure.is_lower_bound                ? ">"
                                                              : "~";
    hwt_style style = figure.status == HWTALLY_UNAVAILABLE ? HWT_DIM
                      : is_inexact                         ? HWT_YELLOW
                                                           : HWT_PLAIN;
    char full[FIGURE_SIZE], text[FIGURE_SIZE];
    spell_figure(full, mark, &figure.shown);
    hwt_format(text, sizeof text, "%s%*s", full, padding, "");
    hwt_table_put(table, (hwt_cell){text, full, figure.value, .kind = HWT_CELL_VALUE,
                                    .style = style, .status = figure.status});
}

void hwt_put_with_unit(hwt_table *table, hwt_figure figure, hwt_style style, int least_width)
{
    char full[FIGURE_SIZE], text[FIGURE_SIZE];
    spell_figure(full, "", &figure.shown);
    hwt_format(text, sizeof text, "%*s", least_width, figure.shown.number);
    hwt_table_put(table, (hwt_cell){text, full, figure.value, .kind = HWT_CELL_VALUE,
                                    .style = style, .status = figure.status});
    hwt_put_number(table, HWT_PLAIN, figure.shown.unit);
}

void hwt_put_number(hwt_table *table, hwt_style style, const char *text)
{
    hwt_table_put(table, (hwt_cell){.text = text, .kind = HWT_CELL_NUMBER, .style = style});
}

/* Rounding must not make it look as if all of the time was covered, or none. */
static void append_coverage(char *out, size_t size, double coverage)
{
    if (coverage < 0.01 || coverage > 0.99)
        hwt_append(out, size, " from %s", coverage < 0.01 ? "<1%" : ">99%");
    else
        hwt_append(out, size, " from %s", hwt_percentage(coverage, 0).number);
}

void hwt_tally_mark(char *out, size_t size, const hwt_tally *tally)
{
    out[0] = '\0';
    if (tally->status == HWTALLY_UNAVAILABLE)
        return;
    if (tally->status != HWTALLY_EXACT)
        hwt_copy(out, size, hwtally_status_name(tally->status));
    if (tally->status == HWTALLY_ESTIMATED && tally->coverage < 1)
        append_coverage(out, size, tally->coverage);
    if (hwt_is_user_only_unasked(tally))
        hwt_append(out, size, "%suser only", *out ? ", " : "");
}
