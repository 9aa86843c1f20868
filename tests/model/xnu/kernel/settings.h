/* The little language of xnu_set, which boot specs share. */
#ifndef XNU_SETTINGS_H
#define XNU_SETTINGS_H

#include "machine.h"

enum { SETTINGS_SIZE = 4608 }; /* room for a path and more */

/* Applies one "name" or "name=value". */
void settings_apply(struct thread *caller, const char *setting);

/* If `setting` is `name`, returns its value, which is "" if it has none. Otherwise NULL. */
const char *settings_value(const char *setting, const char *name);

/* Decimal or 0x hexadecimal. Anything else is fatal. */
uint64_t settings_number(const char *text);

#endif
