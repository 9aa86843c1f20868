/* Naming places in a Mach-O file with atos, from Xcode's command line tools. */
#ifndef CLI_SYMBOLS_DARWIN_ATOS_H
#define CLI_SYMBOLS_DARWIN_ATOS_H

#include "sample/samples.h"

/* Names these locations, which are all in one file. False if atos failed or the file has gone. */
bool atos_name(const sample_store *store, const size_t *locations, size_t count, naming *names,
               profile_builder *b);

#endif
