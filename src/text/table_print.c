#include "text/table.h"

#include <stdarg.h>
#include <string.h>

enum { MARGIN = 2, GAP = 2, NARROWEST_FIRST_COLUMN = 16 };

typedef struct hwt_table_row {
    struct cell {
        const char *text;
        uint32_t width;
        hwt_style style;
    } * cells;
    size_t count;
} row;

void hwt_table_row(hwt_table *table)
{
    row *rows = hwt_arena_grow(&table->arena, table->rows, table->count, sizeof *rows);
    struct cell *cells = hwt_arena_array(&table->arena, strlen(table->layout), sizeof *cells);
    if (table->arena.failed)
        return;
    table->rows = rows;
    rows[table->count++] = (row){.cells = cells};
}

void hwt_table_cell(hwt_table *table, hwt_style style, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *copy = *text ? hwt_arena_copy(&table->arena, text) : "";
    if (table->arena.failed)
        return;
    row *last = &table->rows[table->count - 1];
    if (table->layout[last->count])
        last->cells[last->count++] = (struct cell){copy, (uint32_t)hwt_text_width(text), style};
}

void hwt_table_skip(hwt_table *table, size_t columns)
{
    while (columns--)
        hwt_table_cell(table, HWT_PLAIN, "%s", "");
}

typedef struct geometry {
    size_t widths[HWT_TABLE_COLUMNS];
    size_t count;
} geometry;

static size_t gap_before(const hwt_table *table, size_t column)
{
    return column == 0 ? MARGIN : table->layout[column] == '-' ? 1 : GAP;
}

static geometry measure(const hwt_table *table)
{
    geometry g = {.count = strlen(table->layout)};
    for (size_t r = 0; r < table->count; r++)
        for (size_t c = 0; c < table->rows[r].count; c++)
            if (table->rows[r].cells[c].width > g.widths[c])
                g.widths[c] = table->rows[r].cells[c].width;
    size_t rest = MARGIN;
    for (size_t c = 1; c < g.count; c++)
        rest += g.widths[c] ? gap_before(table, c) + g.widths[c] : 0;
    if (rest + g.widths[0] <= HWT_TERMINAL_WIDTH)
        return g;
    size_t room = rest + NARROWEST_FIRST_COLUMN < HWT_TERMINAL_WIDTH ? HWT_TERMINAL_WIDTH - rest
                                                                     : NARROWEST_FIRST_COLUMN;
    g.widths[0] = 1;
    for (size_t r = 0; r < table->count; r++) {
        size_t width = table->rows[r].count ? table->rows[r].cells[0].width : 0;
        g.widths[0] = width <= room && width > g.widths[0] ? width : g.widths[0];
    }
    return g;
}

/* What does not fit goes below the row, from this column on. */
static void print_rest(const hwt_table *table, const row *r, size_t column,
                       const hwt_terminal *term)
{
    char text[4096] = "";
    for (size_t c = column; c < r->count; c++)
        if (r->cells[c].width > 0)
            hwt_append(text, sizeof text, "%*s%s", *text ? (int)gap_before(table, c) : 0, "",
                       r->cells[c].text);
    hwt_paragraph(term, HWT_PLAIN, "      ", "%s", text);
}

/* A number is never parted from its unit. */
static bool fits(const hwt_table *table, const row *r, size_t column, size_t end)
{
    if (column + 1 < r->count && table->layout[column + 1] == '-' && r->cells[column + 1].width)
        end += gap_before(table, column + 1) + r->cells[column + 1].width;
    return end <= HWT_TERMINAL_WIDTH;
}

static void print_row(const hwt_table *table, const row *r, const geometry *g,
                      const hwt_terminal *term)
{
    size_t cursor = 0, edge = 0;
    for (size_t c = 0; c < r->count; c++) {
        const struct cell *cell = &r->cells[c];
        size_t start = edge + gap_before(table, c);
        edge = g->widths[c] ? start + g->widths[c] : edge;
        if (cell->width == 0)
            continue;
        if (c == 0 && MARGIN + cell->width > HWT_TERMINAL_WIDTH) {
            hwt_paragraph(term, HWT_PLAIN, "  ", "%s", cell->text);
            continue;
        }
        if (table->layout[c] == 'r' && cell->width <= g->widths[c])
            start = edge - cell->width;
        if (cursor >= start) {
            putc('\n', term->out);
            cursor = 0;
        }
        if (c > 0 && !fits(table, r, c, start + cell->width)) {
            fputs(cursor ? "\n" : "", term->out);
            print_rest(table, r, c, term);
            return;
        }
        fprintf(term->out, "%*s", (int)(start - cursor), "");
        hwt_put(term, cell->style, cell->text);
        cursor = start + cell->width;
    }
    if (cursor > 0 || r->count == 0 || r->cells[0].width == 0)
        putc('\n', term->out);
}

void hwt_table_print(hwt_table *table, const hwt_terminal *term)
{
    geometry g = measure(table);
    for (size_t r = 0; r < table->count; r++)
        print_row(table, &table->rows[r], &g, term);
    if (table->arena.failed)
        fputs("  (memory ran out, so this table is cut short)\n", term->out);
    hwt_arena_free(&table->arena);
    *table = (hwt_table){.layout = table->layout};
}
