/* The view of the comparisons that compare and diff make. */
#ifndef CLI_VIEWS_CHANGES_H
#define CLI_VIEWS_CHANGES_H

#include "text/comparisons.h"

/* Each pair with its metrics and its answer; or, of many pairs, a digest for each event. */
void view_changes(hwt_view *view, const hwt_results *results);

/* What stands for a compared command, by its place among the commands: A to Z, then AA. */
void write_letter(char *out, size_t size, size_t index);

/* The end of a sentence about the candidate, as in "takes 12% more time"; and about the two. */
void append_verdict(char *out, size_t size, const hwt_comparison *c);
void append_verdict_of_both(char *out, size_t size, const hwt_comparison *c);

#endif
