/* The values of events and metrics as the cells of a table. */
#ifndef HWT_TEXT_CELLS_H
#define HWT_TEXT_CELLS_H

#include "text/quantity.h"
#include "text/table.h"

typedef struct hwt_figure {
    hwt_quantity shown;
    double value;
    uint32_t status;
    bool is_lower_bound; /* a partial count is one, but a ratio of such counts is not */
} hwt_figure;

hwt_figure hwt_tally_figure(const hwt_tally *tally);
hwt_figure hwt_metric_figure(const hwtally_metric *metric);

/* One cell, with ">" before a lower bound, "~" before any other inexact value, and padding after.
 */
void hwt_put_marked(hwt_table *table, hwt_figure figure, int padding);

/* Two cells, for the layout "r-": the number, which is at least this wide, and its unit. */
void hwt_put_with_unit(hwt_table *table, hwt_figure figure, hwt_style style, int least_width);

void hwt_put_number(hwt_table *table, hwt_style style, const char *text);

/* A word or two beside a value: "partial", "estimated from 33%", "user only"; or nothing. */
void hwt_tally_mark(char *out, size_t size, const hwt_tally *tally);

#endif
