/* On a machine with no counters, spelling out the command that would work. */
#ifndef CLI_COMMANDS_REMEDY_H
#define CLI_COMMANDS_REMEDY_H

#include "commands/settings.h"

/*
 * If the error is the lack of counters, and the subject can be simulated, makes its remedy the
 * command line with --simulate and without what that refuses. Returns whether it did.
 */
bool suggest_simulation(const settings *given, const request *asked, hwtally_error *err);

#endif
