/* Growing a thread's tree, and coping with marks that are out of order or past a limit. */
#ifndef HWT_REGIONS_TREE_H
#define HWT_REGIONS_TREE_H

#include "regions/state.h"

/* A node with no name or parent, in the thread's arena, or NULL. */
hwt_node *hwt_new_node(hwt_region_thread *thread);

/* Where the search for a child starts. name_key is the name packed, or if it is long, its hash. */
static inline uint64_t hwt_child_key(const hwt_node *parent, uint64_t name_key)
{
    return name_key ^ (uint64_t)(uintptr_t)parent * UINT64_C(0x9e3779b97f4a7c15);
}

/* The node at that key, which may be another child or another's; or NULL. */
static inline hwt_node *hwt_node_at(const hwt_region_thread *thread, uint64_t key)
{
    size_t address = hwt_map_get(&thread->by_parent_and_name, key);
    return address == HWT_ABSENT ? NULL : (hwt_node *)address; // NOLINT(performance-no-int-to-ptr)
}

/* What the marks do when they have not found the node. A begin gives text or region. An end has
 * read thread->now. */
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
    atomic_store_explicit(&thread->current, node->parent, memory_order_relaxed);
    if (!__builtin_expect(
            (node->words[HWT_SNAPSHOT_FAILURE] | thread->now.opaque[HWT_SNAPSHOT_FAILURE]) == 0,
            1)) {
        hwt_finish_failed_node(thread, node, items);
        return;
    }
    uint64_t version = atomic_load_explicit(&node->version, memory_order_relaxed);
    /* The index counts up to 0 from the ends of the three arrays, which saves a comparison. */
    ptrdiff_t i = thread->first_from_end;
    const uint64_t *begin = &node->words[thread->word_count], *end = thread->end_of_now;
    _Atomic uint64_t *sums = hwt_node_sums(thread, node) - i;
    atomic_store_explicit(&node->version, version + 1, memory_order_relaxed);
    do
        hwt_add_to_total(&sums[i], end[i] - begin[i]);
    while (++i);
    if (items)
        hwt_add_to_total(&node->items, items);
    atomic_store_explicit(&node->version, version + 2, memory_order_release);
    if (!__builtin_expect(node->namesake == NULL, 1))
        hwt_check_same_stack(thread, node);
}

#endif
