/* Adding saved profiles together, and taking one thread out. */
#ifndef CLI_PROFILE_EDIT_H
#define CLI_PROFILE_EDIT_H

#include "profile/builder.h"
#include "results/merge.h"

/* A zeroed one is empty. */
typedef struct profile_merger {
    profile_builder *builders; /* by measurement of the merger; unused ones have no arena */
    size_t count;
} profile_merger;

/* Call it after hwt_merger_add_results, for the same results. */
int profiles_merge(profile_merger *p, hwt_merger *merger, const hwt_results *added,
                   const char *path, hwtally_error *err);

/* Call it before hwt_merger_finish, even after a failure. */
void profiles_finish_merging(profile_merger *p, hwt_merger *merger);

/* Leaves in each profile the threads that have this id or name. */
int profiles_keep_thread(hwt_results *results, const char *thread, hwtally_error *err);

#endif
