/* The terminal's layout for a table that is a grid. */
#ifndef HWT_TEXT_GRID_H
#define HWT_TEXT_GRID_H

#include "text/table.h"

/* The table has titles. A column whose title is empty is left out. */
void hwt_grid_draw(const hwt_table *table, const hwt_terminal *term);

#endif
