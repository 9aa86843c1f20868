#include "text/grid.h"

#include <string.h>

enum { GRID_MARGIN = 2, GRID_GAP = 2, WIDEST_LABEL = 34, MOST_COLUMNS = 24, LABEL_SIZE = 2048 };

/* The columns that fit side by side. */
typedef struct strip {
    size_t columns[MOST_COLUMNS], widths[MOST_COLUMNS];
    size_t count, label_width;
} strip;

/* Cells wider than the limit do not count. */
static size_t widest_cell(const hwt_table *table, size_t column, size_t limit)
{
    size_t widest = 0;
    for (const hwt_row *row = table->rows; row < table->rows + table->count; row++) {
        size_t width = column < row->count ? row->cells[column].width : 0;
        widest = width <= limit && width > widest ? width : widest;
    }
    return widest;
}

/* Takes columns from *next for as long as they fit. A title is cut to fit beside the labels. */
static void fill_strip(const hwt_table *table, strip *s, size_t *next, size_t line_width)
{
    size_t used = GRID_MARGIN + s->label_width, room = line_width - used - GRID_GAP;
    for (s->count = 0; *next < table->rows->count && s->count < MOST_COLUMNS; ++*next) {
        size_t title = table->rows->cells[*next].width, width = widest_cell(table, *next, SIZE_MAX);
        if (title == 0)
            continue;
        width = width < room ? width : room;
        used += GRID_GAP + width;
        if (used > line_width)
            return;
        s->columns[s->count] = *next;
        s->widths[s->count++] = width;
    }
}

/* A wide label gets a line of its own. Returns the spaces that are due before the first cell. */
static size_t put_label(const hwt_terminal *term, const strip *s, const hwt_cell *label)
{
    char shortened[LABEL_SIZE];
    hwt_shorten(shortened, sizeof shortened, label->text, hwt_table_width(term) - GRID_MARGIN);
    fprintf(term->out, "%*s", GRID_MARGIN, "");
    hwt_put(term, label->style, shortened);
    if (label->width <= s->label_width)
        return s->label_width - label->width;
    putc('\n', term->out);
    return GRID_MARGIN + s->label_width;
}

/* Spaces are put off until a text follows them, so that no line ends in one. */
static void put_cell(const hwt_terminal *term, size_t *due, size_t width, const hwt_cell *cell)
{
    char text[LABEL_SIZE];
    hwt_shorten(text, sizeof text, cell->text, width);
    *due += GRID_GAP + width - hwt_text_width(text);
    size_t padded = strlen(text), length = padded;
    while (length > 0 && text[length - 1] == ' ')
        text[--length] = '\0';
    if (length > 0) {
        fprintf(term->out, "%*s", (int)*due, "");
        hwt_put(term, cell->style, text);
        *due = 0;
    }
    *due += padded - length;
}

static void print_strip(const hwt_table *table, const strip *s, const hwt_terminal *term)
{
    for (const hwt_row *row = table->rows; row < table->rows + table->count && row->count; row++) {
        size_t due = put_label(term, s, row->cells);
        for (size_t i = 0; i < s->count && s->columns[i] < row->count; i++)
            put_cell(term, &due, s->widths[i], &row->cells[s->columns[i]]);
        putc('\n', term->out);
    }
}

void hwt_grid_draw(const hwt_table *table, const hwt_terminal *term)
{
    strip s = {.label_width = widest_cell(table, 0, WIDEST_LABEL + term->spare_width / 2)};
    for (size_t next = 1; next < table->rows->count;) {
        fputs(next > 1 ? "\n" : "", term->out);
        fill_strip(table, &s, &next, hwt_table_width(term));
        print_strip(table, &s, term);
    }
}
