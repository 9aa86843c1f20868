/* The view of any results. */
#ifndef CLI_VIEWS_RESULTS_H
#define CLI_VIEWS_RESULTS_H

#include "views/profile.h"

/* Adds everything but the rankings, and last the notes. shown may be NULL if the results have no
 * profile. */
void view_results(hwt_view *view, const hwt_results *results, const profile_options *shown);

/*
 * Whether words between backticks in a note are to be drawn as code. Notes quote the names of
 * measurements, so they are not if some name has a backtick.
 */
bool notes_have_code(const hwt_results *results);

/* Draws that view as text, after a blank line. The rankings come last, where a terminal keeps them
 * in sight. */
int print_results(FILE *out, const hwt_results *results, const profile_options *shown,
                  hwtally_error *err);

#endif
