/* Telling whether two names, such as "cpu-cycles:U" and "cycles:u", ask for the same event. */
#ifndef HWT_EVENTS_NAMES_H
#define HWT_EVENTS_NAMES_H

#include "events/portable.h"

/* The portable event behind a name, whatever its modifier. */
hwt_portable_id hwt_portable_of_name(const char *name);

bool hwt_same_event_name(const char *a, const char *b);

/* Whether counts with the first status deserve less trust than those with the second. */
bool hwt_status_is_worse(uint32_t status, uint32_t than);

#endif
