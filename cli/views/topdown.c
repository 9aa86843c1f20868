#include "views/topdown.h"

#include "text/quantity.h"

#include <math.h>
#include <string.h>

enum { BAR_WIDTH = 72, SHARE_COUNT = 4 };

/* The thresholds are those at which Instruments remarks on a share. */
static const struct share {
    const char *name;
    char fill;
    hwt_style style;
    double threshold;
    const char *verdict, *advice;
} shares[SHARE_COUNT] = {
    {"useful", '#', HWT_GREEN, INFINITY, "", ""},
    {"delivery", '=', HWT_BLUE, 0.2, "instruction delivery",
     "look for large or scattered code and dense taken branches"},
    {"processing", '+', HWT_YELLOW, 0.4, "processing",
     "look for cache misses, with -M cache, and long chains of dependent work"},
    {"discarded", 'x', HWT_RED, 0.1, "discarded work",
     "look for mispredicted branches, with -M branch"},
};

static bool find_shares(const hwt_measurement *measurement, double values[SHARE_COUNT])
{
    size_t found = 0;
    for (size_t i = 0; i < measurement->metric_count; i++) {
        const hwtally_metric *metric = &measurement->metrics[i];
        if (found < SHARE_COUNT && strcmp(metric->name, shares[found].name) == 0 &&
            strcmp(metric->unit, "fraction") == 0 && metric->status != HWTALLY_UNAVAILABLE)
            values[found++] = fmax(metric->value, 0);
    }
    return found == SHARE_COUNT;
}

/* The bar and its key have no titles, so only the terminal draws them. */
static void view_bar(hwt_view *view, const double values[SHARE_COUNT], double total, size_t id)
{
    hwt_section bar = {.kind = "topdown", .id = id, .table.layout = "l+++++", .is_continued = true};
    hwt_section key = {.kind = "topdown", .id = id, .table.layout = "l-l-l-l-"};
    double so_far = 0;
    size_t drawn = 0;
    hwt_table_row(&bar.table);
    hwt_table_row(&key.table);
    hwt_table_cell(&bar.table, HWT_PLAIN, "[");
    for (size_t i = 0; i < SHARE_COUNT; i++) {
        char fill[BAR_WIDTH + 1] = "";
        so_far += values[i];
        size_t end = (size_t)fmin(BAR_WIDTH, round((double)BAR_WIDTH * so_far / total));
        memset(fill, shares[i].fill, end - drawn);
        drawn = end;
        hwt_table_cell(&bar.table, shares[i].style, "%s", fill);
        hwt_table_cell(&key.table, shares[i].style, " %c", shares[i].fill);
        hwt_table_cell(&key.table, HWT_PLAIN, "%s", shares[i].name);
    }
    hwt_table_cell(&bar.table, HWT_PLAIN, "]");
    hwt_view_add(view, &bar);
    hwt_view_add(view, &key);
}

#define LARGEST_MISFIT 0.15

/* The index of the largest share that is past its threshold, or 0. */
static size_t find_limit(const double values[SHARE_COUNT])
{
    size_t limit = 0;
    for (size_t i = 1; i < SHARE_COUNT; i++)
        if (values[i] > shares[i].threshold && (!limit || values[i] > values[limit]))
            limit = i;
    return limit;
}

bool write_topdown_limit(char *out, size_t size, const hwt_measurement *function)
{
    double values[SHARE_COUNT];
    if (!find_shares(function, values))
        return false;
    double total = values[0] + values[1] + values[2] + values[3];
    size_t limit = find_limit(values);
    if (fabs(total - 1) > LARGEST_MISFIT)
        hwt_format(out, size, "has shares that add up to %s, so these formulas do not describe it",
                   hwt_percentage(total, 0).number);
    else if (limit)
        hwt_format(out, size, "is limited by %s, with %s of the slots: %s", shares[limit].verdict,
                   hwt_percentage(values[limit], 0).number, shares[limit].advice);
    else
        hwt_format(
            out, size,
            "is limited by its number of instructions, as %s of the slots do useful work: do "
            "less work",
            hwt_percentage(values[0], 0).number);
    return true;
}

void view_topdown(hwt_view *view, const hwt_measurement *measurement, size_t id)
{
    double values[SHARE_COUNT];
    if (!find_shares(measurement, values))
        return;
    double total = values[0] + values[1] + values[2] + values[3];
    if (total > 0)
        view_bar(view, values, total, id);
    hwt_section section = {.kind = "topdown", .id = id};
    size_t limit = find_limit(values);
    if (fabs(total - 1) > LARGEST_MISFIT)
        hwt_section_note(&section, HWT_PLAIN, "",
                         "The shares add up to %s, so these formulas do not describe this run.",
                         hwt_percentage(total, 0).number);
    else if (limit)
        hwt_section_note(&section, HWT_PLAIN, "", "The main limit is %s, with %s of the slots: %s.",
                         shares[limit].verdict, hwt_percentage(values[limit], 0).number,
                         shares[limit].advice);
    else
        hwt_section_note(
            &section, HWT_PLAIN, "",
            "No one stall limits the program, and %s of the slots do useful work: to go "
            "faster, run fewer instructions.",
            hwt_percentage(values[0], 0).number);
    hwt_view_add(view, &section);
}
