/*
 * The interface for measuring other processes. Each system has a meter, which takes the events that
 * it can count and leaves the clock and wait4 to the runner.
 */
#ifndef CLI_MEASURE_METER_H
#define CLI_MEASURE_METER_H

#include "measure/id_list.h"
#include "measure/schedule.h"
#include "process/launcher.h"

#include <hwtally/events.h>

typedef enum subject_kind { SUBJECT_COMMAND, SUBJECT_PROCESS, SUBJECT_MACHINE } subject_kind;

typedef struct subject {
    subject_kind kind;
    pid_t pid;       /* of a process */
    size_t launcher; /* the number of the one that starts a command */
    bool in_parts;   /* by thread; for the machine, by CPU */
    bool in_intervals;
    id_list threads;    /* of SUBJECT_PROCESS, in place of pid */
    id_list cpus;       /* of SUBJECT_MACHINE, if not all */
    const char *cgroup; /* the part of SUBJECT_MACHINE to count; or NULL */
    bool is_switched;   /* counting may be off for a part of a run */
    bool starts_off, has_control;
    bool has_regions; /* the command's regions count too, and get the counters first */
    bool is_simulated;
    const char *simulator; /* of --simulator; or NULL */
    hwt_strings variables; /* of --env */
} subject;

#define BUILTIN_SIMULATOR "builtin"

typedef enum span { SINCE_BEGIN, SINCE_LAST_TAKE } span;

#define WHOLE_SUBJECT SIZE_MAX

/* The whole subject, or one of its threads or CPUs. */
typedef struct meter_part {
    uint64_t id;
    char name[64];
    uint64_t elapsed_ns;
    uint64_t active_ns;          /* how long it was on a CPU, or 0 if that is not known */
    uint32_t total_only_backend; /* one whose events this part lacks, as all lack wait4's; or 0 */
    uint32_t variation;          /* a simulated run's HWT_USES_THREADS and the like */
    const char *warning;         /* about this run, valid until the meter is closed; or NULL */
    bool has_left_process;       /* the command ended before one that it started */
    char left_name[PROCESS_NAME_SIZE]; /* of that process, or empty */
} meter_part;

enum { MAX_METER_FDS = 2 };

typedef struct meter meter;

typedef struct meter_ops {
    /* Gets ready for a run of one pass. */
    int (*begin)(meter *m, size_t pass, hwtally_error *err);
    /* Gives the program to start in place of p, valid until the next begin. It may be NULL. */
    int (*wrap)(meter *m, const program *p, const program **wrapped, hwtally_error *err);
    /* The child exists, and has not run yet; only if holds_child. */
    int (*attach)(meter *m, pid_t child, hwtally_error *err);
    /*
     * Called every poll_ns, and when one of fds can be read. Returns false once the process of
     * SUBJECT_PROCESS has gone.
     */
    bool (*poll)(meter *m);
    /* Reads the counters. end is NULL until the last time; p is NULL if no program is the subject.
     */
    int (*take)(meter *m, const program *p, const run_end *end, hwtally_error *err);
    /*
     * For is_switched, a meter has one of these two. Counters run throughout and are read at each
     * switch, and leave_out takes what came between the last two takes out of SINCE_BEGIN. A
     * sampler is only told of each switch.
     */
    void (*leave_out)(meter *m);
    void (*note_switch)(meter *m, bool is_on);
    /* Sets the values of its own events, and may lower the status of those from wait4. */
    void (*values)(const meter *m, span since, size_t part, hwtally_value *values,
                   meter_part *description);
    /* Divides one of those values among the kinds of core. It may be NULL. */
    void (*split)(const meter *m, span since, size_t part, size_t index, hwtally_value *value,
                  hwtally_core_split *split);
    /* Completes the regions that one process reported in the latest run. It may be NULL. */
    void (*amend_regions)(const meter *m, pid_t pid, hwt_results *regions);
    void (*close)(meter *m);
} meter_ops;

struct meter {
    const meter_ops *ops;
    bool holds_child;
    uint64_t poll_ns; /* 0 for never */
    const int *fds;
    size_t fd_count;       /* at most MAX_METER_FDS */
    size_t part_count;     /* as of the last take */
    const char *simulator; /* its name and settings, or NULL */
    char warning[800];     /* for the user, or empty */

    /* If has_records, set a listener before a run to get its counts by instruction. */
    bool has_records;
    struct record_listener *listener;
};

/* Takes the events that it can count, in every pass. The schedule outlives the meter. */
int meter_open(meter **result, schedule *s, const subject *what, hwtally_error *err);

/* The same for --simulate. It leaves, with a reason, every event that it does not simulate. */
int simulator_open(meter **result, schedule *plan, const subject *what, hwtally_error *err);

const char *meter_default_events(subject_kind kind, bool as_in_perf, bool is_switched);

/* Puts back any machine-wide state. Async-signal-safe. */
void meter_restore_machine(void);

static inline bool comes_from_wait4(const hwt_event *event)
{
    return event->backend == HWTALLY_BACKEND_SYSTEM && event->portable != HWT_WALL_TIME;
}

/* The command's regions need the event's counter, so the whole command does not count it. */
static inline void leave_to_regions(hwt_event *event)
{
    event->why_not.code = HWTALLY_OK;
    hwt_event_leave_unsupported(event, "the regions have the counters", "leave out --regions");
    event->is_left_to_regions = true;
}

#define NOT_KEPT_BY_PART "this is not kept for each thread or CPU"
#define LEFT_PROCESSES_REASON "the command left a process running, which is counted only so far"
#define LEFT_PROCESSES_REMEDY "have it wait for what it starts, as a shell's `wait` does"

#endif
