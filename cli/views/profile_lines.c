/* The hottest lines, and those that changed, with their text where the source is at hand. */
#include "views/profile_parts.h"

#include "profile/lines.h"
#include "profile/names.h"
#include "support/source.h"

enum { LINE_WIDTH = 60 };

static const char *source_of(const profile_frame *frame, hwt_table *table)
{
    return read_source_line(frame->file, frame->line, frame->source_hash, &table->arena);
}

static void put_line(hwt_table *table, const profile_frame *frame, const char *label,
                     const char *module, size_t width)
{
    char place[300] = "";
    if (frame->file && frame->line)
        hwt_format(place, sizeof place, "%.255s:%u in ", base_name(frame->file), frame->line);
    put_function_name(table, HWT_PLAIN, place, label,
                      *place || *label == '[' ? "" : " (no line is known)", width);
    put_short_name(table, HWT_DIM, base_name(module), 0);
}

static void add_line(hwt_table *table, const profile_table *t, const profile_row *row)
{
    hwt_table_row_for(table, SIZE_MAX, row);
    put_share(table, HWT_BOLD, &t->sum, row->self);
    put_line(table, row->frame, row->label, row->module, LINE_WIDTH);
    put_source(table, source_of(row->frame, table), 2, 2, LINE_WIDTH);
}

void view_line_changes(hwt_view *view, const hwt_measurement *old, const hwt_measurement *new,
                       size_t id, size_t most_rows)
{
    enum { PLACE_WIDTH = 38 };
    static const hwt_title titles[] = {{"line", NULL}, {"", "module"},   {"old", NULL},
                                       {"new", NULL},  {"change", NULL}, {"\u00b1", NULL},
                                       {"", "source"}};
    profile_changes changes = compare_profiles(old, new);
    line_changes lines = compare_lines(&changes, old, new, NULL);
    hwt_section section = {.kind = "line-change",
                           .id = id,
                           .table.layout = "llrrrrl",
                           .table.spare_width = view->term.spare_width};
    hwt_table *table = &section.table;
    hwt_table_titles(table, titles, HWT_LENGTH(titles));
    while (lines.count && size_of_change(&lines.items[lines.count - 1].change) == 0)
        lines.count--;
    for (size_t i = 0; i < lines.count && i < most_rows; i++) {
        const line_change *line = &lines.items[i];
        const profile_frame *frame = frame_of_line(line);
        change_row *row = hwt_arena_array(&table->arena, 1, sizeof *row);
        if (!row)
            break;
        *row = changes.rows[line->row];
        row->self = row->total = line->change;
        hwt_table_row_for(table, SIZE_MAX, row);
        put_line(table, frame, row->label, row->module, PLACE_WIDTH);
        put_change(table, &line->change, new->events->unit);
        /* The file may no longer hold a line that is gone. */
        if (line->new_frame)
            put_source(table, source_of(frame, table), 0, 2, HWT_TERMINAL_WIDTH - 4);
    }
    if (lines.count == 0)
        hwt_section_note(&section, HWT_DIM, "", "No line's count has changed.");
    note_rows_left(&section, lines.count, most_rows);
    if (lines.are_some_by_number)
        note_lines_by_number(&section);
    table->arena.failed |= changes.arena.failed;
    hwt_view_add(view, &section);
    changes_free(&changes);
}

void view_lines(hwt_view *view, const hwt_measurement *m, size_t id, size_t most_rows)
{
    static const hwt_title titles[] = {
        {"self", NULL}, {"", "\u00b1"}, {"line", NULL}, {"", "module"}, {"", "source"}};
    profile_table t = table_by_line(m->profile, m->profile_event);
    const profile_row *hottest = NULL; /* outside the kernel and unknown code */
    hwt_section section = {.kind = "line",
                           .id = id,
                           .table.layout = "r-lll",
                           .table.spare_width = view->term.spare_width};
    hwt_table_titles(&section.table, titles, HWT_LENGTH(titles));
    for (size_t i = 0; i < t.count && i < most_rows && t.rows[i].self; i++) {
        add_line(&section.table, &t, &t.rows[i]);
        if (!hottest && *t.rows[i].label != '[')
            hottest = &t.rows[i];
    }
    if (hottest && !hottest->frame->line)
        note_no_lines(&section, base_name(hottest->module), hottest->module);
    section.table.arena.failed |= t.arena.failed;
    hwt_view_add(view, &section);
    table_free(&t);
}
