/* What grew and what shrank between two profiles. */
#ifndef CLI_PROFILE_CHANGES_H
#define CLI_PROFILE_CHANGES_H

#include "profile/table.h"

typedef enum change_verdict { CHANGE_WITHIN_ERROR, CHANGE_GREW, CHANGE_SHRANK } change_verdict;

typedef struct profile_change {
    uint64_t old, new;
    double error; /* how large new - old could be by chance, in the event's unit */
    change_verdict verdict;
} profile_change;

/* A function of either profile, or of both. */
typedef struct change_row {
    const char *label, *module; /* the module's path in the new profile, if it is there */
    const char *file;           /* that defines it; or NULL */
    profile_change self, total;
} change_row;

/* A lack of memory shows in the arena, and leaves no rows. */
typedef struct profile_changes {
    change_row *rows; /* by the size of the change in self, and then by label */
    size_t count;
    size_t self_count;               /* how many rows have a self on either side; they come first */
    size_t *row_of_old, *row_of_new; /* by function of each profile */
    profile_sum old, new;
    profile_change whole;
    double run_variation;   /* 0 for simulated counts */
    double standard_errors; /* of sampling, that are allowed for */
    bool has_unlike_stacks; /* so what depends on callers gets no verdict */
    hwt_arena arena;
} profile_changes;

/*
 * The measurements are profiles of one event, and must outlive the result. A compiler's clones of a
 * function count as that function.
 */
profile_changes compare_profiles(const hwt_measurement *old, const hwt_measurement *new);
void changes_free(profile_changes *c);

/* Widens the errors of later changes, as the more rows there are, the more stray by chance. */
void allow_for_rows(profile_changes *c, size_t row_count);

/* The change in any other part of the two profiles, such as a line. */
profile_change change_between(const profile_changes *c, bool needs_callers, uint64_t old,
                              uint64_t new);

static inline uint64_t size_of_change(const profile_change *change)
{
    return change->new > change->old ? change->new - change->old : change->old - change->new;
}

/* Warns if compare_profiles takes two programs for builds of one, or cannot compare their stacks.
 */
void warn_of_unlike_profiles(const hwt_measurement *old, const hwt_measurement *new,
                             hwt_results *results);

#endif
