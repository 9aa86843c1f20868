/* Comparisons as tables for people. Noise is dimmed, so that only a real change stands out. */
#ifndef HWT_REPORT_COMPARISONS_H
#define HWT_REPORT_COMPARISONS_H

#include "report/notes.h"
#include "report/quantity.h"

/* Prints a table for each pair, and adds to the notes, which the caller prints. */
void hwt_print_comparisons(const hwt_page *page, const hwt_results *results, hwt_notes *notes);

/* The index after the last comparison of the same pair as this one. */
size_t hwt_end_of_pair(const hwt_results *results, size_t first);

/* "+2.1%", "from 0", or "n/a"; and "[+1.8%, +2.4%]" or "". */
hwt_quantity hwt_change_text(double change);
hwt_quantity hwt_interval_text(hwt_estimate change);

/* The verdict, with "~" before it if it rests on estimates. */
hwt_quantity hwt_verdict_text(const hwt_comparison *comparison);

#endif
