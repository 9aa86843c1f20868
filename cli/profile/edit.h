/* Copying profiles: adding saved ones together, joining events, and leaving parts out. */
#ifndef CLI_PROFILE_EDIT_H
#define CLI_PROFILE_EDIT_H

#include "profile/builder.h"
#include "results/merge.h"

/* A zeroed one copies everything. */
typedef struct copy_options {
    const char *thread; /* the id or name of the only threads to copy; or NULL */
    uint64_t factor;    /* for the values, unless it is 0 */
    /* Changes a frame, or returns false to leave it out unless it ends a stack. May be NULL. */
    bool (*edit_frame)(frame_info *frame);
} copy_options;

/* Adds the measurement's event to that event of the builder's, with any time order. */
void profile_copy(profile_builder *b, size_t event, const hwt_measurement *m,
                  const copy_options *how);

/* A zeroed one is empty. */
typedef struct profile_merger {
    profile_builder *builders; /* by measurement of the merger; unused ones have no arena */
    size_t count;
    bool lacks_time_order; /* some file does, and so the sum will */
} profile_merger;

/* Call it after hwt_merger_add_results, for the same results. A lack of memory shows in the merger.
 */
void profiles_merge(profile_merger *p, hwt_merger *merger, const hwt_results *added);

/* Call it before hwt_merger_finish, even after a failure. */
void profiles_finish_merging(profile_merger *p, hwt_merger *merger);

/* Leaves in each profile the threads that have this id or name. */
int profiles_keep_thread(hwt_results *results, const char *thread, hwtally_error *err);

/* Gives what was inlined to the function that it was inlined into, at the line of the call. */
int profiles_fold_inlined(hwt_results *results, hwtally_error *err);

/* Leaves the profiles of the events in this comma-separated list, in its order. */
int profiles_keep_events(hwt_results *results, const char *list, hwtally_error *err);

/*
 * One profile with the event of each measurement and no offsets, so that stacks that differ only
 * within a line are one. NULL if memory ran out.
 */
const hwt_profile *profile_without_offsets(hwt_measurements profiles, hwt_arena *arena);

#endif
