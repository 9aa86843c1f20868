#include "text/region_tree.h"

#include "text/grid.h"
#include "text/quantity.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_INDENT = 8, MOST_METRIC_COLUMNS = 64 };

typedef enum view { TOTAL, SELF, PER_CALL, PER_ITEM, METRICS } view;

/* The columns before the events in the view of totals. */
enum { CALLS, THREADS, ITEMS, FACT_COUNT };

typedef struct tree {
    const hwt_measurement **regions;
    size_t count;
    const hwt_measurement *fullest; /* whose events are the columns */
    const char *metric_names[MOST_METRIC_COLUMNS];
    size_t metric_count;
    bool has_nesting, has_repeats, has_items, has_short;
    view view;
    size_t *tails; /* by event: the most that follows the whole part of a number in this view */
} tree;

static void label_row(const void *context, size_t row, char *out, size_t size)
{
    const hwt_measurement *region = ((const tree *)context)->regions[row];
    size_t depth = region->path.count - 1;
    hwt_format(out, size, "%*s", 2 * (int)(depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), "");
    if (depth > DEEPEST_INDENT)
        hwt_append(out, size, "[%zu] ", depth + 1);
    hwt_append(out, size, "%s%s", *region->name ? region->name : "''",
               region->is_too_short ? " *" : "");
}

static const hwt_tally *tally_at(const tree *t, size_t row, size_t event)
{
    const hwt_measurement *region = t->regions[row];
    const char *name = t->fullest->events[event].name;
    bool is_in_place = event < region->event_count && strcmp(region->events[event].name, name) == 0;
    return is_in_place ? &region->events[event] : hwt_find_tally(region, name);
}

/* An event that no region has is left to the notes. */
static const char *title_column(const void *context, size_t column)
{
    static const char *const facts[FACT_COUNT] = {"calls", "threads", "items"};
    const tree *t = context;
    if (t->view == METRICS)
        return t->metric_names[column];
    if (column < FACT_COUNT)
        return t->view == TOTAL && (column != ITEMS || t->has_items) ? facts[column] : NULL;
    for (size_t row = 0; row < t->count; row++) {
        const hwt_tally *tally = tally_at(t, row, column - FACT_COUNT);
        if (tally && tally->divisor)
            return tally->name;
    }
    return NULL;
}

static hwt_grid_cell event_cell(const tree *t, const hwt_measurement *region,
                                const hwt_tally *tally)
{
    if (!tally || (t->view == PER_ITEM && !region->items))
        return (hwt_grid_cell){0};
    if (t->view == TOTAL || !tally->divisor)
        return hwt_tally_cell(tally);
    if (t->view == SELF) {
        hwt_tally self = *tally;
        self.sum = tally->self_sum;
        return hwt_tally_cell(&self);
    }
    double work = (double)(t->view == PER_CALL ? region->calls : region->items);
    hwt_quantity each = hwt_quantity_of(hwt_tally_value(tally) / work, tally->unit);
    return hwt_marked_cell(each.number, each.unit, tally->status);
}

static size_t tail_of(const hwt_grid_cell *cell)
{
    size_t whole = strspn(cell->text, "~>0123456789,");
    return whole ? strlen(cell->text + whole) : 0;
}

/* Averages differ in their decimals, so they are padded to line up at the point. */
static void measure_tails(tree *t)
{
    bool has_averages = t->view == PER_CALL || t->view == PER_ITEM;
    for (size_t event = 0; event < t->fullest->event_count; event++) {
        t->tails[event] = 0;
        for (size_t row = 0; has_averages && row < t->count; row++) {
            hwt_grid_cell cell = event_cell(t, t->regions[row], tally_at(t, row, event));
            if (tail_of(&cell) > t->tails[event])
                t->tails[event] = tail_of(&cell);
        }
    }
}

static hwt_grid_cell padded_cell(const tree *t, size_t row, size_t event)
{
    hwt_grid_cell cell = event_cell(t, t->regions[row], tally_at(t, row, event));
    if (*cell.text && tail_of(&cell) < t->tails[event])
        hwt_append(cell.text, sizeof cell.text, "%*s", (int)(t->tails[event] - tail_of(&cell)), "");
    return cell;
}

static hwt_grid_cell fill_cell(const void *context, size_t row, size_t column)
{
    const tree *t = context;
    const hwt_measurement *region = t->regions[row];
    if (t->view == METRICS) {
        const hwtally_metric *metric = hwt_find_metric(region, t->metric_names[column]);
        return metric ? hwt_metric_cell(metric) : (hwt_grid_cell){0};
    }
    if (column >= FACT_COUNT)
        return padded_cell(t, row, column - FACT_COUNT);
    const uint64_t facts[FACT_COUNT] = {region->calls, region->thread_count, region->items};
    bool is_blank = column == ITEMS && !region->items;
    return hwt_marked_cell(is_blank ? "" : hwt_whole_quantity(facts[column]).number, "",
                           HWTALLY_EXACT);
}

static void note_metrics(tree *t, const hwt_measurement *region)
{
    for (size_t i = 0; i < region->metric_count; i++) {
        const hwtally_metric *metric = &region->metrics[i];
        bool is_new = metric->status != HWTALLY_UNAVAILABLE || i < region->asked_metric_count;
        for (size_t known = 0; known < t->metric_count && is_new; known++)
            is_new = strcmp(t->metric_names[known], metric->name) != 0;
        if (is_new && t->metric_count < MOST_METRIC_COLUMNS)
            t->metric_names[t->metric_count++] = metric->name;
    }
}

static void availability(tree *t, const hwt_results *results, hwt_notes *notes)
{
    for (size_t i = 0; i < results->measurements.count; i++) {
        const hwt_measurement *region = &results->measurements.items[i];
        if (region->kind != HWT_REGION)
            continue;
        t->regions[t->count++] = region;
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

static void print_overhead(const tree *t, const hwt_terminal *term)
{
    char costs[1024] = "";
    for (size_t i = 0; i < t->fullest->event_count; i++) {
        const hwt_tally *tally = &t->fullest->events[i];
        if (tally->empty_cost)
            hwt_append(costs, sizeof costs, "%s%s %s", *costs ? ", " : "",
                       hwt_brief_quantity((double)tally->empty_cost, tally->unit).number,
                       tally->name);
    }
    if (*costs)
        hwt_paragraph(term, HWT_PLAIN, "  ", "An empty region counts %s; that is not subtracted.",
                      costs);
    if (t->has_short)
        hwt_paragraph(term, HWT_YELLOW, "  * ",
                      "Too short to trust: the marks are over a tenth of its counts. Mark a whole "
                      "loop instead, and give the items to hwtally_end_items.");
    fputs(*costs || t->has_short ? "\n" : "", term->out);
}

void hwt_print_regions(const hwt_terminal *term, const hwt_results *results, hwt_notes *notes)
{
    static const char *const corners[] = {"total", "self", "per call", "per item", "metrics"};
    tree t = {.regions = calloc(results->measurements.count + 1, sizeof(const hwt_measurement *))};
    notes->arena.failed |= !t.regions;
    if (t.regions)
        availability(&t, results, notes);
    if (t.count > 0) {
        t.tails = calloc(t.fullest->event_count + 1, sizeof *t.tails);
        notes->arena.failed |= !t.tails;
    }
    if (t.tails) {
        const bool is_shown[] = {true, t.has_nesting, t.has_repeats, t.has_items, true};
        fputs("  ", term->out);
        hwt_put(term, HWT_BOLD, "Regions");
        fputs("\n\n", term->out);
        for (t.view = TOTAL; t.view <= METRICS; t.view++) {
            size_t columns =
                t.view == METRICS ? t.metric_count : FACT_COUNT + t.fullest->event_count;
            hwt_grid grid = {corners[t.view], t.count,   columns, label_row,
                             title_column,    fill_cell, &t};
            if (!is_shown[t.view])
                continue;
            measure_tails(&t);
            hwt_grid_print(&grid, term);
        }
        print_overhead(&t, term);
    }
    free(t.tails);
    free(t.regions);
}
