/* Tables in the terminal. */
#include "text/grid.h"

#include <string.h>

enum { MARGIN = 2, GAP = 2, NARROWEST_FIRST_COLUMN = 16 };

typedef struct geometry {
    size_t widths[HWT_TABLE_COLUMNS];
    size_t count;
} geometry;

static size_t gap_before(const hwt_table *table, size_t column)
{
    char letter = table->layout[column];
    return column == 0 ? MARGIN : letter == '+' ? 0 : letter == '-' ? 1 : GAP;
}

static geometry measure(const hwt_table *table, size_t line_width)
{
    geometry g = {.count = strlen(table->layout)};
    for (size_t r = 0; r < table->count; r++)
        for (size_t c = 0; c < table->rows[r].count; c++)
            if (table->rows[r].cells[c].width > g.widths[c])
                g.widths[c] = table->rows[r].cells[c].width;
    size_t rest = MARGIN;
    for (size_t c = 1; c < g.count; c++)
        rest += g.widths[c] ? gap_before(table, c) + g.widths[c] : 0;
    if (rest + g.widths[0] <= line_width)
        return g;
    size_t room =
        rest + NARROWEST_FIRST_COLUMN < line_width ? line_width - rest : NARROWEST_FIRST_COLUMN;
    g.widths[0] = 1;
    for (size_t r = 0; r < table->count; r++) {
        size_t width = table->rows[r].count ? table->rows[r].cells[0].width : 0;
        g.widths[0] = width <= room && width > g.widths[0] ? width : g.widths[0];
    }
    return g;
}

/* What does not fit goes below the row, from this column on. */
static void print_rest(const hwt_table *table, const hwt_row *r, size_t column,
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
static bool fits(const hwt_table *table, const hwt_row *r, size_t column, size_t end,
                 size_t line_width)
{
    if (column + 1 < r->count && table->layout[column + 1] == '-' && r->cells[column + 1].width)
        end += gap_before(table, column + 1) + r->cells[column + 1].width;
    return end <= line_width;
}

static void print_row(const hwt_table *table, const hwt_row *r, const geometry *g,
                      const hwt_terminal *term)
{
    size_t cursor = 0, edge = 0;
    for (size_t c = 0; c < r->count; c++) {
        const hwt_cell *cell = &r->cells[c];
        size_t start = edge + gap_before(table, c);
        edge = g->widths[c] ? start + g->widths[c] : edge;
        if (cell->width == 0)
            continue;
        if (c == 0 && MARGIN + cell->width > hwt_table_width(term)) {
            hwt_paragraph(term, HWT_PLAIN, "  ", "%s", cell->text);
            continue;
        }
        if (table->layout[c] == 'r' && cell->width <= g->widths[c])
            start = edge - cell->width;
        if (cursor >= start && table->layout[c] != '+') {
            putc('\n', term->out);
            cursor = 0;
        }
        if (c > 0 && !fits(table, r, c, start + cell->width, hwt_table_width(term))) {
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

static void print_rows(const hwt_table *table, const hwt_terminal *term)
{
    geometry g = measure(table, hwt_table_width(term));
    bool hides_titles = table->has_titles;
    for (size_t c = 0; hides_titles && c < table->rows->count; c++)
        hides_titles = table->rows->cells[c].width == 0;
    for (size_t r = hides_titles; r < table->count; r++)
        print_row(table, &table->rows[r], &g, term);
}

void hwt_table_draw(const hwt_table *table, const hwt_terminal *term)
{
    if (table->layout)
        print_rows(table, term);
    else if (table->count > 1)
        hwt_grid_draw(table, term);
    if (table->arena.failed)
        fputs("  (memory ran out, so this table is cut short)\n", term->out);
}

void hwt_table_print(hwt_table *table, const hwt_terminal *term)
{
    hwt_table_draw(table, term);
    hwt_arena_free(&table->arena);
    *table = (hwt_table){.layout = table->layout, .grid_columns = table->grid_columns};
}
