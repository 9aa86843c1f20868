/* kqueue's process filter. A queue is known by its owner and its file descriptor. */
#ifndef XNU_KNOTE_H
#define XNU_KNOTE_H

#include <sys/event.h>

#include "machine.h"

/* Returns 0 or a Darwin errno. */
int knote_change(const struct process *owner, int queue, const struct kevent *change);

/* Returns how many events it wrote. */
int knote_collect(const struct process *owner, int queue, struct kevent *events, int room);

void knote_post(const struct process *target, uint32_t note);
void knote_close(const struct process *owner, int queue);
void knote_close_all(const struct process *owner);

#endif
