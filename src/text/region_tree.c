#include "text/region_tree.h"

#include "text/cells.h"

#include <string.h>

enum { DEEPEST_INDENT = 8, MOST_METRIC_COLUMNS = 64 };

typedef enum region_table { TOTAL, SELF, PER_CALL, PER_ITEM } region_table;

typedef struct tree {
    const hwt_measurement *all;
    size_t *regions; /* indexes into all */
    size_t count;
    const hwt_measurement *fullest; /* whose events are the columns */
    const char *metric_names[MOST_METRIC_COLUMNS];
    size_t metric_count;
    bool has_nesting, has_repeats, has_items, has_short, has_more_metrics;
} tree;

typedef struct event_column {
    size_t event; /* its index in the fullest region */
    size_t tail;  /* the most that follows the whole part of a number */
} event_column;

static void start_region_row(hwt_table *table, const tree *t, size_t row)
{
    const hwt_measurement *region = &t->all[t->regions[row]];
    const char *mark = region->is_too_short ? " *" : "",
               *path = hwt_full_name(&table->arena, region);
    size_t depth = region->path.count - 1;
    char label[2048], full[2048];
    hwt_format(label, sizeof label, "%*s",
               2 * (int)(depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), "");
    if (depth > DEEPEST_INDENT)
        hwt_append(label, sizeof label, "[%zu] ", depth + 1);
    hwt_append(label, sizeof label, "%s%s", *region->name ? region->name : "''", mark);
    hwt_format(full, sizeof full, "%s%s", path && *path ? path : "''", mark);
    hwt_table_row_for(table, t->regions[row], NULL);
    hwt_table_put(table, (hwt_cell){.text = label, .full = full, .kind = HWT_CELL_NAME});
}

/* Returns false if the cell is blank. */
static bool read_region(const tree *t, region_table which, size_t row, size_t event,
                        hwt_figure *figure)
{
    const hwt_measurement *region = &t->all[t->regions[row]];
    const char *name = t->fullest->events[event].name;
    bool is_in_place = event < region->event_count && strcmp(region->events[event].name, name) == 0;
    const hwt_tally *found = is_in_place ? &region->events[event] : hwt_find_tally(region, name);
    if (!found || (which == PER_ITEM && !region->items))
        return false;
    hwt_tally tally = *found;
    tally.sum = which == SELF ? tally.self_sum : tally.sum;
    *figure = hwt_tally_figure(&tally);
    if (which >= PER_CALL) {
        figure->value /= (double)(which == PER_CALL ? region->calls : region->items);
        figure->shown = hwt_quantity_of(figure->value, tally.unit);
    }
    return true;
}

static size_t tail_of(const hwt_quantity *shown)
{
    size_t whole = strspn(shown->number, "0123456789,");
    return whole ? strlen(shown->number + whole) + (*shown->unit ? 1 + strlen(shown->unit) : 0) : 0;
}

/* An event that no region has is left to the notes. Averages are padded to line up at the point. */
static size_t choose_event_columns(const tree *t, region_table which, event_column *columns)
{
    size_t count = 0;
    for (size_t event = 0; event < t->fullest->event_count; event++) {
        bool has_value = false;
        columns[count] = (event_column){event, 0};
        for (size_t row = 0; row < t->count && (which >= PER_CALL || !has_value); row++) {
            hwt_figure figure;
            if (!read_region(t, which, row, event, &figure))
                continue;
            has_value |= figure.status != HWTALLY_UNAVAILABLE;
            if (which >= PER_CALL && tail_of(&figure.shown) > columns[count].tail)
                columns[count].tail = tail_of(&figure.shown);
        }
        count += has_value;
    }
    return count;
}

static void add_region_row(hwt_table *table, const tree *t, region_table which, size_t row,
                           const event_column *columns, size_t count)
{
    const hwt_measurement *region = &t->all[t->regions[row]];
    start_region_row(table, t, row);
    if (which == TOTAL) {
        hwt_put_number(table, HWT_PLAIN, hwt_whole_quantity(region->calls).number);
        hwt_put_number(table, HWT_PLAIN, hwt_whole_quantity(region->thread_count).number);
        if (t->has_items)
            hwt_put_number(table, HWT_PLAIN,
                           region->items ? hwt_whole_quantity(region->items).number : "");
    }
    for (const event_column *column = columns; column < columns + count; column++) {
        hwt_figure figure;
        if (read_region(t, which, row, column->event, &figure))
            hwt_put_marked(table, figure,
                           column->tail ? (int)(column->tail - tail_of(&figure.shown)) : 0);
        else
            hwt_table_skip(table, 1);
    }
}

static void view_region_events(hwt_view *view, const tree *t, region_table which)
{
    static const char *const corners[] = {"total", "self", "per call", "per item"};
    const hwt_title titles[] = {
        {corners[which], NULL}, {"calls", NULL}, {"threads", NULL}, {"items", NULL}};
    size_t title_count = which != TOTAL ? 1 : t->has_items ? 4 : 3;
    hwt_section section = {.kind = "region"};
    hwt_table *table = &section.table;
    event_column *columns =
        hwt_arena_array(&table->arena, t->fullest->event_count + 1, sizeof *columns);
    size_t count = columns ? choose_event_columns(t, which, columns) : 0;
    table->grid_columns = title_count + count;
    hwt_table_titles(table, titles, title_count);
    for (size_t i = 0; i < count; i++)
        hwt_table_name(table, HWT_DIM, t->fullest->events[columns[i].event].name);
    for (size_t row = 0; row < t->count && columns && table->grid_columns > 1; row++)
        add_region_row(table, t, which, row, columns, count);
    hwt_view_add(view, &section);
}

static void view_region_metrics(hwt_view *view, const tree *t)
{
    hwt_section section = {.kind = "region", .table.grid_columns = 1 + t->metric_count};
    hwt_table *table = &section.table;
    hwt_table_titles(table, &(hwt_title){"metrics", NULL}, 1);
    for (size_t i = 0; i < t->metric_count; i++)
        hwt_table_name(table, HWT_DIM, t->metric_names[i]);
    for (size_t row = 0; row < t->count && t->metric_count; row++) {
        start_region_row(table, t, row);
        for (size_t i = 0; i < t->metric_count; i++) {
            const hwtally_metric *metric =
                hwt_find_metric(&t->all[t->regions[row]], t->metric_names[i]);
            if (metric)
                hwt_put_marked(table, hwt_metric_figure(metric), 0);
            else
                hwt_table_skip(table, 1);
        }
    }
    if (t->has_more_metrics)
        hwt_section_note(&section, HWT_DIM, "and",
                         "more metrics than the %d shown; the JSON has them all",
                         MOST_METRIC_COLUMNS);
    hwt_view_add(view, &section);
}

static void note_metrics(tree *t, const hwt_measurement *region)
{
    for (size_t i = 0; i < region->metric_count; i++) {
        const hwtally_metric *metric = &region->metrics[i];
        bool is_new = metric->status != HWTALLY_UNAVAILABLE || i < region->asked_metric_count;
        for (size_t known = 0; known < t->metric_count && is_new; known++)
            is_new = strcmp(t->metric_names[known], metric->name) != 0;
        t->has_more_metrics |= is_new && t->metric_count == MOST_METRIC_COLUMNS;
        if (is_new && t->metric_count < MOST_METRIC_COLUMNS)
            t->metric_names[t->metric_count++] = metric->name;
    }
}

static void find_regions(tree *t, const hwt_results *results, hwt_notes *notes)
{
    for (size_t i = 0; i < results->measurements.count; i++) {
        const hwt_measurement *region = &results->measurements.items[i];
        if (region->kind != HWT_REGION)
            continue;
        t->regions[t->count++] = i;
        if (!t->fullest || region->event_count > t->fullest->event_count)
            t->fullest = region;
        t->has_nesting |= region->path.count > 1;
        t->has_repeats |= region->calls > 1;
        t->has_items |= region->items > 0;
        t->has_short |= region->is_too_short;
        note_metrics(t, region);
        hwt_notes_gather(notes, region);
    }
}

static void view_overhead(hwt_view *view, const tree *t)
{
    char costs[1024] = "";
    for (size_t i = 0; i < t->fullest->event_count; i++) {
        const hwt_tally *tally = &t->fullest->events[i];
        if (tally->empty_cost)
            hwt_append(costs, sizeof costs, "%s%s %s", *costs ? ", " : "",
                       hwt_brief_quantity((double)tally->empty_cost, tally->unit).number,
                       tally->name);
    }
    hwt_section section = {.kind = "overhead"};
    if (*costs)
        hwt_section_note(&section, HWT_PLAIN, "",
                         "An empty region counts %s; that is not subtracted.", costs);
    if (t->has_short)
        hwt_section_note(
            &section, HWT_YELLOW, "*",
            "Too short to trust: the marks are over a tenth of its counts. Mark a whole "
            "loop instead, and give the items to hwtally_end_items.");
    hwt_view_add(view, &section);
}

void hwt_view_regions(hwt_view *view, const hwt_results *results)
{
    tree t = {.all = results->measurements.items};
    t.regions =
        hwt_arena_array(&view->notes.arena, results->measurements.count + 1, sizeof *t.regions);
    if (t.regions)
        find_regions(&t, results, &view->notes);
    if (t.count == 0)
        return;
    hwt_section heading = {.kind = "regions"};
    hwt_section_heading(&heading, "", "Regions", results->machine.simulator ? "simulated" : "");
    hwt_view_add(view, &heading);
    const bool is_shown[] = {true, t.has_nesting, t.has_repeats, t.has_items};
    for (region_table which = TOTAL; which <= PER_ITEM; which++)
        if (is_shown[which])
            view_region_events(view, &t, which);
    view_region_metrics(view, &t);
    view_overhead(view, &t);
}
