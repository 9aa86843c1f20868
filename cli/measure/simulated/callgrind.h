/* Reading Callgrind's dumps, in pieces of any size. Nothing here does I/O. */
#ifndef CLI_MEASURE_SIMULATED_CALLGRIND_H
#define CLI_MEASURE_SIMULATED_CALLGRIND_H

#include "measure/simulated/lines.h"
#include "measure/simulated/marks.h"

typedef enum dump_trigger {
    DUMP_OTHER,
    DUMP_AT_END,
    DUMP_AT_MARK,
    DUMP_BEFORE_EXEC,
    DUMP_BEFORE_FORK,
    DUMP_BEFORE_INNER_FORK, /* _Fork, which fork calls in newer C libraries */
    DUMP_BEFORE_SPAWN
} dump_trigger;

/* The functions that Callgrind is to dump before. A name may end in a wildcard. */
typedef struct watched_call {
    const char *name;
    dump_trigger trigger;
} watched_call;

enum { WATCHED_CALL_COUNT = 10 };
extern const watched_call watched_calls[WATCHED_CALL_COUNT];

/* What one process, or one of its threads, counted since its previous dump. */
typedef struct dump {
    uint64_t pid;      /* given only in the first dump after a fork or an exec; else 0 */
    uint64_t thread;   /* Valgrind's number, from 1 */
    uint64_t from, to; /* basic blocks since the latest exec */
    dump_trigger trigger;
    mark_label mark;
    hwt_costs costs;
} dump;

/* Start from {.on_dump, .context}. */
typedef struct callgrind_reader {
    void (*on_dump)(void *context, const dump *d);
    void *context;

    char creator[48]; /* such as "callgrind-3.19.0" */
    bool is_damaged;  /* a dump was lost */

    line_buffer line;
    int step;
    dump current;
    hwt_cost columns[HWT_COST_COUNT + 1]; /* HWT_COST_COUNT for that of the stores */
    size_t column_count;
} callgrind_reader;

void callgrind_read_dumps(callgrind_reader *r, const char *bytes, size_t size);

/* Call this at the end of the input. It sets is_damaged if a dump is incomplete. */
void callgrind_finish(callgrind_reader *r);

#endif
