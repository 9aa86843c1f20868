/*
 * What the simulator, in simulator/, agrees on with the library and with the command. The requests
 * come from any release of the library, so they never change. The records go only to the command of
 * the same release. docs/architecture.md describes both.
 */
#ifndef HWT_SIMULATED_PROTOCOL_H
#define HWT_SIMULATED_PROTOCOL_H

#include <stdint.h>

/* What the model of a CPU counts. Each simulated event is a sum of some of these. */
typedef enum hwt_cost {
    HWT_COST_INSTRUCTIONS,
    HWT_COST_LOADS,
    HWT_COST_FETCH_L1_MISSES,
    HWT_COST_FETCH_LL_MISSES,
    HWT_COST_LOAD_L1_MISSES,
    HWT_COST_LOAD_LL_MISSES,
    HWT_COST_STORE_L1_MISSES,
    HWT_COST_STORE_LL_MISSES,
    HWT_COST_CONDITIONAL_BRANCHES,
    HWT_COST_CONDITIONAL_MISSES,
    HWT_COST_INDIRECT_BRANCHES,
    HWT_COST_INDIRECT_MISSES,
    HWT_COST_COUNT
} hwt_cost;

/* A mask has bit N for cost N. */
enum { HWT_CACHE_COSTS = 0x0fe, HWT_BRANCH_COSTS = 0xf00, HWT_ALL_COSTS = 0xfff };

typedef struct hwt_costs {
    uint64_t of[HWT_COST_COUNT];
} hwt_costs;

/* The library itself has no use for this, and clang would warn of that in hwtally.c. */
__attribute__((unused)) static inline void hwt_costs_add(hwt_costs *sum, const hwt_costs *part)
{
    for (int i = 0; i < HWT_COST_COUNT; i++)
        sum->of[i] += part->of[i];
}

/* Valgrind client requests. Each gives 1 if it was done, and 0 if not, as outside the simulator. */
enum {
    /* (mask): from now on, simulate these costs too. */
    HWT_SIMULATOR_ENABLE = 0x48570000,
    /* (mask, words): write a running total for each cost in the mask, the lowest first. */
    HWT_SIMULATOR_READ_THREAD,
    HWT_SIMULATOR_READ_PROCESS,
    /* (name, length): if a profile is being made, what follows goes under this name; 0 ends that.
     */
    HWT_SIMULATOR_SECTION,
    /* (label): Callgrind's DUMP_STATS_AT, for a region's mark. regions/protocol.h has the label. */
    HWT_SIMULATOR_MARK = 0x43540003
};

/* Raise this with any change to the records or to the simulator's options. */
enum { HWT_RECORD_VERSION = 1 };

/* A pipe never mixes a write of this size with another process's. */
enum { HWT_MAX_RECORD_SIZE = 4096, HWT_MAX_RECORD_CALLERS = 400 };

typedef enum hwt_record_type {
    HWT_RECORD_PROGRAM, /* hwt_start_record: a program has been loaded */
    HWT_RECORD_CHILD,   /* hwt_start_record: this is a forked child */
    HWT_RECORD_FORK,    /* no body: this process has forked one */
    HWT_RECORD_EXEC,    /* hwt_totals_record: this process calls exec */
    HWT_RECORD_RESUME,  /* no body: that call failed */
    HWT_RECORD_EXIT,    /* hwt_totals_record */
    HWT_RECORD_MARK,    /* hwt_mark_record */
    HWT_RECORD_MAPPING, /* hwt_mapping_record */
    HWT_RECORD_CODE,    /* hwt_code_record */
    HWT_RECORD_ILLEGAL, /* hwt_mapping_record, whose start is an instruction that cannot be run */
    HWT_RECORD_SECTION, /* a name, ended by a NUL, for the process's code records from here on */
    HWT_RECORD_TYPES
} hwt_record_type;

typedef struct hwt_record_header {
    uint16_t type;
    uint16_t size; /* with this header; a multiple of 8 */
    uint32_t pid;
} hwt_record_header;

/* The words of the command line follow, each ended by a NUL. */
typedef struct hwt_start_record {
    uint32_t version; /* HWT_RECORD_VERSION */
    uint32_t word_count;
    char valgrind_version[24];
} hwt_start_record;

/* What a program did that can make its counts differ from one run to the next. */
enum {
    HWT_USES_THREADS = 1,
    HWT_USES_RANDOMNESS = 2,
    HWT_POLLS_CLOCK = 4,
    HWT_READS_CLOCK = 8,
    HWT_USES_PROCESSES = 16
};

typedef struct hwt_totals_record {
    hwt_costs costs; /* since the process's last such record, or its start */
    uint64_t variation;
} hwt_totals_record;

typedef struct hwt_mark_record {
    hwt_costs costs; /* of the thread, since its last mark */
    char label[64];
} hwt_mark_record;

/* The file's path follows, ended by a NUL. It is empty for code that was made at run time. */
typedef struct hwt_mapping_record {
    uint64_t start, size, offset, device, inode;
} hwt_mapping_record;

/*
 * Counts of instructions that ran under one stack. The return addresses follow, the innermost
 * first. Then, up to the record's end, each instruction has its address and its first cost_count
 * costs.
 */
typedef struct hwt_code_record {
    uint32_t thread;
    uint16_t caller_count, cost_count;
    char thread_name[16];
} hwt_code_record;

#endif
