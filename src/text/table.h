/* Rows of cells that any format can draw. */
#ifndef HWT_TEXT_TABLE_H
#define HWT_TEXT_TABLE_H

#include "results/results.h"
#include "text/terminal.h"

enum { HWT_TABLE_COLUMNS = 16 };

typedef enum hwt_cell_kind {
    HWT_CELL_TEXT,
    HWT_CELL_NAME,    /* of an event, a command or a function */
    HWT_CELL_VERDICT, /* it has a status */
    /* These hold only numbers and units, so no format needs to escape them. */
    HWT_CELL_NUMBER,
    HWT_CELL_INTERVAL,
    /* These have a raw value too. */
    HWT_CELL_VALUE, /* of an event or a metric; it has a status */
    HWT_CELL_SHARE  /* of a profile; the raw value is a fraction */
} hwt_cell_kind;

typedef struct hwt_cell {
    const char *text; /* for the terminal, so it may be padded, shortened or empty */
    const char *full; /* for formats that have room, if it differs; else NULL */
    double value;
    uint32_t width; /* of the text; the table sets it */
    hwt_cell_kind kind;
    hwt_style style;
    uint32_t status;
} hwt_cell;

typedef struct hwt_row {
    hwt_cell *cells;
    size_t count;
    size_t id;          /* the index of its measurement, comparison or function; or SIZE_MAX */
    const void *source; /* the profile_row or change_row that it shows, or NULL */
} hwt_row;

/*
 * Start from {.layout = "lr-l"}, with one letter for each column: l or r for its alignment, "-" for
 * a unit, which sits close to the column before it, or "+" for one that touches it. Columns with no
 * text take no room. In a narrow terminal long first cells get a line of their own, and then the
 * end of a row does.
 *
 * Or start a grid from {.grid_columns = n}: labels, and then values under titles. Columns that do
 * not fit the terminal go on below, with the labels repeated.
 */
typedef struct hwt_table {
    const char *layout;
    size_t grid_columns;
    size_t spare_width; /* that the builder's long names may take, beyond their usual width */
    hwt_row *rows;
    size_t count;
    bool has_titles; /* in the first row. A column with none is for the terminal alone */
    bool has_total;  /* in the last row */
    hwt_arena arena;
} hwt_table;

/* Starts a row. One that gets no cell is a blank line. */
void hwt_table_row(hwt_table *table);
void hwt_table_row_for(hwt_table *table, size_t id, const void *source);

typedef struct hwt_title {
    const char *text, *full;
} hwt_title;

/* Adds to the first row, which it starts if need be. Other cells may be put there too. */
void hwt_table_titles(hwt_table *table, const hwt_title *titles, size_t count);

/* These fill the row's next column. Texts are copied, and a NULL text is an empty one. */
void hwt_table_put(hwt_table *table, hwt_cell cell);
void hwt_table_cell(hwt_table *table, hwt_style style, const char *format, ...) HWT_PRINTF(3, 4);
void hwt_table_name(hwt_table *table, hwt_style style, const char *name);
void hwt_table_skip(hwt_table *table, size_t columns);

/* hwt_table_print also empties the table. */
void hwt_table_draw(const hwt_table *table, const hwt_terminal *term);
void hwt_table_print(hwt_table *table, const hwt_terminal *term);

#endif
