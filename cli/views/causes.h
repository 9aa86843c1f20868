/* The view of the functions and lines that account for a change. */
#ifndef CLI_VIEWS_CAUSES_H
#define CLI_VIEWS_CAUSES_H

#include "text/view.h"

/* For those comparisons of the pair that starts at first which are explained. Returns how many. */
size_t view_causes(hwt_view *view, const hwt_results *results, size_t first);

/* Appends to the text the function and line that do most to make the change, if it is explained. */
void append_main_cause(char *text, size_t size, const hwt_comparison *c);

#endif
