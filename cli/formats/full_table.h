/* A table as the formats that have room show it: full texts, names first, and no padding. */
#ifndef CLI_FORMATS_FULL_TABLE_H
#define CLI_FORMATS_FULL_TABLE_H

#include "text/table.h"

typedef struct full_column {
    size_t index;
    bool is_right_aligned;
} full_column;

typedef struct full_table {
    full_column *columns;
    size_t column_count; /* 0 if the table is for the terminal alone */
    hwt_arena arena;     /* the caller frees it */
} full_table;

full_table full_table_of(const hwt_table *table);

/* The cell, with its full text as its text. Past the end of the row it is an empty one. */
hwt_cell full_cell(const hwt_row *row, size_t column);

/* A row with no full text is for the terminal alone. */
bool has_full_text(const hwt_row *row);

#endif
