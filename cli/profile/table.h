/* One event of a profile, added up by function, line, caller, thread, process or module. */
#ifndef CLI_PROFILE_TABLE_H
#define CLI_PROFILE_TABLE_H

#include "profile/profile.h"

/* One event's total over a profile, and what its sampling errors follow from. */
typedef struct profile_sum {
    uint64_t samples, value, waiting;
    double effective_samples; /* fewer, when some samples stand for more than others */
    bool has_every_event;     /* so there is no sampling error */
    uint64_t stack_samples;   /* as in profile_event */
} profile_sum;

typedef struct profile_row {
    const char *label;                /* the function's, or the thread's name */
    const char *module;               /* its path; NULL for a thread */
    const profile_function *function; /* NULL for a thread */
    const profile_frame *frame;       /* by line: one that has the line; otherwise NULL */
    const profile_thread *thread;     /* by thread; otherwise NULL */
    uint64_t self, total;             /* values; a recursive function counts once in a stack */
} profile_row;

/* The rows are sorted by self and then by total, and none has a total of 0. A lack of memory shows
 * in the arena, and leaves no rows. */
typedef struct profile_table {
    profile_row *rows;
    size_t count;
    profile_sum sum;
    uint64_t callee_total;   /* by caller: the value of the stacks that hold the callee */
    uint64_t without_caller; /* and of those that end at it */
    hwt_arena arena;
} profile_table;

/* The sum of the squares of a stack's samples. A wait counts as one sample for each period. */
double squares_of(const profile_event *e, profile_weight w);

profile_sum sum_of(const hwt_profile *p, size_t event);

/* The same sum, for values that depend on callers. Those may be sampled although self is exact. */
profile_sum with_callers(profile_sum sum);

profile_table table_by_function(const hwt_profile *p, size_t event);
profile_table table_by_line(const hwt_profile *p, size_t event);
profile_table table_by_thread(const hwt_profile *p, size_t event);

/* These rows have only a label, a module and values. A process's label is its id and command. */
profile_table table_by_module(const hwt_profile *p, size_t event);
profile_table table_by_process(const hwt_profile *p, size_t event);

void sort_by_total(profile_table *t);

/* Whether that is the function's label, or its name with or without its C++ parameters. */
bool is_named(const profile_function *f, const char *wanted);

/* The callee is as for is_named. Each stack goes to whoever made the outermost call, so that a
 * recursive function is not its own caller. */
profile_table table_by_caller(const hwt_profile *p, size_t event, const char *callee);

void table_free(profile_table *t);

/* Adds each stack to the self and total of the rows that its frames belong to. */
void add_up_stacks(const hwt_profile *p, size_t event, const size_t *row_of_frame,
                   profile_row *rows, size_t row_count, hwt_arena *arena);

/* Half the width of the 95% interval of value / sum->value. */
double share_error(const profile_sum *sum, uint64_t value);

#endif
