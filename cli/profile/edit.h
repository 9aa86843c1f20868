/* Adding saved profiles together, and taking threads or offsets out. */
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

/* A copy of the measurement's event alone, with no offsets in named frames, so that stacks that
 * differ only within a line are one. NULL if memory ran out. */
const hwt_profile *profile_without_offsets(const hwt_measurement *m, hwt_arena *arena);

#endif
