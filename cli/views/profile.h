/* Profiles as tables for people. */
#ifndef CLI_VIEWS_PROFILE_H
#define CLI_VIEWS_PROFILE_H

#include "profile/profile.h"
#include "text/notes.h"

typedef struct profile_options {
    const char *callers; /* the function whose callers to show, or NULL */
    uint64_t top;        /* the number of rows; 0 for the default */
    bool lines;
} profile_options;

/* Prints each profile among the results, or each pair of them in a diff, with its notes. */
int print_profiles(FILE *out, const hwt_results *results, const profile_options *given,
                   hwtally_error *err);

bool has_profile(const hwt_results *results);

/* What the rest of this folder's printers share. */
size_t rows_wanted(const profile_options *given);
void print_profile_heading(const hwt_terminal *term, const char *label, const hwt_measurement *m);
int print_lines(const hwt_terminal *term, const hwt_measurement *m, size_t most_rows,
                hwtally_error *err);
int print_profile_diff(const hwt_terminal *term, const hwt_measurement *old,
                       const hwt_measurement *new, size_t most_rows, hwtally_error *err);

#endif
