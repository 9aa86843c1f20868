#include "formats/view_json.h"

#include "base/json.h"
#include "formats/full_table.h"
#include "views/results.h"

static const char *const style_names[] = {
    [HWT_PLAIN] = "",       [HWT_BOLD] = "strong",    [HWT_DIM] = "dim", [HWT_RED] = "worse",
    [HWT_GREEN] = "better", [HWT_YELLOW] = "caution", [HWT_BLUE] = "",   [HWT_MAGENTA] = ""};

static const char *const kind_names[] = {[HWT_CELL_TEXT] = "text",
                                         [HWT_CELL_NAME] = "name",
                                         [HWT_CELL_VERDICT] = "verdict",
                                         [HWT_CELL_NUMBER] = "number",
                                         [HWT_CELL_CHANGE] = "change",
                                         [HWT_CELL_INTERVAL] = "interval",
                                         [HWT_CELL_VALUE] = "value",
                                         [HWT_CELL_SHARE] = "share",
                                         [HWT_CELL_SHARE_ERROR] = "share-error",
                                         [HWT_CELL_AMOUNT] = "amount",
                                         [HWT_CELL_DIFFERENCE] = "difference",
                                         [HWT_CELL_ERROR] = "error"};

static void write_lines(hwt_json *json, const hwt_section *section)
{
    static const char *const roles[] = {
        [HWT_LINE_HEADING] = "heading", [HWT_LINE_INTRO] = "intro", [HWT_LINE_NOTE] = "note"};
    hwt_json_open(json, "lines", '[');
    for (size_t i = 0; i < section->line_count; i++) {
        const hwt_line *line = &section->lines[i];
        hwt_json_open(json, NULL, '{');
        hwt_json_string(json, "role", roles[line->role]);
        hwt_json_string(json, "style", style_names[line->style]);
        hwt_json_string(json, "label", line->label);
        hwt_json_string(json, "text", line->text);
        hwt_json_string(json, "facts", line->facts);
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
}

/* An array, since keys would be most of a large page. */
static void write_cell(hwt_json *json, hwt_cell cell)
{
    hwt_json_open(json, NULL, '[');
    hwt_json_string(json, NULL, cell.text);
    hwt_json_string(json, NULL, kind_names[cell.kind]);
    hwt_json_string(json, NULL, style_names[cell.style]);
    bool has_status = (cell.kind == HWT_CELL_VALUE || cell.kind == HWT_CELL_VERDICT) &&
                      cell.status != HWTALLY_EXACT;
    if (cell.kind >= HWT_CELL_VALUE || has_status)
        hwt_json_double(json, NULL, cell.value);
    if (has_status)
        hwt_json_string(json, NULL, hwtally_status_name(cell.status));
    hwt_json_close(json, ']');
}

static void write_row(hwt_json *json, const char *key, const full_table *full, const hwt_row *row)
{
    hwt_json_open(json, key, '{');
    if (row->id != SIZE_MAX)
        hwt_json_u64(json, "id", row->id);
    hwt_json_open(json, "cells", '[');
    for (size_t i = 0; i < full->column_count; i++)
        write_cell(json, full_cell(row, full->columns[i].index));
    hwt_json_close(json, ']');
    hwt_json_close(json, '}');
}

static void write_table(hwt_json *json, const hwt_table *table, const full_table *full)
{
    hwt_json_open(json, "columns", '[');
    for (size_t i = 0; i < full->column_count; i++) {
        hwt_json_open(json, NULL, '{');
        hwt_json_string(json, "title", full_cell(table->rows, full->columns[i].index).text);
        hwt_json_bool(json, "isLeft", !full->columns[i].is_right_aligned);
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
    hwt_json_open(json, "rows", '[');
    for (size_t i = 1; full->column_count && i + table->has_total < table->count; i++)
        if (has_full_text(&table->rows[i]))
            write_row(json, NULL, full, &table->rows[i]);
    hwt_json_close(json, ']');
    if (full->column_count && table->has_total)
        write_row(json, "total", full, &table->rows[table->count - 1]);
}

static void write_sides(hwt_json *json, const profile_sides *sides)
{
    hwt_json_open(json, "sides", '[');
    for (const struct profile_side *side = sides->items; side < sides->items + sides->count;
         side++) {
        const hwt_profile *p = side->measurement->profile;
        hwt_json_open(json, NULL, '{');
        hwt_json_bool(json, "hasEveryEvent", side->sum.has_every_event);
        hwt_json_open(json, "rowOfFrame", '[');
        for (size_t i = 0; i < p->frame_count; i++) {
            size_t function = p->frames[i].function;
            hwt_json_u64(json, NULL,
                         side->id_of_function ? side->id_of_function[function] : function);
        }
        hwt_json_close(json, ']');
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
}

static void write_section(hwt_view *view, const hwt_section *section)
{
    hwt_json *json = view->context;
    full_table full = full_table_of(&section->table);
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_string(json, "kind", section->kind);
    hwt_json_u64(json, "id", section->id);
    write_lines(json, section);
    write_table(json, &section->table, &full);
    if (section->sides && full.column_count)
        write_sides(json, section->sides);
    hwt_json_close(json, '}');
    view->has_failed |= full.arena.failed;
    hwt_arena_free(&full.arena);
}

bool write_view_as_json(FILE *out, const hwt_results *results, const profile_options *shown)
{
    hwt_json json = {.out = out};
    hwt_view view = {.draw = write_section, .context = &json, .is_complete = true};
    hwt_json_open(&json, NULL, '[');
    view_results(&view, results, shown);
    hwt_json_close(&json, ']');
    return !view.has_failed;
}
