/*
 * What regions cost, from their marks. These come from any program under Callgrind, and from one
 * linked with release 1.0 under the simulator.
 */
#ifndef CLI_MEASURE_SIMULATED_MARKS_H
#define CLI_MEASURE_SIMULATED_MARKS_H

#include "base/arena.h"
#include "base/map.h"
#include "simulated/protocol.h"

typedef struct mark_label {
    uint64_t region, pid, thread;
} mark_label;

/* What one thread did in one region, outside the regions inside it. */
typedef struct region_cost {
    mark_label label; /* its pid becomes 0 once the process execs or its pid is reused */
    hwt_costs sum, latest;
} region_cost;

/* A zeroed one is empty. */
typedef struct region_costs {
    region_cost *items;
    size_t count;
    hwt_map by_key;
    hwt_arena arena; /* arena.failed is set if memory ran out */
} region_costs;

/* Returns false unless the text is a label as regions/protocol.h describes it. */
bool mark_label_parse(const char *text, mark_label *label);

void region_costs_add(region_costs *all, mark_label label, const hwt_costs *since_last_mark);

/* Call this when a new program or process has the pid. */
void region_costs_forget(region_costs *all, uint64_t pid);
void region_costs_free(region_costs *all);

#endif
