/* Growing a thread's tree, and coping with marks that are out of order or past a limit. */
#ifndef HWT_REGIONS_TREE_H
#define HWT_REGIONS_TREE_H

#include "regions/state.h"

/* A node with no name or parent, in the thread's arena, or NULL. */
hwt_node *hwt_new_node(hwt_region_thread *thread);

/* What the marks do when their guess is wrong. A begin gives text or region. An end has read
 * thread->now. */
void hwt_begin_slowly(hwt_region_thread *thread, const char *text, const hwtally_region *region);
void hwt_end_slowly(hwt_region_thread *thread, const char *text, uint64_t items);

/* Ends them all, with a warning that they were still open `when`. */
void hwt_close_open_regions(hwt_region_thread *thread, const char *when);

/* The rare parts of hwt_finish_node. */
__attribute__((cold)) void hwt_finish_failed_node(hwt_region_thread *thread, hwt_node *node,
                                                  uint64_t items);
void hwt_check_same_stack(hwt_region_thread *thread, hwt_node *node);

/* Only the owner writes, so nothing here needs an atomic addition. */
__attribute__((always_inline)) static inline void hwt_add_to_total(_Atomic uint64_t *sum,
                                                                   uint64_t amount)
{
    atomic_store_explicit(sum, atomic_load_explicit(sum, memory_order_relaxed) + amount,
                          memory_order_release);
}

/* Adds the stretch from the node's begin to thread->now, and leaves the node. */
__attribute__((always_inline)) static inline void hwt_finish_node(hwt_region_thread *thread,
                                                                  hwt_node *node, uint64_t items)
{
    const uint64_t *now = thread->now.opaque;
    atomic_store_explicit(&thread->current, node->parent, memory_order_relaxed);
    if (!__builtin_expect((node->words[HWT_SNAPSHOT_FAILURE] | now[HWT_SNAPSHOT_FAILURE]) == 0,
                          1)) {
        hwt_finish_failed_node(thread, node, items);
        return;
    }
    uint64_t version = atomic_load_explicit(&node->version, memory_order_relaxed);
    size_t word = thread->first_word, count = thread->word_count;
    _Atomic uint64_t *sums = hwt_node_sums(thread, node);
    atomic_store_explicit(&node->version, version + 1, memory_order_relaxed);
    do
        hwt_add_to_total(&sums[word], now[word] - node->words[word]);
    while (++word != count);
    if (items)
        hwt_add_to_total(&node->items, items);
    atomic_store_explicit(&node->version, version + 2, memory_order_release);
    if (!__builtin_expect(node->namesake == NULL, 1))
        hwt_check_same_stack(thread, node);
}

#endif
