/* The view of what grew and what shrank between two profiles. */
#include "views/profile_parts.h"

#include "profile/names.h"
#include "text/cells.h"

#include <math.h>

enum { FUNCTION_WIDTH = 24 };

static void put_difference(hwt_table *table, hwt_style style, const profile_change *change,
                           hwt_unit unit)
{
    double size = (double)change->new - (double)change->old;
    char text[HWT_NUMBER_SIZE + 1];
    hwt_format(text, sizeof text, "%s%s",
               size > 0   ? "+"
               : size < 0 ? "-"
                          : "",
               hwt_brief_quantity(fabs(size), unit).number);
    hwt_put_number(table, style, text);
    hwt_put_number(table, HWT_DIM, hwt_brief_quantity(round(change->error), unit).number);
}

const char *change_word(const change_row *row)
{
    if (row->self.verdict == CHANGE_WITHIN_ERROR)
        return "";
    if (row->self.verdict == CHANGE_GREW)
        return row->total.old ? "grew" : "new";
    return row->total.new ? "shrank" : "gone";
}

static void add_change(hwt_table *table, size_t id, const change_row *row, hwt_unit unit)
{
    static const hwt_style styles[] = {
        [CHANGE_WITHIN_ERROR] = HWT_DIM, [CHANGE_GREW] = HWT_RED, [CHANGE_SHRANK] = HWT_GREEN};
    hwt_style strong = styles[row->self.verdict], plain = strong == HWT_DIM ? HWT_DIM : HWT_PLAIN;
    hwt_table_row_for(table, id, row);
    put_short_name(table, plain, row->label, FUNCTION_WIDTH);
    put_short_name(table, HWT_DIM, base_name(row->module), 0);
    put_amount(table, plain, row->self.old, unit, true);
    put_amount(table, plain, row->self.new, unit, true);
    put_difference(table, strong, &row->self, unit);
    hwt_table_put(table, (hwt_cell){change_word(row), .kind = HWT_CELL_VERDICT, .style = strong,
                                    .status = HWTALLY_EXACT});
    put_amount(table, HWT_DIM, row->total.old, unit, false);
    put_amount(table, HWT_DIM, row->total.new, unit, false);
}

/* A complete view has the functions with no self too, for the flame graph and its search. */
void view_profile_changes(hwt_view *view, const hwt_measurement *old, const hwt_measurement *new,
                          size_t id, size_t most_rows)
{
    static const hwt_title titles[] = {{"self", "function"}, {"", "module"},    {"old", "old self"},
                                       {"new", "new self"},  {"change", NULL},  {"\u00b1", NULL},
                                       {"", "verdict"},      {"", "old total"}, {"", "new total"}};
    profile_changes changes = compare_profiles(old, new);
    profile_sides sides = {
        2, {{new, changes.row_of_new, changes.new}, {old, changes.row_of_old, changes.old}}};
    hwt_section section = {.kind = "function-change",
                           .id = id,
                           .sides = &sides,
                           .table = {.layout = "llrrrrlrr", .has_total = true}};
    hwt_table *table = &section.table;
    table->arena.failed = changes.arena.failed;
    hwt_table_titles(table, titles, HWT_LENGTH(titles));
    size_t count = view->is_complete ? changes.count : changes.self_count;
    for (size_t i = 0; i < count && i < most_rows; i++)
        add_change(table, i, &changes.rows[i], new->events->unit);
    change_row everything = {"(everything)", "", changes.whole, changes.whole};
    add_change(table, SIZE_MAX, &everything, new->events->unit);
    note_rows_left(&section, count, most_rows);
    hwt_view_add(view, &section);
    changes_free(&changes);
    section = (hwt_section){.kind = "sampling", .id = id};
    hwt_section_note(
        &section, HWT_DIM, "Note:",
        "\u00b1 is the sampling error alone. Whole runs vary too; `hwtally compare` measures that");
    hwt_view_add(view, &section);
}
