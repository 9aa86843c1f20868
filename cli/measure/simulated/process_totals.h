/*
 * Adding up Callgrind's dumps of one run, so that each process, and each interval between marks,
 * counts once.
 */
#ifndef CLI_MEASURE_SIMULATED_PROCESS_TOTALS_H
#define CLI_MEASURE_SIMULATED_PROCESS_TOTALS_H

#include "base/arena.h"
#include "base/map.h"
#include "measure/simulated/callgrind.h"

/* Why the total is only a lower bound. */
typedef enum dump_gap { GAP_NONE, GAP_UNSEEN_CALL, GAP_NO_END, GAP_THREADS } dump_gap;

/* Zeroed process_totals are empty. */
typedef struct process_totals {
    hwt_costs total;
    uint64_t dump_count;
    region_costs regions;

    struct process_image *images;
    size_t image_count;
    hwt_costs *pending_costs;
    size_t pending_count;
    hwt_map pending_by_key, fork_points;
    uint64_t by_trigger[DUMP_BEFORE_SPAWN + 1], programs, children;
    dump_gap gap;
    hwt_arena arena; /* arena.failed is set if memory ran out */
} process_totals;

/* A callgrind_reader's on_dump; context is the process_totals. */
void process_totals_add(void *context, const dump *d);

/* Returns why the total is incomplete, or GAP_NONE. programs is the log's count. */
dump_gap process_totals_find_gap(const process_totals *totals, uint64_t programs);

void process_totals_free(process_totals *totals);

#endif
