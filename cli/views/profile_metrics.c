/* Several events side by side, with the metrics of each function or line. */
#include "views/profile_parts.h"

#include "profile/names.h"
#include "text/cells.h"

#include <math.h>
#include <string.h>

enum { PLACE_WIDTH = 30, RATIO_DECIMALS = 2, FEW_ROWS = 10, PAGE_ROWS = 100 };

#define LEAST_COST 0.005

/* Two digits are enough for an error. */
static void write_error(char *out, size_t size, double error, double scale)
{
    char number[HWT_NUMBER_SIZE];
    error *= scale;
    hwt_format_fixed(number, error, error >= 9.95 ? 0 : error >= 0.995 || scale > 1 ? 1 : 2);
    hwt_format(out, size, " \u00b1%s", number);
}

static void put_estimate(hwt_table *table, const char *value, const char *error, double raw)
{
    char text[2 * HWT_NUMBER_SIZE + 8];
    hwt_format(text, sizeof text, "%s%s", isnan(raw) ? "-" : value, isnan(raw) ? "" : error);
    hwt_table_put(table,
                  (hwt_cell){text, NULL, raw, .kind = isnan(raw) ? HWT_CELL_NUMBER : HWT_CELL_VALUE,
                             .style = isnan(raw) ? HWT_DIM : HWT_PLAIN, .status = HWTALLY_EXACT});
}

static void put_metric(hwt_table *table, hwtally_metric metric, estimate e)
{
    const double large = 10000;
    char error[HWT_NUMBER_SIZE + 8] = "";
    bool is_share = strcmp(metric.unit, "fraction") == 0;
    hwt_quantity value = hwt_percentage(e.value, 1);
    if (fabs(e.value) >= large && !is_share) {
        value = hwt_brief_quantity(e.value, HWT_UNIT_COUNT);
        if (e.error > 0)
            hwt_format(error, sizeof error, " \u00b1%s",
                       hwt_percentage(e.error / fabs(e.value), 0).number);
    } else {
        if (!is_share)
            hwt_format_fixed(value.number, e.value, fabs(e.value) < 9.995 ? RATIO_DECIMALS : 1);
        if (e.error > 0)
            write_error(error, sizeof error, e.error, is_share ? 100 : 1);
    }
    put_estimate(table, value.number, error, e.value);
}

static void put_count(hwt_table *table, estimate count, hwt_unit unit)
{
    char error[HWT_NUMBER_SIZE + 8] = "";
    if (count.error > 0)
        hwt_format(error, sizeof error, " \u00b1%s",
                   count.value > 0 ? hwt_percentage(count.error / count.value, 0).number
                                   : hwt_brief_quantity(count.error, unit).number);
    put_estimate(table, hwt_brief_quantity(count.value, unit).number, error, count.value);
}

/* Returns whether it has every metric. */
static bool add_row(hwt_table *table, const metric_table *t, const metric_row *row)
{
    const profile_frame *frame = row->place.frame;
    char place[300] = "";
    if (frame && frame->file && frame->line)
        hwt_format(place, sizeof place, "%.255s:%u in ", base_name(frame->file), frame->line);
    hwt_table_row_for(table, SIZE_MAX, row);
    put_function_name(table, HWT_PLAIN, place, row->place.label, "", PLACE_WIDTH);
    bool has_all = true;
    for (size_t i = 0; i < t->metric_count; i++) {
        put_metric(table, t->metrics[i], row->metrics[i]);
        has_all &= !isnan(row->metrics[i].value);
    }
    for (size_t i = 0; i < t->events.count; i++)
        put_count(table, count_in_row(t, row, i), t->events.items[i].events->unit);
    return has_all;
}

static void add_notes(hwt_section *section, const metric_table *t, bool has_all)
{
    note_rows_left(section, t->whole_count, t->count);
    if (!has_all)
        hwt_section_note(section, HWT_DIM, "-", "means too few %s for a ratio",
                         t->sums->has_every_event ? "events" : "samples");
    hwt_strings reasons = {0};
    for (size_t i = 0; i < t->metric_count; i++)
        if (t->metrics[i].status == HWTALLY_ESTIMATED)
            hwt_strings_add_once(&section->table.arena, &reasons, t->metrics[i].reason);
    for (size_t i = 0; i < reasons.count; i++)
        hwt_section_note(section, HWT_YELLOW, "Note:", "for some metrics, %s", reasons.items[i]);
    char names[1024] = "";
    for (size_t i = 0; i < t->left_out.count; i++)
        hwt_append(names, sizeof names, "%s%s", i ? ", " : "", t->left_out.items[i]);
    if (*names)
        hwt_section_note(section, HWT_YELLOW, "Note:", "this profile lacks the events for %s",
                         names);
    if (t->error.code)
        hwt_section_note(section, HWT_YELLOW, "Note:", "the profile's formulas cannot be read: %s",
                         t->error.cause);
}

void view_metrics(hwt_view *view, hwt_measurements events, size_t id, bool is_by_line,
                  size_t most_rows)
{
    metric_table t = table_of_metrics(events, is_by_line,
                                      most_rows           ? most_rows
                                      : view->is_complete ? PAGE_ROWS
                                                          : FEW_ROWS);
    while (!most_rows && !view->is_complete && t.count > 1 && t.rows[t.count - 1].cost < LEAST_COST)
        t.count--;
    hwt_section section = {.kind = "metric",
                           .id = id,
                           .metrics = &t,
                           .table = {.grid_columns = 1 + t.metric_count + events.count,
                                     .spare_width = view->term.spare_width / 2}};
    hwt_table *table = &section.table;
    hwt_table_titles(table, &(hwt_title){is_by_line ? "line" : "function itself", NULL}, 1);
    for (size_t i = 0; i < t.metric_count; i++)
        hwt_table_name(table, HWT_DIM, t.metrics[i].name);
    for (size_t i = 0; i < events.count; i++)
        hwt_table_name(table, HWT_DIM, events.items[i].events->name);
    bool has_all = true;
    for (size_t i = 0; i < t.count; i++)
        has_all &= add_row(table, &t, &t.rows[i]);
    add_notes(&section, &t, has_all);
    table->arena.failed |= t.arena.failed;
    hwt_view_add(view, &section);
    if (!is_by_line)
        view_limits(view, &t, id);
    hwt_arena_free(&t.arena);
}
