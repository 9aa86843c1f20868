/* Adding up the dumps of one run, so that each process and each stretch of a region counts once. */
#ifndef CLI_MEASURE_SIMULATED_PROCESS_TOTALS_H
#define CLI_MEASURE_SIMULATED_PROCESS_TOTALS_H

#include "base/arena.h"
#include "base/map.h"
#include "measure/simulated/callgrind.h"

/* What one thread did in one region, outside the regions inside it. */
typedef struct region_cost {
    uint64_t pid, thread, region; /* pid is 0 once that process has made way for another */
    costs sum, latest;
} region_cost;

/* Why the total is only a lower bound. */
typedef enum dump_gap { GAP_NONE, GAP_UNSEEN_CALL, GAP_NO_END, GAP_THREADS } dump_gap;

/* A zeroed one is empty. */
typedef struct process_totals {
    costs total;
    uint64_t dump_count;
    region_cost *regions;
    size_t region_count;

    struct lineage *lineages;
    size_t lineage_count;
    costs *carries;
    size_t carry_count;
    hwt_map region_by_key, carry_by_key, fork_points;
    uint64_t by_trigger[DUMP_BEFORE_SPAWN + 1], programs, children;
    dump_gap gap;
    hwt_arena arena; /* failed, if memory ran out */
} process_totals;

/* The context is the account. */
void process_totals_add(void *context, const dump *d);

/* programs is how many Valgrind says that it started. */
dump_gap process_totals_find_gap(const process_totals *a, uint64_t programs);

void process_totals_free(process_totals *a);

#endif
