#include "text/grid.h"

#include "text/quantity.h"

#include <string.h>

enum { GRID_MARGIN = 2, GRID_GAP = 2, WIDEST_LABEL = 34, MOST_COLUMNS = 24, LABEL_SIZE = 2048 };

typedef struct strip {
    size_t columns[MOST_COLUMNS], widths[MOST_COLUMNS];
    size_t count, label_width;
} strip;

static size_t wider(size_t width, const char *text)
{
    size_t own = hwt_text_width(text);
    return own > width ? own : width;
}

/* A label that is too wide gets a line of its own, so it does not count. */
static size_t measure_labels(const hwt_grid *grid)
{
    size_t width = wider(0, grid->corner) <= WIDEST_LABEL ? wider(0, grid->corner) : 0;
    for (size_t row = 0; row < grid->row_count; row++) {
        char label[LABEL_SIZE];
        grid->label(grid->context, row, label, sizeof label);
        width = wider(0, label) <= WIDEST_LABEL ? wider(width, label) : width;
    }
    return width;
}

/* Cut so that its column fits beside the labels. The result lasts as long as out. */
static const char *title_of(const hwt_grid *grid, const strip *s, size_t column,
                            char out[LABEL_SIZE])
{
    const char *title = grid->title(grid->context, column);
    if (!title)
        return NULL;
    hwt_shorten(out, LABEL_SIZE, title,
                HWT_TERMINAL_WIDTH - GRID_MARGIN - s->label_width - GRID_GAP);
    return out;
}

/* Takes columns from *next for as long as they fit. */
static void fill_strip(const hwt_grid *grid, strip *s, size_t *next)
{
    size_t used = GRID_MARGIN + s->label_width;
    for (s->count = 0; *next < grid->column_count && s->count < MOST_COLUMNS; ++*next) {
        char text[LABEL_SIZE];
        const char *title = title_of(grid, s, *next, text);
        if (!title)
            continue;
        size_t width = hwt_text_width(title);
        for (size_t row = 0; row < grid->row_count; row++)
            width = wider(width, grid->cell(grid->context, row, *next).text);
        used += GRID_GAP + width;
        if (used > HWT_TERMINAL_WIDTH && s->count > 0)
            return;
        s->columns[s->count] = *next;
        s->widths[s->count++] = width;
    }
}

/* Returns the number of spaces that are owed before the first cell. */
static size_t put_label(const hwt_terminal *term, const strip *s, hwt_style style,
                        const char *label)
{
    char shortened[LABEL_SIZE];
    hwt_shorten(shortened, sizeof shortened, label, HWT_TERMINAL_WIDTH - GRID_MARGIN);
    fprintf(term->out, "%*s", GRID_MARGIN, "");
    hwt_put(term, style, shortened);
    size_t width = hwt_text_width(shortened);
    if (width <= s->label_width)
        return s->label_width - width;
    putc('\n', term->out);
    return GRID_MARGIN + s->label_width;
}

static void put_cell(const hwt_terminal *term, size_t *owed, size_t width, hwt_style style,
                     const char *text)
{
    *owed += GRID_GAP + width - hwt_text_width(text);
    if (!*text)
        return;
    fprintf(term->out, "%*s", (int)*owed, "");
    hwt_put(term, style, text);
    *owed = 0;
}

/* Spaces after a value are owed like the rest, so that no line ends in one. */
static size_t cut_padding(char *text)
{
    size_t full = strlen(text), length = full;
    while (length > 0 && text[length - 1] == ' ')
        text[--length] = '\0';
    return full - length;
}

static void print_strip(const hwt_grid *grid, const strip *s, const hwt_terminal *term)
{
    char text[LABEL_SIZE];
    size_t owed = put_label(term, s, HWT_DIM, grid->corner);
    for (size_t i = 0; i < s->count; i++)
        put_cell(term, &owed, s->widths[i], HWT_DIM, title_of(grid, s, s->columns[i], text));
    putc('\n', term->out);
    for (size_t row = 0; row < grid->row_count; row++) {
        grid->label(grid->context, row, text, sizeof text);
        owed = put_label(term, s, HWT_PLAIN, text);
        for (size_t i = 0; i < s->count; i++) {
            hwt_grid_cell cell = grid->cell(grid->context, row, s->columns[i]);
            size_t padding = cut_padding(cell.text);
            put_cell(term, &owed, s->widths[i] - padding, cell.style, cell.text);
            owed += padding;
        }
        putc('\n', term->out);
    }
    putc('\n', term->out);
}

void hwt_grid_print(const hwt_grid *grid, const hwt_terminal *term)
{
    strip s = {.label_width = measure_labels(grid)};
    for (size_t next = 0; next < grid->column_count && grid->row_count > 0;) {
        fill_strip(grid, &s, &next);
        if (s.count > 0)
            print_strip(grid, &s, term);
    }
}

hwt_grid_cell hwt_marked_cell(const char *number, const char *unit, uint32_t status)
{
    bool is_inexact = status == HWTALLY_ESTIMATED || status == HWTALLY_PARTIAL;
    hwt_grid_cell cell = {.style = status == HWTALLY_UNAVAILABLE ? HWT_DIM
                                   : is_inexact                  ? HWT_YELLOW
                                                                 : HWT_PLAIN};
    const char *mark = !is_inexact ? "" : status == HWTALLY_PARTIAL ? ">" : "~";
    hwt_format(cell.text, sizeof cell.text, "%s%s%s%s", strcmp(number, "n/a") == 0 ? "" : mark,
               number, *unit && *unit != '%' ? " " : "", unit);
    return cell;
}

hwt_grid_cell hwt_tally_cell(const hwt_tally *tally)
{
    hwt_quantity value = hwt_tally_quantity(tally);
    return hwt_marked_cell(value.number, value.unit, tally->status);
}

/* A ratio of lower bounds is no bound itself. */
hwt_grid_cell hwt_metric_cell(const hwtally_metric *metric)
{
    hwt_quantity value = hwt_metric_quantity(metric);
    return hwt_marked_cell(value.number, value.unit,
                           metric->status == HWTALLY_PARTIAL ? HWTALLY_ESTIMATED : metric->status);
}
