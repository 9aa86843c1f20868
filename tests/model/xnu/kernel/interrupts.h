/* kperf's timers and counter overflows. Only scripted work brings either of them nearer. */
#ifndef XNU_INTERRUPTS_H
#define XNU_INTERRUPTS_H

#include "scheduler.h"

/* What moves during a piece of work. */
struct movement {
    uint32_t counters; /* bit n: counter n, fixed ones first */
    bool time;
};

/* How much of `amount` can be done on `cpu` before an interrupt is due. */
uint64_t interrupts_limit(const struct cpu *cpu, struct movement moving, uint64_t amount);

/* Notes that `thread` has done `amount`, at most that limit, and takes what is now due. */
void interrupts_advance(struct thread *thread, struct movement moving, uint64_t amount,
                        enum mode mode);

void interrupts_restart_timers(void);

/* Gives the hardware the periods that were last written, and starts each of them afresh. */
void interrupts_load_periods(void);

#endif
