/* Telling whether two names, such as "cpu-cycles:U" and "cycles:u", ask for the same event. */
#ifndef HWT_EVENTS_NAMES_H
#define HWT_EVENTS_NAMES_H

#include "events/portable.h"

/* Returns the portable event that name stands for, ignoring any modifier; or HWT_NOT_PORTABLE. */
hwt_portable_id hwt_portable_of_name(const char *name);

bool hwt_same_event_name(const char *a, const char *b);

/* Returns whether status is worse than the other, in the order of hwt_value_degrade. */
bool hwt_status_is_worse(uint32_t status, uint32_t than);

#endif
