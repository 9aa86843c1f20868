/* The log of kernel calls, and the faults and settings that wait for a certain one. */
#ifndef XNU_RULES_H
#define XNU_RULES_H

#include "machine.h"

/* Either `error` is not 0 or `setting` is not empty. */
void rules_add(const char *pattern, uint32_t nth, uint32_t times, int error, const char *setting);

/* Logs a call and fires what is due. Returns the errno that the call must fail with, or 0. */
int rules_apply(struct thread *caller, const char *call);

#endif
