#include "text/table.h"

#include <stdarg.h>
#include <string.h>

static size_t table_column_count(const hwt_table *table)
{
    return table->layout ? strlen(table->layout) : table->grid_columns;
}

void hwt_table_row_for(hwt_table *table, size_t id, const void *source)
{
    hwt_row *rows = hwt_arena_grow(&table->arena, table->rows, table->count, sizeof *rows);
    hwt_cell *cells = hwt_arena_array(&table->arena, table_column_count(table), sizeof *cells);
    if (table->arena.failed)
        return;
    table->rows = rows;
    rows[table->count++] = (hwt_row){.cells = cells, .id = id, .source = source};
}

void hwt_table_row(hwt_table *table)
{
    hwt_table_row_for(table, SIZE_MAX, NULL);
}

void hwt_table_titles(hwt_table *table, const hwt_title *titles, size_t count)
{
    if (table->count == 0)
        hwt_table_row(table);
    table->has_titles = table->count > 0;
    for (size_t i = 0; i < count; i++)
        hwt_table_put(table,
                      (hwt_cell){.text = titles[i].text, .full = titles[i].full, .style = HWT_DIM});
}

void hwt_table_put(hwt_table *table, hwt_cell cell)
{
    cell.full =
        hwt_same_text(cell.full, cell.text) ? NULL : hwt_arena_copy(&table->arena, cell.full);
    cell.text = cell.text && *cell.text ? hwt_arena_copy(&table->arena, cell.text) : "";
    if (table->arena.failed)
        return;
    cell.width = (uint32_t)hwt_text_width(cell.text);
    hwt_row *last = &table->rows[table->count - 1];
    if (last->count < table_column_count(table))
        last->cells[last->count++] = cell;
}

void hwt_table_cell(hwt_table *table, hwt_style style, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hwt_table_put(table, (hwt_cell){.text = text, .style = style});
}

void hwt_table_name(hwt_table *table, hwt_style style, const char *name)
{
    hwt_table_put(table, (hwt_cell){.text = name, .kind = HWT_CELL_NAME, .style = style});
}

void hwt_table_skip(hwt_table *table, size_t columns)
{
    while (columns--)
        hwt_table_put(table, (hwt_cell){0});
}
