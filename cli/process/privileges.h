/* What a child does before it runs a program for the user who ran sudo. */
#ifndef CLI_PROCESS_PRIVILEGES_H
#define CLI_PROCESS_PRIVILEGES_H

#include "support/invoker.h"

/* Closes every descriptor but the standard streams and `kept`, as sudo does for its command. */
void close_other_descriptors(int kept);

/* Gives up root for good. Returns 0 or an errno. Async-signal-safe. */
int identity_assume(const identity *who);

#endif
