/* Naming places in a Mach-O file with atos, from Xcode's command line tools. */
#ifndef CLI_PROFILE_DARWIN_ATOS_H
#define CLI_PROFILE_DARWIN_ATOS_H

#include "profile/samples.h"

/* Names these locations, which are all in one file. False if atos failed or the file has gone. */
bool atos_name(const sample_store *store, const size_t *locations, size_t count, naming *names,
               profile_builder *b);

#endif
