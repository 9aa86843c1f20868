/*
 * How a list of events will be opened: with which numbers and modes, in which groups. A plan is
 * made once, by trial opens on the calling thread, and then opened for each target (set.h).
 */
#ifndef HWT_LINUX_PLAN_H
#define HWT_LINUX_PLAN_H

#include "linux/native.h"

/* The kernel caps a group's read at 16 KiB; this also bounds a buffer on the stack. */
enum { HWT_MAX_GROUP_SIZE = 256 };

/* What the events opened on one target count. */
typedef enum hwt_perf_reach {
    HWT_REACH_THREAD,   /* one thread */
    HWT_REACH_THREADS,  /* and the threads that it starts */
    HWT_REACH_CHILDREN, /* and the processes that it starts */
    HWT_REACH_MACHINE   /* everything on one CPU */
} hwt_perf_reach;

typedef struct hwt_perf_style {
    hwt_perf_reach reach;
    bool from_exec;       /* counting starts when a child of the target execs */
    bool allow_multiplex; /* split events that do not fit into groups that take turns */
    bool allow_missing;
    /* Each thread's counts are reported as it exits. The kernel has broken its groups up by then,
     * so every event is a group of its own. */
    bool reports_exits;
    bool skips_grouping; /* only find out which events open */
    bool want_direct;    /* ask for counters that user mode may read */
} hwt_perf_style;

typedef struct hwt_perf_member {
    size_t index; /* in the event list */
    hwt_perf_native native;
    uint32_t modes;
    bool takes_no_filters; /* some PMUs refuse every exclude_* bit */
    size_t batch;          /* members of one batch go into one group */
} hwt_perf_member;

/*
 * Events that are counted at the same time; the first is the leader. On mixed cores this is one
 * kernel group on each PMU.
 */
typedef struct hwt_perf_group {
    hwt_perf_member *members;
    size_t count;
    size_t offset; /* of the group's words among the plan's */
    bool is_split; /* opened once for each kind of core */
    bool is_pinned;
} hwt_perf_group;

/*
 * A group's words, as read() gives them but without the ids. A split group has each member's
 * efficiency-core count after the counts, and then the enabled time that its last PMU reported.
 */
enum {
    HWT_WORD_EFFICIENCY_RUNNING, /* split groups only; read() puts the member count here */
    HWT_WORD_ENABLED,
    HWT_WORD_RUNNING,
    HWT_WORD_COUNTS
};

typedef struct hwt_perf_plan {
    hwt_event_list *events;
    hwt_perf_style style;
    hwt_core_pmus cores;
    uint32_t direct_pmus; /* bit i: core PMU i wants a config1 bit for user-mode reads */
    hwt_perf_member *members;
    size_t member_count;
    hwt_perf_group *groups;
    size_t group_count;
    size_t words;
} hwt_perf_plan;

/* Takes the events that perf_event can count. Free the plan even after a failure. */
int hwt_perf_plan_make(hwt_perf_plan *plan, hwt_event_list *events, hwt_perf_style style,
                       hwtally_error *err);
void hwt_perf_plan_free(hwt_perf_plan *plan);

/* Sorts the members into groups; a step of hwt_perf_plan_make. */
int hwt_perf_plan_group(hwt_perf_plan *plan, hwtally_error *err);

/*
 * Returns HWTALLY_OK if the members fit the counters at once; else HWTALLY_ERR_TOO_MANY, leaving
 * err unset, or another error. It may reorder the members.
 */
int hwt_perf_try_together(const hwt_perf_plan *plan, hwt_perf_member *members, size_t count,
                          hwtally_error *err);

/*
 * Returns the attributes that open member as a disabled leader. pmu is 0 unless it is a core event.
 */
struct perf_event_attr hwt_perf_attr(const hwt_perf_plan *plan, const hwt_perf_member *member,
                                     size_t pmu);

/*
 * Opens attr on the calling thread or, with HWT_REACH_MACHINE, on one of the PMU's CPUs. Returns a
 * descriptor or a negative errno.
 */
int hwt_perf_open_trial(const hwt_perf_plan *plan, const hwt_perf_member *member, size_t pmu,
                        struct perf_event_attr *attr, int leader_fd);

#endif
