/* What processes have mapped, as far as a test has scripted it. */
#ifndef XNU_REGIONS_H
#define XNU_REGIONS_H

#include "machine.h"

void regions_add(struct process *process, const struct region *region);
void regions_remove(struct process *process, uint64_t address);

/* PROC_PIDREGIONPATHINFO. */
int regions_describe(const struct process *process, uint64_t address, void *buffer, size_t *size);

#endif
