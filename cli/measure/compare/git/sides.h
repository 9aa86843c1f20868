/* compare --git: a revision and the working tree, each copied and built in a folder of its own. */
#ifndef CLI_MEASURE_COMPARE_GIT_SIDES_H
#define CLI_MEASURE_COMPARE_GIT_SIDES_H

#include "measure/compare/git/trees.h"
#include "measure/compare/variants.h"

typedef struct git_options {
    const char *revision, *build; /* or NULL */
} git_options;

typedef struct git_side {
    const char *title;  /* for messages */
    const char *tree;   /* the top of its copy */
    const char *folder; /* in the copy, the one that hwtally was started in */
} git_side;

/* A zeroed one may be closed. With no revision, the other functions do nothing either. */
typedef struct git_sides {
    git_options given;
    workspace space;
    repository original;
    const char *prefix, *commit;
    git_side old, new;
    empty_submodules empty;
    bool shows_output;
} git_sides;

/*
 * Finds the revision, and makes the one command into two, with names. Call it before any meter is
 * open, and close it even after a failure.
 */
int git_sides_open(git_sides *s, const git_options *given, variant_options *commands,
                   hwtally_error *err);

/*
 * Copies and builds both sides, moves each variant into its own, and records the commits. A stop
 * request ends it early, and is not an error.
 */
int git_sides_build(git_sides *s, const variants *all, hwt_results *results, hwtally_error *err);

/* After the runs: warns if both sides ran one program, though each has or builds its own. */
void git_sides_check_programs(git_sides *s, const variants *all, hwt_results *results);

/* Removes the copies. */
void git_sides_close(git_sides *s);

#endif
