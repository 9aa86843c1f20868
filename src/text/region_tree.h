/* Regions as tables for people: a tree in program order. */
#ifndef HWT_TEXT_REGION_TREE_H
#define HWT_TEXT_REGION_TREE_H

#include "text/notes.h"

/* Prints the regions among the results, and adds to the notes, which the caller prints. */
void hwt_print_regions(const hwt_terminal *term, const hwt_results *results, hwt_notes *notes);

#endif
