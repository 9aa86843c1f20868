/* Which lines of two profiles are the same, though code has moved, and how each has changed. */
#ifndef CLI_PROFILE_LINES_H
#define CLI_PROFILE_LINES_H

#include "profile/changes.h"

typedef struct line_change {
    size_t row; /* of its function */
    /* Frames that have the line on each side. One is NULL if the line is new or gone. */
    const profile_frame *old_frame, *new_frame;
    profile_change change;
} line_change;

typedef struct line_changes {
    line_change *items; /* the largest change first */
    size_t count;
    bool are_some_by_number; /* a function has too many lines to follow those that moved */
} line_changes;

/* Which line a function's self goes to. A caller is the nearest line of the user's own code whose
 * function does not pass its counts on too. */
typedef enum line_charge { CHARGE_NONE, CHARGE_SELF, CHARGE_CALLER } line_charge;

/*
 * c is compare_profiles' result for the measurements, and its arena gets the lines. charges is by
 * row; with NULL, every line has its own counts.
 */
line_changes compare_lines(profile_changes *c, const hwt_measurement *old,
                           const hwt_measurement *new, const line_charge *charges);

static inline const profile_frame *frame_of_line(const line_change *line)
{
    return line->new_frame ? line->new_frame : line->old_frame;
}

#endif
