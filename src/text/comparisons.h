/* Comparisons as tables for people. Noise is dimmed, so that only a real change stands out. */
#ifndef HWT_TEXT_COMPARISONS_H
#define HWT_TEXT_COMPARISONS_H

#include "text/notes.h"
#include "text/quantity.h"

/* Prints a table for each pair, and adds to the notes, which the caller prints. */
void hwt_print_comparisons(const hwt_terminal *term, const hwt_results *results, hwt_notes *notes);

/* The index after the last comparison of the same pair as this one. */
size_t hwt_end_of_pair(const hwt_results *results, size_t first);

/* The same for one pair, with the metrics that were asked for. */
void hwt_print_pair(const hwt_terminal *term, const hwt_results *results, size_t first,
                    hwt_notes *notes);

/* A metric that was asked for, on both sides. It comes from the means, so it has no interval. */
typedef struct hwt_metric_pair {
    const hwtally_metric *baseline, *candidate;
    double change; /* NaN if there is none */
} hwt_metric_pair;

/* Gives the metrics of this comparison's two commands in turn. Returns false after the last. */
bool hwt_metric_pair_at(const hwt_results *results, const hwt_comparison *comparison, size_t index,
                        hwt_metric_pair *pair);

/* Gives the first comparison of each pair that has such metrics. The cursor starts at 0. */
bool hwt_next_pair_with_metrics(const hwt_results *results, size_t *cursor, size_t *first);

enum { HWT_DIGEST_ROWS = 10 };

/* One event across many pairs: its changes, the surest and largest first, and a count of the rest.
 */
typedef struct hwt_digest {
    const char *event;
    const hwt_comparison *rows[HWT_DIGEST_ROWS];
    size_t row_count;
    char rest[128]; /* "3 worse, 40 same", or "" */
    bool is_simulated;
} hwt_digest;

/* Whether a diff, or a comparison of regions, has more pairs than could be read one by one. */
bool hwt_needs_digest(const hwt_results *results);

/* Gives each event in turn, from *cursor = 0. Returns false after the last. */
bool hwt_next_digest(const hwt_results *results, size_t *cursor, hwt_digest *digest);

/* Commands with metrics come first and in full, since a digest has no place for those. */
void hwt_print_digests(const hwt_terminal *term, const hwt_results *results, hwt_notes *notes);

/* A table of these comparisons alone, with a row for each candidate. */
void hwt_print_candidates(const hwt_terminal *term, const hwt_comparison *const *rows, size_t count,
                          const char *title);

/* "+2.1%", "from 0", or "n/a"; and "[+1.8%, +2.4%]" or "". */
hwt_quantity hwt_change_text(double change);
hwt_quantity hwt_interval_text(hwt_estimate change);

/* The verdict, with "~" before it if it rests on estimates. */
hwt_quantity hwt_verdict_text(const hwt_comparison *comparison);

#endif
