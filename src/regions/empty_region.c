#include "regions/empty_region.h"

#include "regions/counters.h"
#include "regions/suspend.h"
#include "regions/tree.h"
#include "stats/median.h"

#include <stdlib.h>

enum { CALIBRATION_CALLS = 25 };

bool hwt_measure_empty_region(hwt_region_thread *thread, const hwt_marks *marks,
                              hwt_measurement *blank)
{
    static const hwtally_region name = {.text = "empty"};
    void (*begin)(const char *) = marks->begin, (*end)(const char *) = marks->end;
    hwt_node *node = hwt_new_node(thread);
    double *costs = calloc(blank->event_count, CALIBRATION_CALLS * sizeof *costs);
    if (!node || !costs) {
        free(costs);
        return false;
    }
    for (size_t call = 0; call < CALIBRATION_CALLS; call++) {
        uint64_t sums[HWT_LENGTH(thread->now.opaque)] = {0};
        hwtally_value values[HWTALLY_MAX_EVENTS] = {{0}};
        node->name = &name;
        node->packed = hwt_pack_name(name.text);
        node->region = HWT_SIMULATED_EMPTY_REGION;
        node->parent = thread->latest = thread->root;
        thread->root->successor = node;
        hwt_own_regions = thread;
        begin(name.text);
        end(name.text);
        hwt_own_regions = NULL;
        for (size_t word = thread->first_word; word < thread->word_count; word++)
            sums[word] =
                atomic_exchange(&hwt_node_sums(thread, node)[word - thread->first_word], 0);
        hwt_node_values(thread, sums, values, NULL);
        for (size_t i = 0; i < blank->event_count; i++)
            costs[i * CALIBRATION_CALLS + call] = (double)values[i].count;
    }
    for (size_t i = 0; i < blank->event_count; i++)
        blank->events[i].empty_cost =
            (uint64_t)hwt_median_of(&costs[i * CALIBRATION_CALLS], CALIBRATION_CALLS).value;
    thread->latest = thread->root->successor = thread->root;
    free(costs);
    return true;
}
