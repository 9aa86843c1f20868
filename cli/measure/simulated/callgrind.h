/* Reading Callgrind's dumps and Valgrind's log, in pieces of any size. Nothing here does I/O. */
#ifndef CLI_MEASURE_SIMULATED_CALLGRIND_H
#define CLI_MEASURE_SIMULATED_CALLGRIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum cost_kind {
    COST_IR,
    COST_DR,
    COST_DW,
    COST_I1MR,
    COST_D1MR,
    COST_D1MW,
    COST_ILMR,
    COST_DLMR,
    COST_DLMW,
    COST_BC,
    COST_BCM,
    COST_BI,
    COST_BIM,
    COST_KINDS
} cost_kind;

extern const char *const cost_names[COST_KINDS];

typedef struct costs {
    uint64_t of[COST_KINDS];
} costs;

static inline void costs_add(costs *sum, const costs *part)
{
    for (size_t i = 0; i < COST_KINDS; i++)
        sum->of[i] += part->of[i];
}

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
    struct {
        uint64_t region, pid, thread;
    } mark;
    costs costs;
} dump;

/* Only the start of a long line is kept. */
typedef struct line_buffer {
    char text[512];
    size_t length;
} line_buffer;

/* Start from {.on_dump, .context}. */
typedef struct callgrind_reader {
    void (*on_dump)(void *context, const dump *d);
    void *context;

    char creator[48];      /* such as "callgrind-3.19.0" */
    char first_error[200]; /* the first error in Valgrind's log */
    uint64_t programs;     /* how many Valgrind started, by its log */
    bool is_damaged;       /* a dump was lost */

    line_buffer dump_line, log_line;
    int step;
    dump current;
    cost_kind columns[COST_KINDS];
    size_t column_count;
} callgrind_reader;

void callgrind_read_dumps(callgrind_reader *r, const char *bytes, size_t size);
void callgrind_read_log(callgrind_reader *r, const char *bytes, size_t size);

/* Call this at the end of the input. It sets is_damaged if a dump is incomplete. */
void callgrind_finish(callgrind_reader *r);

#endif
