/* Finding a module's separate debug file, and making sure that it is that module's. */
#ifndef CLI_SYMBOLS_LINUX_DEBUG_FILE_H
#define CLI_SYMBOLS_LINUX_DEBUG_FILE_H

#include "symbols/linux/debuginfod.h"
#include "symbols/linux/libdw.h"

/* For dwfl_begin. A module is looked up on this machine only, until debug_file_may_download. */
extern const Dwfl_Callbacks debug_file_finders;

/* The request must last as long as the module. */
void debug_file_may_download(const libdw *dw, Dwfl_Module *module, download *request);

/* Whether dwz moved part of the debug information to a file that is missing or has been rebuilt. */
bool lacks_common_file(const libdw *dw, Dwarf *dwarf);

#endif
