/* Begin and end when all goes as it did last time. A begin reads last, and an end reads first. */
#include "regions/regions.h"

#include "os/side_stack.h"

#include <string.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

_Atomic int hwt_regions_are_off;
HWT_THREAD_LOCAL hwt_region_thread *hwt_own_regions;

ALWAYS_INLINE bool are_off(void)
{
    return atomic_load_explicit(&hwt_regions_are_off, memory_order_relaxed);
}

ALWAYS_INLINE void enter(hwt_region_thread *thread, hwt_node *node)
{
    thread->latest = node;
    node->begin_position = hwt_os_stack_position();
    atomic_store_explicit(&thread->current, node, memory_order_relaxed);
    thread->read(thread->source, (hwtally_snapshot *)node->words);
}

void hwtally_region_begin(const hwtally_region *region)
{
    if (are_off())
        return;
    hwt_region_thread *thread = hwt_own_regions;
    if (hwt_is_usable(thread)) {
        hwt_node *guess = thread->latest->successor;
        if (LIKELY(guess->name == region && guess->parent == hwt_current_node(thread))) {
            enter(thread, guess);
            return;
        }
    }
    hwt_begin_slowly(NULL, region);
}

/* Kept apart, so that short names need no stack frame. */
__attribute__((noinline)) static void begin_by_long_name(const char *name,
                                                         hwt_region_thread *thread, hwt_node *guess)
{
    if (LIKELY(strcmp(guess->name->text, name) == 0))
        enter(thread, guess);
    else
        hwt_begin_slowly(name, NULL);
}

void hwtally_begin(const char *name)
{
    if (are_off())
        return;
    hwt_region_thread *thread = hwt_own_regions;
    hwt_node *guess = hwt_is_usable(thread) && name ? thread->latest->successor : NULL;
    bool is_in_place = guess && guess->parent == hwt_current_node(thread);
    if (is_in_place && !guess->name->packed)
        begin_by_long_name(name, thread, guess);
    else if (LIKELY(is_in_place && guess->name->packed == hwt_pack_name(name)))
        enter(thread, guess);
    else
        hwt_begin_slowly(name, NULL);
}

/* Only the owner writes, so nothing here needs an atomic addition. */
ALWAYS_INLINE void add_to_total(_Atomic uint64_t *sum, uint64_t amount)
{
    atomic_store_explicit(sum, atomic_load_explicit(sum, memory_order_relaxed) + amount,
                          memory_order_release);
}

__attribute__((noinline, cold)) static void finish_failed(hwt_region_thread *thread, hwt_node *node,
                                                          uint64_t items)
{
    uint64_t *at_begin = &node->words[HWT_SNAPSHOT_FAILURE];
    uint64_t *at_end = &thread->now.opaque[HWT_SNAPSHOT_FAILURE];
    node->failure = *at_begin ? *at_begin : *at_end;
    *at_begin = 0;
    add_to_total(&node->items, items);
    add_to_total(&node->version, 2);
}

ALWAYS_INLINE void finish(hwt_region_thread *thread, hwt_node *node, uint64_t items)
{
    const uint64_t *now = thread->now.opaque;
    atomic_store_explicit(&thread->current, node->parent, memory_order_relaxed);
    if (!LIKELY((node->words[HWT_SNAPSHOT_FAILURE] | now[HWT_SNAPSHOT_FAILURE]) == 0)) {
        finish_failed(thread, node, items);
        return;
    }
    uint64_t version = atomic_load_explicit(&node->version, memory_order_relaxed);
    size_t word = thread->first_word, count = thread->word_count;
    _Atomic uint64_t *sums = hwt_node_sums(thread, node);
    atomic_store_explicit(&node->version, version + 1, memory_order_relaxed);
    do
        add_to_total(&sums[word], now[word] - node->words[word]);
    while (++word != count);
    if (items)
        add_to_total(&node->items, items);
    atomic_store_explicit(&node->version, version + 2, memory_order_release);
    if (!LIKELY(node->namesake == NULL))
        hwt_check_same_stack(thread, node);
}

void hwt_finish_node(hwt_region_thread *thread, hwt_node *node, uint64_t items)
{
    finish(thread, node, items);
}

ALWAYS_INLINE void read_now(hwt_region_thread *thread)
{
    thread->now.opaque[HWT_SNAPSHOT_FAILURE] = 0;
    thread->read(thread->source, &thread->now);
}

ALWAYS_INLINE void end_by_handle(hwt_region_thread *thread, const hwtally_region *region,
                                 uint64_t items)
{
    read_now(thread);
    hwt_node *node = hwt_current_node(thread);
    if (LIKELY(node->name == region))
        finish(thread, node, items);
    else
        hwt_end_slowly(thread, region && !region->problem ? region->text : NULL, items);
}

ALWAYS_INLINE bool has_name(const hwt_node *node, const char *name)
{
    uint64_t packed = node->name->packed;
    return packed ? packed == hwt_pack_name(name)
                  : node->parent && strcmp(node->name->text, name) == 0;
}

__attribute__((noinline)) static void end_by_name(const char *name, uint64_t items,
                                                  hwt_region_thread *thread)
{
    read_now(thread);
    hwt_node *node = hwt_current_node(thread);
    if (LIKELY(name && has_name(node, name)))
        finish(thread, node, items);
    else
        hwt_end_slowly(thread, name, items);
}

__attribute__((noinline)) static void end_with_items(hwt_region_thread *thread,
                                                     const hwtally_region *region, uint64_t items)
{
    end_by_handle(thread, region, items);
}

__attribute__((noinline)) static void end_plainly(hwt_region_thread *thread,
                                                  const hwtally_region *region)
{
    end_by_handle(thread, region, 0);
}

void hwtally_region_end(const hwtally_region *region)
{
    if (are_off())
        return;
    hwt_region_thread *thread = hwt_own_regions;
    if (hwt_is_usable(thread))
        end_plainly(thread, region);
    else
        hwt_end_unattached(region ? region->text : NULL, 0);
}

void hwtally_region_end_items(const hwtally_region *region, uint64_t items)
{
    if (are_off())
        return;
    hwt_region_thread *thread = hwt_own_regions;
    if (hwt_is_usable(thread))
        end_with_items(thread, region, items);
    else
        hwt_end_unattached(region ? region->text : NULL, items);
}

ALWAYS_INLINE void end(const char *name, uint64_t items)
{
    if (are_off())
        return;
    hwt_region_thread *thread = hwt_own_regions;
    if (hwt_is_usable(thread))
        end_by_name(name, items, thread);
    else
        hwt_end_unattached(name, items);
}

void hwtally_end(const char *name)
{
    end(name, 0);
}

void hwtally_end_items(const char *name, uint64_t items)
{
    end(name, items);
}

const char *hwtally_block_begin(const char *name)
{
    hwtally_begin(name);
    const hwt_region_thread *thread = hwt_own_regions;
    return hwt_is_usable(thread) ? hwt_current_node(thread)->name->text : NULL;
}

void hwtally_block_end(const char *const *name)
{
    if (*name)
        end(*name, 0);
}
