/* Asking git about the user's repository, without changing it or running its hooks. */
#ifndef CLI_MEASURE_COMPARE_GIT_REPOSITORY_H
#define CLI_MEASURE_COMPARE_GIT_REPOSITORY_H

#include "measure/compare/git/workspace.h"

typedef struct repository {
    const char *git_folder, *tree; /* absolute */
} repository;

/* Adds the names of the variables by which a git hook would lead programs to its repository. */
void add_git_variables(hwt_arena *arena, hwt_strings *names);

/*
 * Like workspace_run. In the script, `repo` is git for that repository, and its tree is $tree.
 * git_do makes a failure an error, which says that hwtally cannot do `what`.
 */
bool git_ask(workspace *w, repository r, const char *script, const char *const *arguments);
bool git_do(workspace *w, repository r, const char *what, const char *script,
            const char *const *arguments);

/* Finds the repository that hwtally was started in. *prefix is "" at its top, or like "src/". */
bool repository_find(workspace *w, repository *found, const char **prefix);

/* The revision's commit, or NULL. With is_needed that is an error, which says how to fetch it. */
const char *repository_commit(workspace *w, repository r, const char *revision, bool is_needed);

/* "fetch origin" with the clone's own remote, and with --depth if it is shallow; or NULL. */
const char *repository_fetch_words(workspace *w, repository r, uint64_t depth);

/* The word as a shell would need it. */
const char *quoted(workspace *w, const char *word);

#endif
