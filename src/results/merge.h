/* Adding up the results of threads, processes or files. Measurements match by kind and path,
 * and profiles by their event too. */
#ifndef HWT_RESULTS_MERGE_H
#define HWT_RESULTS_MERGE_H

#include "base/map.h"
#include "results/results.h"

/* A region lists this many of its threads; its totals cover them all. */
enum { HWT_MOST_THREADS_LISTED = 1024 };

/* A zeroed hwt_merger is empty. If memory runs out, results.arena.failed is set. */
typedef struct hwt_merger {
    hwt_results results; /* in the order first seen, until hwt_merger_finish */
    hwt_map by_key;
    size_t *parents;
} hwt_merger;

/*
 * These return a measurement's index; the _place functions add it if it is new. They return
 * HWT_ABSENT if it is not found or memory ran out. parent is the index of the enclosing region, or
 * HWT_ABSENT.
 */
size_t hwt_merger_find(const hwt_merger *merger, hwt_kind kind, size_t parent, const char *name);
size_t hwt_merger_place(hwt_merger *merger, hwt_kind kind, size_t parent, const char *name);
size_t hwt_merger_place_like(hwt_merger *merger, const hwt_measurement *measurement);

/*
 * Adds a copy of part to the measurement at index, which may be HWT_ABSENT. Unless source is NULL,
 * part is also kept as a row of that name. If part is the first, and its one thread has the very
 * same array of tallies, the copy's thread shares the copy's tallies until more is added.
 */
void hwt_merger_add(hwt_merger *merger, size_t index, const hwt_measurement *part,
                    const char *source);
void hwt_merger_add_results(hwt_merger *merger, const hwt_results *results, const char *source);

/* The same, but the threads' tallies are not copied, so results must outlast the merger's. */
void hwt_merger_borrow_results(hwt_merger *merger, const hwt_results *results);

/* The same, and frees results. An empty merger takes over their memory, and so makes no copy. */
void hwt_merger_take_results(hwt_merger *merger, hwt_results *results);

/*
 * Returns the results, with each region after its parent and no metrics yet, and empties the
 * merger. The caller frees their arena.
 */
hwt_results hwt_merger_finish(hwt_merger *merger);

/* Marks the region's values as partial, because some process never reported its regions. */
void hwt_mark_incomplete(hwt_arena *arena, hwt_measurement *region);

/* The same for another reason. The strings are not copied. */
void hwt_mark_partial(hwt_arena *arena, hwt_measurement *region, const char *reason,
                      const char *remedy);

/* Appends to rows a deep copy of a thread's or a source's row. */
void hwt_copy_row(hwt_arena *arena, hwt_measurements *rows, const hwt_measurement *row);

#endif
