/* The operations of kern.kdebug. */
#ifndef XNU_KDEBUG_H
#define XNU_KDEBUG_H

#include "machine.h"

/* The name that an operation has in fault rules and the call log. */
const char *kdebug_call_name(int operation);

bool kdebug_takes_value(int operation);

/* Returns 0 or a Darwin errno. BUFWAIT does not wait here: it tells whether to stop waiting. */
int kdebug_control(struct thread *caller, int operation, int value, char *data, size_t *size);

void kdebug_reset(void);

#endif
