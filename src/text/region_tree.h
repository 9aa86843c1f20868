/* The view of regions: a tree in program order. */
#ifndef HWT_TEXT_REGION_TREE_H
#define HWT_TEXT_REGION_TREE_H

#include "text/view.h"

/* Adds nothing unless the results have regions. */
void hwt_view_regions(hwt_view *view, const hwt_results *results);

#endif
