/*
 * How a list of events will be opened: with which numbers and modes, in which groups. A plan is
 * made once, by trying things on the calling thread, and then opened for each target (set.h).
 */
#ifndef HWT_LINUX_PLAN_H
#define HWT_LINUX_PLAN_H

#include "linux/native.h"

/* The kernel caps a group's read at 16 KiB; this also bounds a buffer on the stack. */
enum { HWT_MAX_GROUP_SIZE = 256 };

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

/* Events that run together. On mixed cores it stands for one kernel group on each PMU. */
typedef struct hwt_perf_group {
    hwt_perf_member *members;
    size_t count;
    size_t offset; /* of its words among the plan's */
    bool is_split; /* it is opened per kind of core */
    bool is_pinned;
} hwt_perf_group;

/*
 * A group's words, as read() gives them less the ids. A split group has each member's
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

/* Whether these members can be on the counters at once. It may reorder them to make them fit.
 * Gives HWTALLY_OK, HWTALLY_ERR_TOO_MANY with no message, or another error. */
int hwt_perf_try_together(const hwt_perf_plan *plan, hwt_perf_member *members, size_t count,
                          hwtally_error *err);

/* A disabled leader's attributes, for core PMU pmu or 0. */
struct perf_event_attr hwt_perf_attr(const hwt_perf_plan *plan, const hwt_perf_member *member,
                                     size_t pmu);

/* Opens an event on the calling thread, or on one of the PMU's CPUs if the plan counts those. */
int hwt_perf_open_trial(const hwt_perf_plan *plan, const hwt_perf_member *member, size_t pmu,
                        struct perf_event_attr *attr, int leader_fd);

#endif
