/* Saying once, for all the values that share it, why they are not exact and what would help. */
#ifndef HWT_TEXT_NOTES_H
#define HWT_TEXT_NOTES_H

#include "results/results.h"
#include "text/terminal.h"

/* A zeroed one is empty. */
typedef struct hwt_notes {
    struct hwt_note *items;
    size_t count;
    hwt_strings warnings;
    hwt_arena arena;
} hwt_notes;

void hwt_notes_add(hwt_notes *notes, const hwt_tally *tally);

/* Gathers from a measurement's events, metrics and warnings. */
void hwt_notes_gather(hwt_notes *notes, const hwt_measurement *measurement);

void hwt_notes_gather_warnings(hwt_notes *notes, const hwt_strings *warnings);
void hwt_notes_add_comparison(hwt_notes *notes, const hwt_comparison *comparison);

/* Prints the notes and empties them. */
void hwt_notes_print(hwt_notes *notes, const hwt_terminal *term);

/* Whether a metric is unavailable just because one of the measurement's events is. */
bool hwt_metric_lacks_input(const hwt_measurement *measurement, const hwtally_metric *metric);

#endif
