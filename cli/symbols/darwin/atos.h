/* Naming places in a Mach-O file with atos, from Xcode's command line tools. */
#ifndef CLI_SYMBOLS_DARWIN_ATOS_H
#define CLI_SYMBOLS_DARWIN_ATOS_H

#include "symbols/demangle.h"
#include "symbols/symboliser.h"

/* The places are in order of offset, and fd is the module's file. False if atos failed. */
bool atos_name(const module *m, int fd, code_place *places, size_t count, demangler *d,
               profile_builder *b);

#endif
