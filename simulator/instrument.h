/* Adding the counting to Valgrind's translation of a block. */
#ifndef SIMULATOR_INSTRUMENT_H
#define SIMULATOR_INSTRUMENT_H

#include "tool.h"

/* The mask of the costs that new translations count. Instructions always are. */
extern UInt simulated_costs;

/* Whether the program reads its own counts, so that the totals must be up to date at all times. */
extern Bool has_reader;

/* address is what Valgrind will name when it discards the translation. */
IRSB *instrument_block(IRSB *in, Addr address, const VexGuestLayout *layout);

#endif
