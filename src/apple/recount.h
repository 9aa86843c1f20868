/*
 * XNU's own accounting, which it calls recount: cycles, instructions, CPU time and energy, for each
 * kind of core. It needs no root and ignores kpc's state.
 */
#ifndef HWT_APPLE_RECOUNT_H
#define HWT_APPLE_RECOUNT_H

#include "events/event.h"

#include <hwtally/events.h>

#include <sys/types.h>

/* The kernel's order. Times are in Mach ticks. */
enum {
    HWT_RECOUNT_INSTRUCTIONS,
    HWT_RECOUNT_CYCLES,
    HWT_RECOUNT_USER_TIME,
    HWT_RECOUNT_SYSTEM_TIME,
    HWT_RECOUNT_ENERGY,
    HWT_RECOUNT_FIELDS
};

/* No Mac has more than three kinds of core. Beyond this limit, kinds are not told apart. */
enum { HWT_RECOUNT_LEVELS = 4 };

/*
 * Cumulative counts. A level is a kind of core. A thread's reading has every level; a process's has
 * two: the fastest, and the sum of the others.
 */
typedef struct hwt_recount_reading {
    uint64_t levels[HWT_RECOUNT_LEVELS][HWT_RECOUNT_FIELDS];
    uint64_t level_count;
    /* The rest is set only for a process. */
    uint64_t has_exited;  /* not 0 if it is a zombie */
    uint64_t has_reaped;  /* not 0 if a child has ended and been reaped since its last exec */
    uint64_t child_ticks; /* the CPU time of such children, and of theirs */
} hwt_recount_reading;

/* What this kernel offers. */
typedef struct hwt_recount {
    bool for_process;
    int kind; /* of thread_selfcounts, or proc_pid_rusage's flavor; 0 if there is none */
    uint32_t level_count, efficiency_levels;
    uint32_t tick_numerator, tick_denominator;
    bool has_counts, has_times, has_energy, has_levels;
    char level_names[HWT_RECOUNT_LEVELS][24];
    char slower_names[HWT_RECOUNT_LEVELS * 24]; /* all but the first, joined by + */
} hwt_recount;

/* Fills *recount by trying a read of this process or thread. Having no counts is not an error. */
int hwt_recount_probe(hwt_recount *recount, bool for_process, hwtally_error *err);

/* Whether the event is cycles or instructions in both modes. */
bool hwt_recount_could_count(const hwt_event *event);

/* Takes the events that recount can count, and CPU times too if with_times. Returns how many. */
size_t hwt_recount_take(const hwt_recount *recount, hwt_event_list *events, bool with_times);

/* Returns the sum of one field over all levels. */
uint64_t hwt_recount_total(const hwt_recount_reading *reading, size_t field);

uint64_t hwt_recount_ns(const hwt_recount *recount, uint64_t ticks);

/* Returns after minus before for cycles, instructions, energy (nJ) or a CPU time (ns). */
uint64_t hwt_recount_count(const hwt_recount *recount, hwt_portable_id id,
                           const hwt_recount_reading *before, const hwt_recount_reading *after);

/*
 * Divides *value among the kinds of core into *split, and sets its efficiency_count. Any excess of
 * the value over the readings goes to the fastest kind.
 */
void hwt_recount_split(const hwt_recount *recount, hwt_portable_id id,
                       const hwt_recount_reading *before, const hwt_recount_reading *after,
                       hwtally_value *value, hwtally_core_split *split);

/* These return 0 or an errno. A process may be a zombie; its descendants are not included. */
int hwt_recount_read_self(const hwt_recount *recount, hwt_recount_reading *reading);
int hwt_recount_read_process(const hwt_recount *recount, pid_t pid, hwt_recount_reading *reading);
int hwt_recount_read_thread(const hwt_recount *recount, pid_t pid, uint64_t thread_id,
                            hwt_recount_reading *reading);

/*
 * Sets the values of recount's events. is_final means that the thread or process has exited, so
 * that its energy is complete.
 */
void hwt_recount_values(const hwt_recount *recount, const hwt_event_list *events,
                        const hwt_recount_reading *before, const hwt_recount_reading *after,
                        bool is_final, hwtally_value *values);

#endif
