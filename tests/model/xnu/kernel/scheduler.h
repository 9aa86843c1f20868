/* Which thread is on which CPU, and what its work does to that CPU's counters. */
#ifndef XNU_SCHEDULER_H
#define XNU_SCHEDULER_H

#include "events.h"

enum mode { USER_MODE, KERNEL_MODE };

/* Hands out the CPUs of `level` in turn. */
unsigned scheduler_pick_cpu(unsigned level);

/* Puts `thread` on its CPU. It stays there until another needs the CPU, or it blocks. */
void scheduler_run(struct thread *thread);

/* Takes `thread` off its CPU, if it is on it. */
void scheduler_block(struct thread *thread);

void scheduler_move(struct thread *thread, unsigned cpu);

void scheduler_work(struct thread *thread, struct work work, uint64_t count, enum mode mode);

/* `thread` does `count` of every event at once. */
void scheduler_work_everything(struct thread *thread, uint64_t count);

/* For a running thread about to read zeros of itself, which no real one can: asking takes time. */
void scheduler_spend_cycle(struct thread *thread);

#endif
