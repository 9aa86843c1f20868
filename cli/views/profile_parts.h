/* What the builders of a profile's sections share. The ids are indexes of measurements. */
#ifndef CLI_VIEWS_PROFILE_PARTS_H
#define CLI_VIEWS_PROFILE_PARTS_H

#include "profile/metrics.h"
#include "profile/tree.h"
#include "views/profile.h"

/* Two cells, for the layout "r-": the share and its sampling error. */
void put_share(hwt_table *table, hwt_style style, const profile_sum *sum, uint64_t value);

/* A name that the terminal cuts to this width, or leaves out if that is 0. */
void put_short_name(hwt_table *table, hwt_style style, const char *name, size_t width);

/* The same for a function's label, with texts around it that are never shortened. Here and in
 * put_source, the table's spare width is added to the width. */
void put_function_name(hwt_table *table, hwt_style style, const char *before, const char *label,
                       const char *after, size_t width);

void put_amount(hwt_table *table, hwt_style style, uint64_t value, hwt_unit unit, bool in_terminal);

/* One cell: a signed amount. */
void put_difference(hwt_table *table, hwt_style style, double size, hwt_unit unit);

static inline hwt_style style_of_change(const profile_change *change)
{
    return change->verdict == CHANGE_GREW     ? HWT_RED
           : change->verdict == CHANGE_SHRANK ? HWT_GREEN
                                              : HWT_DIM;
}

/* Four cells: old, new, the difference and its sampling error. */
void put_change(hwt_table *table, const profile_change *change, hwt_unit unit);

/*
 * A row's last cell, unless source is NULL. The terminal has no room for that, so it gets a further
 * row, with the text in this column, indented and cut to the width.
 */
void put_source(hwt_table *table, const char *source, size_t column, int indent, size_t width);

void note_rows_left(hwt_section *section, size_t count, size_t shown);
void note_lines_by_number(hwt_section *section);

/* Says that a function or a module has no lines, and how to get them if that can be done. */
void note_no_lines(hwt_section *section, const char *what, const char *module);

/* The events are those of one profile. By function, the limits follow. most_rows may be 0,
 * for the default. */
void view_metrics(hwt_view *view, hwt_measurements events, size_t id, bool is_by_line,
                  size_t most_rows);
void view_limits(hwt_view *view, const metric_table *t, size_t id);

/* Adds nothing if there was no wait. */
void view_waits(hwt_view *view, const hwt_measurement *m, size_t id, size_t most_rows);

void view_tree(hwt_view *view, const hwt_measurement *m, size_t id, tree_request wanted);
void view_source(hwt_view *view, const hwt_measurement *m, size_t id, const char *function);
void view_instructions(hwt_view *view, const hwt_measurement *m, size_t id, const char *function);
void view_lines(hwt_view *view, const hwt_measurement *m, size_t id, size_t most_rows);
void view_line_changes(hwt_view *view, const hwt_measurement *old, const hwt_measurement *new,
                       size_t id, size_t most_rows);
void view_profile_changes(hwt_view *view, const hwt_measurement *old, const hwt_measurement *new,
                          const char *kind, size_t id, size_t most_rows);

#endif
