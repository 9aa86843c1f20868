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

static void print_bar(const hwt_terminal *term, const double values[SHARE_COUNT], double total)
{
    double so_far = 0;
    size_t drawn = 0;
    fputs("  [", term->out);
    for (size_t i = 0; i < SHARE_COUNT; i++) {
        char cells[BAR_WIDTH + 1] = "";
        so_far += values[i];
        size_t end = (size_t)fmin(BAR_WIDTH, round((double)BAR_WIDTH * so_far / total));
        memset(cells, shares[i].fill, end - drawn);
        hwt_put(term, shares[i].style, cells);
        drawn = end;
    }
    fputs("]\n", term->out);
    for (size_t i = 0; i < SHARE_COUNT; i++) {
        fputs("   ", term->out);
        hwt_put(term, shares[i].style, (char[]){shares[i].fill, '\0'});
        fprintf(term->out, " %s", shares[i].name);
    }
    fputs("\n\n", term->out);
}

void print_topdown(const hwt_terminal *term, const hwt_measurement *measurement)
{
    double values[SHARE_COUNT];
    if (!find_shares(measurement, values))
        return;
    double total = values[0] + values[1] + values[2] + values[3];
    if (total > 0)
        print_bar(term, values, total);
    size_t limit = 0;
    for (size_t i = 1; i < SHARE_COUNT; i++)
        if (values[i] > shares[i].threshold && (!limit || values[i] > values[limit]))
            limit = i;
    if (fabs(total - 1) > 0.15)
        hwt_paragraph(term, HWT_PLAIN, "  ",
                      "The shares add up to %s, so these formulas do not describe this run.",
                      hwt_percentage(total, 0).number);
    else if (limit)
        hwt_paragraph(term, HWT_PLAIN, "  ", "The main limit is %s, with %s of the slots: %s.",
                      shares[limit].verdict, hwt_percentage(values[limit], 0).number,
                      shares[limit].advice);
    else
        hwt_paragraph(term, HWT_PLAIN, "  ",
                      "No one stall limits the program, and %s of the slots do useful work: to go "
                      "faster, run fewer instructions.",
                      hwt_percentage(values[0], 0).number);
    putc('\n', term->out);
}
