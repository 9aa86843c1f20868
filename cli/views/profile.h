/* Profiles as tables for people. */
#ifndef CLI_VIEWS_PROFILE_H
#define CLI_VIEWS_PROFILE_H

#include "commands/commands.h"
#include "results/profile.h"
#include "text/notes.h"

#define TOP_OPTION                                   \
    NUMBER_OPTION(0, "top", "N", top, 1, UINT32_MAX, \
                  "show this many rows of a profile (default 20)")

#define LINES_OPTION FLAG_OPTION(0, "lines", lines, "show the hottest lines, with their source")

/* Prints each profile among the results, or each pair of them in a diff, with its notes. */
int print_profiles(FILE *out, const hwt_results *results, const settings *given,
                   hwtally_error *err);

bool has_profile(const hwt_results *results);

/* What the rest of this folder's printers share. */
size_t rows_wanted(const settings *given);
void print_profile_heading(const hwt_terminal *term, const char *label, const hwt_measurement *m);
int print_lines(const hwt_terminal *term, const hwt_profile *profile, size_t most_rows,
                hwtally_error *err);
int print_profile_diff(const hwt_terminal *term, const hwt_measurement *old,
                       const hwt_measurement *new, size_t most_rows, hwtally_error *err);

#endif
