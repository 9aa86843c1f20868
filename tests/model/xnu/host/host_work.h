/* The setting host-work: real CPU time becomes the model's work. Without it these do nothing. */
#ifndef XNU_HOST_WORK_H
#define XNU_HOST_WORK_H

#include "../kernel/machine.h"

void host_work_charge_caller(struct thread *caller);

/* Every thread of a process, which may be NULL. */
void host_work_charge_process(const struct process *process);

#endif
