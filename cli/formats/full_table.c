#include "formats/full_table.h"

#include <string.h>

hwt_cell full_cell(const hwt_row *row, size_t column)
{
    hwt_cell cell = column < row->count ? row->cells[column] : (hwt_cell){.text = ""};
    cell.text = cell.full ? cell.full : cell.text;
    return cell;
}

bool has_full_text(const hwt_row *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (*full_cell(row, i).text)
            return true;
    return false;
}

/* A title that the terminal hides is no reason to keep a column of blanks. */
static bool is_shown(const hwt_table *table, size_t column)
{
    bool has_content = table->rows->cells[column].width > 0;
    for (size_t i = 1; i < table->count && !has_content; i++) {
        hwt_cell cell = full_cell(&table->rows[i], column);
        has_content = *cell.text || cell.kind != HWT_CELL_TEXT;
    }
    return has_content && *full_cell(table->rows, column).text;
}

full_table full_table_of(const hwt_table *table)
{
    full_table full = {0};
    if (!table->has_titles || table->arena.failed)
        return full;
    const char *layout = table->layout ? table->layout : "l";
    size_t count = table->rows->count, names = strcspn(layout, "l");
    size_t name_count = strspn(layout + names, "l");
    full.columns = hwt_arena_array(&full.arena, count, sizeof *full.columns);
    for (size_t i = 0; full.columns && i < count; i++) {
        size_t column = i < name_count ? names + i : i < names + name_count ? i - name_count : i;
        if (is_shown(table, column))
            full.columns[full.column_count++] =
                (full_column){column, table->layout ? layout[column] != 'l' : column > 0};
    }
    return full;
}
