/* Telling the command which file each piece of code is from. */
#ifndef SIMULATOR_MAPPINGS_H
#define SIMULATOR_MAPPINGS_H

#include "tool.h"

/* Sends the mapping that holds the address, unless the command has it. */
void mappings_announce(Addr address);

/* For a forked child, of which the command knows nothing. */
void mappings_announce_again(void);

/* Reports an instruction that Valgrind cannot decode. Translated code calls this. */
void mappings_report_illegal(Addr address);

/* The path of the file that is mapped there; empty if there is none. */
const HChar *mapped_file(Addr address);

#endif
