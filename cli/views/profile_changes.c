/* The view of what grew and what shrank between two profiles. */
#include "views/profile_parts.h"

#include "profile/names.h"

enum { FUNCTION_WIDTH = 24 };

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
    hwt_style strong = style_of_change(&row->self), plain = strong == HWT_DIM ? HWT_DIM : HWT_PLAIN;
    hwt_table_row_for(table, id, row);
    put_function_name(table, plain, "", row->label, "", FUNCTION_WIDTH);
    put_short_name(table, HWT_DIM, base_name(row->module), 0);
    put_change(table, &row->self, unit);
    hwt_table_put(table, (hwt_cell){change_word(row), .kind = HWT_CELL_VERDICT, .style = strong,
                                    .status = HWTALLY_EXACT});
    put_amount(table, HWT_DIM, row->total.old, unit, false);
    put_amount(table, HWT_DIM, row->total.new, unit, false);
}

/* A complete view has the functions with no self too, for the flame graph and its search. */
void view_profile_changes(hwt_view *view, const hwt_measurement *old, const hwt_measurement *new,
                          const char *kind, size_t id, size_t most_rows)
{
    static const hwt_title titles[] = {{"self", "function"}, {"", "module"},    {"old", "old self"},
                                       {"new", "new self"},  {"change", NULL},  {"\u00b1", NULL},
                                       {"", "verdict"},      {"", "old total"}, {"", "new total"}};
    profile_changes changes = compare_profiles(old, new);
    profile_sides sides = {
        2, {{new, changes.row_of_new, changes.new}, {old, changes.row_of_old, changes.old}}};
    hwt_section section = {
        .kind = kind,
        .id = id,
        .sides = &sides,
        .table = {.layout = "llrrrrlrr", .spare_width = view->term.spare_width, .has_total = true}};
    hwt_table *table = &section.table;
    table->arena.failed = changes.arena.failed;
    hwt_table_titles(table, titles, HWT_LENGTH(titles));
    size_t count = view->is_complete ? changes.count : changes.self_count;
    bool is_simulated = changes.new.stack_samples;
    while (is_simulated && !view->is_complete && count &&
           !size_of_change(&changes.rows[count - 1].self))
        count--;
    for (size_t i = 0; i < count && i < most_rows; i++)
        add_change(table, i, &changes.rows[i], new->events->unit);
    change_row everything = {"(everything)", "", NULL, changes.whole, changes.whole};
    add_change(table, SIZE_MAX, &everything, new->events->unit);
    note_rows_left(&section, count, most_rows);
    hwt_view_add(view, &section);
    changes_free(&changes);
    if (is_simulated)
        return;
    section = (hwt_section){.kind = "sampling", .id = id};
    hwt_section_note(
        &section, HWT_DIM, "Note:",
        "\u00b1 allows for sampling, for the number of rows, and for how much whole runs "
        "usually vary. On a busy machine they vary more. To be sure, or to find a smaller change, "
        "use `hwtally compare`");
    hwt_view_add(view, &section);
}
