/* What kperf sees of threads that are off the CPU: lazy samples of waits, and PET's rounds. */
#ifndef XNU_WAITING_H
#define XNU_WAITING_H

#include "machine.h"

void waiting_begin(struct thread *thread);

/* `thread` is back on a CPU. It became runnable `ns` after it blocked, or just now if that is 0. */
void waiting_end(struct thread *thread, uint64_t ns);

/* Call whenever `thread` is on a CPU: the first time counts as the end of a wait. */
void waiting_note_run(struct thread *thread);

/* Whether timer `id` drives classic PET, and so follows the real clock. */
bool waiting_is_pet_timer(unsigned id);

/* Samples every thread of every process, if the PET timer is due. */
void waiting_run_pet(void);

#endif
