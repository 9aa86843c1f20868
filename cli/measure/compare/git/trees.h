/*
 * Writing a commit or the working tree into a new folder, submodules included. Each copy is a
 * repository of its own that borrows the original's objects, so a build can ask git about it.
 */
#ifndef CLI_MEASURE_COMPARE_GIT_TREES_H
#define CLI_MEASURE_COMPARE_GIT_TREES_H

#include "measure/compare/git/repository.h"

/* The submodules that were left empty, by their paths in the user's tree. */
typedef struct empty_submodules {
    hwt_strings uninitialised; /* they are empty there too */
    hwt_strings unfetched;     /* only the commit has them */
} empty_submodules;

void copy_commit(workspace *w, repository r, const char *commit, const char *folder,
                 empty_submodules *empty);

/* Copies the files that git does not ignore. */
void copy_working_tree(workspace *w, repository r, const char *folder);

#endif
