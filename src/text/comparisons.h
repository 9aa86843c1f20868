/* The view of comparisons. Noise is dimmed, so that only a real change stands out. */
#ifndef HWT_TEXT_COMPARISONS_H
#define HWT_TEXT_COMPARISONS_H

#include "text/quantity.h"
#include "text/view.h"

/* Adds a section for each pair of measurements. */
void hwt_view_comparisons(hwt_view *view, const hwt_results *results);

/* The index after the last comparison of the same pair as this one. */
size_t hwt_end_of_pair(const hwt_results *results, size_t first);

/* What stands for the baseline and the candidate, unless they have one name. */
typedef struct hwt_pair_labels {
    char baseline[24], candidate[24];
} hwt_pair_labels;

/* One pair's section, for the caller to add. Its columns are those of hwt_change_table. */
hwt_section hwt_pair_section(const hwt_results *results, size_t first,
                             const hwt_pair_labels *labels, hwt_notes *notes);

/* A table with titles: a name, both values, the change, its interval and the verdict. */
hwt_table hwt_change_table(hwt_cell corner, const hwt_comparison *sample,
                           const hwt_pair_labels *labels);
void hwt_add_change_row(hwt_table *table, const char *name, const hwt_results *results,
                        size_t index);

/* One cell; and four, with the candidate's value, the change, its interval and the verdict. */
void hwt_put_compared_value(hwt_table *table, hwt_style style, double value, hwt_unit unit);
void hwt_put_change(hwt_table *table, const hwt_comparison *c);

/* "+2.1%", "from 0", or "n/a"; and "[+1.8%, +2.4%]" or "". */
hwt_quantity hwt_change_text(double change);
hwt_quantity hwt_interval_text(hwt_estimate change);

/* The change for a table. Beside a median of 0 a percentage, though of the mean, would mislead. */
hwt_estimate hwt_shown_change(const hwt_comparison *c);

#endif
