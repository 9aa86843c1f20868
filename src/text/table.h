/* Aligned columns that fit the page. */
#ifndef HWT_TEXT_TABLE_H
#define HWT_TEXT_TABLE_H

#include "base/arena.h"
#include "text/terminal.h"

enum { HWT_TABLE_COLUMNS = 16 };

/*
 * Start from {.layout = "lr-l"}, with one letter for each column: l or r for its alignment, or "-"
 * for a unit, which sits close to the column before it. Columns with no text take no room. When the
 * page is too narrow, long first cells get a line of their own, and then the end of a row does.
 */
typedef struct hwt_table {
    const char *layout;
    struct hwt_table_row *rows;
    size_t count;
    hwt_arena arena;
} hwt_table;

/* Starts a row. One that gets no cell is a blank line. */
void hwt_table_row(hwt_table *table);

/* Fills the row's next column. */
void hwt_table_cell(hwt_table *table, hwt_style style, const char *format, ...) HWT_PRINTF(3, 4);
void hwt_table_skip(hwt_table *table, size_t columns);

/* Prints the table and empties it. */
void hwt_table_print(hwt_table *table, const hwt_terminal *term);

#endif
