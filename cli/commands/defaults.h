/* What stat and compare count when neither -e nor -M says. */
#ifndef CLI_COMMANDS_DEFAULTS_H
#define CLI_COMMANDS_DEFAULTS_H

#include "commands/commands.h"
#include "measure/meter.h"

/* NULL if events were named. */
const char *default_events(const settings *given, subject_kind kind);

#endif
