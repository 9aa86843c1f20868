/* Judging whether a profile's stacks were unwound to their ends. */
#ifndef CLI_PROFILE_UNWINDING_H
#define CLI_PROFILE_UNWINDING_H

#include "profile/profile.h"

/* The share of the event whose stacks have at least this many calls, and do not reach the start of
 * a thread; 0 with no samples. */
double share_cut_short(const hwt_profile *p, size_t event, size_t least_depth);

#endif
