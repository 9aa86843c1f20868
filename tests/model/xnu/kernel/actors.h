/* The processes that the model invents. They obey the same rules as real ones. */
#ifndef XNU_ACTORS_H
#define XNU_ACTORS_H

#include "machine.h"

/* The one thread of "Instruments", which is started if it is not running. */
struct thread *actors_other(void);

void actors_other_traces(void);
void actors_other_configures(const uint64_t words[XNU_MAX_COUNTERS]);
void actors_other_exits(void);
void actors_leave_leftovers(void);

/* Starts an unrelated process that has done some work. A `pid` of 0 is one that nobody has had. */
struct thread *actors_start_stranger(int pid);

/* `thread` does `count` of everything on every CPU, and leaves them all idle. */
void actors_work_everywhere(struct thread *thread, uint64_t count);

/* An unrelated process comes, works everywhere and goes. */
void actors_make_noise(void);

void actors_run_kernel_thread(struct thread *creator);

#endif
