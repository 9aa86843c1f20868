/* A profile laid out along time, with one track for each thread and event. */
#ifndef CLI_PROFILE_TRACKS_H
#define CLI_PROFILE_TRACKS_H

#include "profile/profile.h"

/* Its values add up to those of its thread's stacks. */
typedef struct profile_track {
    const profile_sample *samples; /* in time order; at least one */
    size_t count;
    uint32_t thread;
    uint16_t event;
    bool has_times; /* if false, no time is known and every sample is at 0 */
} profile_track;

typedef struct profile_tracks {
    profile_track *items; /* by event, and then by thread */
    size_t count;
} profile_tracks;

/*
 * The part of a stack's value that has no sample in time order is put at the time of the stack's
 * last sample, or else of its track's. There are no tracks if memory ran out.
 */
profile_tracks make_tracks(const hwt_profile *p, hwt_arena *arena);

#endif
