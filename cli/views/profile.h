/* The view of a profile, or of the changes between two. */
#ifndef CLI_VIEWS_PROFILE_H
#define CLI_VIEWS_PROFILE_H

#include "profile/changes.h"
#include "text/view.h"

typedef struct profile_options {
    const char *callers, *callees, *annotate; /* functions, or NULL */
    const char *sort;                         /* "self", "total" or NULL */
    const char *by;                           /* "process", "module" or NULL */
    uint64_t top;                             /* the number of rows; 0 for the default */
    bool lines, tree, inverted;
    bool no_source;      /* the page is to hold no source text */
    bool has_each_event; /* every event has its own table of functions */
} profile_options;

/* What a flame graph needs in order to agree with a table of functions. */
typedef struct profile_sides {
    size_t count;
    struct profile_side {
        const hwt_measurement *measurement;
        const size_t *id_of_function; /* the id of its row; NULL if that is the function's index */
        profile_sum sum;
    } items[2]; /* the new one first */
} profile_sides;

/* Adds nothing unless that measurement is a profile. A diff's pair is added at the new one. */
void view_profile(hwt_view *view, const hwt_results *results, size_t index,
                  const profile_options *given);

/* Fails if --sort or --by has a value that it does not take. */
int check_view_options(const profile_options *given, hwtally_error *err);

/* Whether the options ask for anything but the table of functions. */
bool has_other_view(const profile_options *given);

/* Replaces a part of a function's name with the whole. Fails unless every profile has just one. */
int find_function(const hwt_results *results, const char **name, hwtally_error *err);

/* "grew", "shrank", "new" or "gone"; or "" if the change in self is within its error. */
const char *change_word(const change_row *row);

bool has_profile(const hwt_results *results);

#endif
