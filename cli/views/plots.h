/* Which measurements make a line against a number: a scan's value, or a benchmark's parameter. */
#ifndef CLI_VIEWS_PLOTS_H
#define CLI_VIEWS_PLOTS_H

#include "results/results.h"

typedef struct plot_point {
    size_t measurement; /* its index in the results */
    const char *name;   /* what differs along a scan: the command's name */
    const char *text;   /* x as the user wrote it */
    double x;
} plot_point;

/* Its measurements differ only in x. It has at least two values of x, in rising order. */
typedef struct plot_line {
    size_t plot; /* lines with one number belong together, and have one axis and title */
    const char *axis, *title, *label;
    plot_point *points;
    size_t count;
} plot_line;

typedef struct plot_lines {
    plot_line *items;
    size_t count;
} plot_lines;

/* A measurement with several numbers is on a line for each. Everything belongs to the arena. */
plot_lines find_plot_lines(const hwt_results *results, hwt_arena *arena);

#endif
