/* Begin and end when all goes as it did last time. A begin reads last, and an end reads first. */
#include "regions/regions.h"

#include <string.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

_Atomic int hwt_regions_state;
HWT_THREAD_LOCAL hwt_region_thread *hwt_own_regions;

/* In a forked child the thread's pages and counters are its parent's. */
ALWAYS_INLINE bool is_usable(const hwt_region_thread *thread)
{
    return LIKELY(thread) &&
           LIKELY(atomic_load_explicit(thread->mark_word, memory_order_relaxed) == thread->mark);
}

ALWAYS_INLINE bool may_be_on(void)
{
    return atomic_load_explicit(&hwt_regions_state, memory_order_relaxed) != HWT_REGIONS_OFF;
}

ALWAYS_INLINE void enter(hwt_region_thread *thread, hwt_node *node)
{
    thread->latest = node;
    atomic_store_explicit(&thread->current, node, memory_order_relaxed);
    thread->read(thread->source, (hwtally_snapshot *)node->words);
}

void hwtally_region_begin(const hwtally_region *region)
{
    hwt_region_thread *thread = hwt_own_regions;
    if (is_usable(thread)) {
        hwt_node *guess = thread->latest->successor;
        if (LIKELY(guess->name == region && guess->parent == hwt_current_node(thread))) {
            enter(thread, guess);
            return;
        }
    }
    if (may_be_on())
        hwt_begin_slowly(NULL, region);
}

__attribute__((noinline)) static void begin_by_name(hwt_region_thread *thread, const char *name)
{
    hwt_node *guess = thread->latest->successor;
    if (LIKELY(name && guess->parent == hwt_current_node(thread) &&
               strcmp(guess->name->text, name) == 0))
        enter(thread, guess);
    else
        hwt_begin_slowly(name, NULL);
}

void hwtally_begin(const char *name)
{
    hwt_region_thread *thread = hwt_own_regions;
    if (is_usable(thread))
        begin_by_name(thread, name);
    else if (may_be_on())
        hwt_begin_slowly(name, NULL);
}

/* Only the owner writes, so nothing here needs an atomic addition. */
ALWAYS_INLINE void add(_Atomic uint64_t *sum, uint64_t amount)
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
    add(&node->items, items);
    add(&node->version, 2);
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
        add(&sums[word], now[word] - node->words[word]);
    while (++word != count);
    if (items)
        add(&node->items, items);
    atomic_store_explicit(&node->version, version + 2, memory_order_release);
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

__attribute__((noinline)) static void end_by_name(hwt_region_thread *thread, const char *name,
                                                  uint64_t items)
{
    read_now(thread);
    hwt_node *node = hwt_current_node(thread);
    if (LIKELY(name && node->parent && strcmp(node->name->text, name) == 0))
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
    hwt_region_thread *thread = hwt_own_regions;
    if (is_usable(thread))
        end_plainly(thread, region);
    else if (may_be_on())
        hwt_end_unattached(region ? region->text : NULL);
}

void hwtally_region_end_items(const hwtally_region *region, uint64_t items)
{
    hwt_region_thread *thread = hwt_own_regions;
    if (is_usable(thread))
        end_with_items(thread, region, items);
    else if (may_be_on())
        hwt_end_unattached(region ? region->text : NULL);
}

ALWAYS_INLINE void end(const char *name, uint64_t items)
{
    hwt_region_thread *thread = hwt_own_regions;
    if (is_usable(thread))
        end_by_name(thread, name, items);
    else if (may_be_on())
        hwt_end_unattached(name);
}

void hwtally_end(const char *name)
{
    end(name, 0);
}

void hwtally_end_items(const char *name, uint64_t items)
{
    end(name, items);
}

const char *hwtally_scope_begin(const char *name)
{
    hwtally_begin(name);
    return name;
}

void hwtally_scope_end(const char *const *name)
{
    end(*name, 0);
}
