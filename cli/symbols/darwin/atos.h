/* Naming places in a Mach-O file with atos, from Xcode's command line tools. */
#ifndef CLI_SYMBOLS_DARWIN_ATOS_H
#define CLI_SYMBOLS_DARWIN_ATOS_H

#include "symbols/symboliser.h"

/* The places are in order of offset. False if atos failed or the file has gone. */
bool atos_name(const module *m, code_place *places, size_t count, profile_builder *b);

#endif
