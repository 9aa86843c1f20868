/* Adding up the results of threads, processes or files. Like measurements are matched by name. */
#ifndef HWT_RESULTS_MERGE_H
#define HWT_RESULTS_MERGE_H

#include "base/map.h"
#include "results/results.h"

/* A region lists this many of its threads; its totals cover them all. */
enum { HWT_MOST_THREADS_LISTED = 1024 };

/* A zeroed one is empty. A lack of memory shows in results.arena. */
typedef struct hwt_merger {
    hwt_results results; /* measurements are in the order first seen, until the finish */
    hwt_map by_key;
    size_t *parents;
} hwt_merger;

/* parent is the index of the region around a region, and otherwise HWT_ABSENT. These return an
 * index, or HWT_ABSENT if there is none or memory ran out. */
size_t hwt_merger_find(const hwt_merger *merger, hwt_kind kind, size_t parent, const char *name);
size_t hwt_merger_place(hwt_merger *merger, hwt_kind kind, size_t parent, const char *name);
size_t hwt_merger_place_like(hwt_merger *merger, const hwt_measurement *measurement);

/* Copies what it needs. With a source, the part is also kept as a row of that name. */
void hwt_merger_add(hwt_merger *merger, size_t index, const hwt_measurement *part,
                    const char *source);
void hwt_merger_add_results(hwt_merger *merger, const hwt_results *results, const char *source);

/* Puts each region after the one around it, and hands the results over. They have no metrics yet.
 */
hwt_results hwt_merger_finish(hwt_merger *merger);

/* For when some process never reported: any region may lack its share. */
void hwt_mark_incomplete(hwt_measurement *region);

/* Copies a thread's or a source's row. */
void hwt_copy_row(hwt_arena *arena, hwt_measurements *rows, const hwt_measurement *row);

#endif
