/* Noting what each line of a profile says, so that it can be known after its file has changed. */
#ifndef CLI_SAMPLE_SOURCE_HASHES_H
#define CLI_SAMPLE_SOURCE_HASHES_H

#include "profile/profile.h"

/*
 * Sets source_hash in the frames of the user's own code. Relative paths are in the tree, unless it
 * is NULL. Returns false if memory ran out.
 */
bool add_source_hashes(hwt_profile *p, const char *tree);

#endif
