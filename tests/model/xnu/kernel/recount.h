/* The totals that need no root. */
#ifndef XNU_RECOUNT_H
#define XNU_RECOUNT_H

#include "machine.h"

void recount_add(struct usage *sum, struct usage amount);

/* `usage` without what this machine cannot measure. */
struct usage recount_visible(struct usage usage);

/* The visible sum over all levels. */
struct usage recount_total(const struct usage levels[MAX_LEVELS]);

/* These return 0 or a Darwin errno. */
int recount_self(struct thread *caller, uint32_t kind, void *buffer, size_t size);
int recount_rusage(struct thread *caller, int pid, int flavor, void *buffer);

/* `*size` is the room on entry and the bytes written on return. */
int recount_pidinfo(const struct thread *caller, int pid, int flavor, uint64_t argument,
                    void *buffer, size_t *size);

#endif
