/* Rows of values under column titles. Columns that do not fit the page go on in a further table. */
#ifndef HWT_TEXT_GRID_H
#define HWT_TEXT_GRID_H

#include "results/results.h"
#include "text/terminal.h"

typedef struct hwt_grid_cell {
    char text[96];
    hwt_style style;
} hwt_grid_cell;

/* Cells are asked for more than once, so that a large grid takes no memory. */
typedef struct hwt_grid {
    const char *corner;
    size_t row_count, column_count;
    void (*label)(const void *context, size_t row, char *out, size_t size);
    const char *(*title)(const void *context, size_t column); /* NULL leaves the column out */
    hwt_grid_cell (*cell)(const void *context, size_t row, size_t column);
    const void *context;
} hwt_grid;

void hwt_grid_print(const hwt_grid *grid, const hwt_terminal *term);

/* A value with its unit, after "~" if it is estimated and ">" if it is partial. */
hwt_grid_cell hwt_marked_cell(const char *number, const char *unit, uint32_t status);
hwt_grid_cell hwt_tally_cell(const hwt_tally *tally);
hwt_grid_cell hwt_metric_cell(const hwtally_metric *metric);

#endif
