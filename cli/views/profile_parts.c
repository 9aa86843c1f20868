#include "views/profile_parts.h"

#include "text/cells.h"
#include "views/short_names.h"

#include <math.h>
#include <string.h>

void put_share(hwt_table *table, hwt_style style, const profile_sum *sum, uint64_t value)
{
    double share = (double)value / (double)sum->value;
    char number[HWT_NUMBER_SIZE], error[HWT_NUMBER_SIZE + 4];
    hwt_format_fixed(number, 100 * share_error(sum, value), 1);
    hwt_format(error, sizeof error, "\u00b1%s", number);
    hwt_table_put(table, (hwt_cell){hwt_percentage(share, 1).number, NULL, share,
                                    .kind = HWT_CELL_SHARE, .style = style});
    hwt_put_number(table, HWT_DIM, error);
}

void put_short_name(hwt_table *table, hwt_style style, const char *name, size_t width)
{
    char text[1024];
    hwt_shorten(text, sizeof text, name, width);
    hwt_table_put(table,
                  (hwt_cell){.text = text, .full = name, .kind = HWT_CELL_NAME, .style = style});
}

void put_function_name(hwt_table *table, hwt_style style, const char *before, const char *label,
                       const char *after, size_t width)
{
    enum { NARROWEST = 7 };
    char shortened[1024], text[2048];
    width += table->spare_width;
    size_t used = hwt_text_width(before) + hwt_text_width(after),
           size = strlen(before) + strlen(label) + strlen(after) + 1;
    shorten_function(shortened, sizeof shortened, label,
                     used + NARROWEST < width ? width - used : NARROWEST);
    hwt_format(text, sizeof text, "%s%s%s", before, shortened, after);
    hwt_shorten(shortened, sizeof shortened, text, width);
    char *full = hwt_arena_array(&table->arena, size, 1);
    if (full && hwt_format(full, size, "%s%s%s", before, label, after))
        hwt_table_put(table, (hwt_cell){shortened, full, .kind = HWT_CELL_NAME, .style = style});
}

void put_amount(hwt_table *table, hwt_style style, uint64_t value, hwt_unit unit, bool in_terminal)
{
    hwt_quantity amount = hwt_brief_quantity((double)value, unit);
    hwt_table_put(table, (hwt_cell){in_terminal ? amount.number : "", amount.number,
                                    .kind = HWT_CELL_NUMBER, .style = style});
}

void put_difference(hwt_table *table, hwt_style style, double size, hwt_unit unit)
{
    char text[HWT_NUMBER_SIZE + 1];
    hwt_format(text, sizeof text, "%s%s",
               size > 0   ? "+"
               : size < 0 ? "-"
                          : "",
               hwt_brief_quantity(fabs(size), unit).number);
    hwt_put_number(table, style, text);
}

void put_change(hwt_table *table, const profile_change *change, hwt_unit unit)
{
    hwt_style strong = style_of_change(change), plain = strong == HWT_DIM ? HWT_DIM : HWT_PLAIN;
    put_amount(table, plain, change->old, unit, true);
    put_amount(table, plain, change->new, unit, true);
    put_difference(table, strong, (double)change->new - (double)change->old, unit);
    hwt_put_number(table, HWT_DIM, hwt_brief_quantity(round(change->error), unit).number);
}

void put_source(hwt_table *table, const char *source, size_t column, int indent, size_t width)
{
    if (!source)
        return;
    char shortened[1024], indented[1040];
    put_short_name(table, HWT_BLUE, source, 0);
    hwt_shorten(shortened, sizeof shortened, source, width + table->spare_width - (size_t)indent);
    hwt_format(indented, sizeof indented, "%*s%s", indent, "", shortened);
    hwt_table_row(table);
    hwt_table_skip(table, column);
    hwt_table_put(table, (hwt_cell){.text = indented, .full = "", .style = HWT_BLUE});
}

void note_no_lines(hwt_section *section, const char *what, const char *module)
{
    hwt_section_note(section, HWT_YELLOW, "Note:", "no line of %.300s is known; %s", what,
                     strcmp(module, JIT_MODULE) == 0 ? "code that is made at run time has none"
                     : *module == '['
                         ? "it is not from a file that has lines"
                         : "build with -g or install its debug symbols, and record again");
}

void note_lines_by_number(hwt_section *section)
{
    hwt_section_note(section, HWT_YELLOW, "Note:",
                     "a function has too many lines to match by their text, so they are matched "
                     "by number; a line that only moved there shows as a change");
}

void note_rows_left(hwt_section *section, size_t count, size_t shown)
{
    if (count > shown)
        hwt_section_note(section, HWT_DIM, "and", "%zu more; --top N shows them", count - shown);
}
