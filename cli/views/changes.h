/* The view of the comparisons that compare and diff make. */
#ifndef CLI_VIEWS_CHANGES_H
#define CLI_VIEWS_CHANGES_H

#include "text/comparisons.h"

/* Each pair with its metrics and its answer; or, of many pairs, a digest for each event. */
void view_changes(hwt_view *view, const hwt_results *results);

/* What stands for a compared command, by its place among the commands: A to Z, then numbers. */
void write_letter(char *out, size_t size, size_t index);

#endif
