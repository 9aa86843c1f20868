/* Begin and end when all goes as it did last time. A begin reads last, and an end reads first. */
#include "os/side_stack.h"
#include "regions/suspend.h"
#include "regions/thread.h"
#include "regions/tree.h"

#include <string.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
#define NEVER_INLINE __attribute__((noinline)) static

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

static const hwt_marks marks_by_name = {hwtally_begin, hwtally_end};

NEVER_INLINE void begin_without_guess(const char *text, const hwtally_region *region)
{
    hwt_region_thread *thread =
        hwt_is_usable(hwt_own_regions) ? hwt_own_regions : hwt_attach_thread(&marks_by_name);
    if (thread)
        hwt_begin_slowly(thread, text, region);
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
    begin_without_guess(NULL, region);
}

/* These two are kept apart, so that a short name that was foreseen needs no stack frame. */
NEVER_INLINE void begin_by_long_name(const char *name, hwt_region_thread *thread, hwt_node *guess)
{
    if (LIKELY(guess->parent == hwt_current_node(thread) && strcmp(guess->name->text, name) == 0))
        enter(thread, guess);
    else
        hwt_begin_slowly(thread, name, NULL);
}

/* A region that is being skipped has no children, so nothing is found inside one. */
NEVER_INLINE void begin_unforeseen(const char *name, hwt_region_thread *thread, uint64_t packed)
{
    hwt_node *parent = hwt_current_node(thread);
    hwt_node *node = packed ? hwt_node_at(thread, hwt_child_key(parent, packed)) : NULL;
    if (LIKELY(node && node->packed == packed && node->parent == parent)) {
        thread->latest->successor = node;
        enter(thread, node);
    } else {
        hwt_begin_slowly(thread, name, NULL);
    }
}

void hwtally_begin(const char *name)
{
    if (are_off())
        return;
    hwt_region_thread *thread = hwt_own_regions;
    if (!hwt_is_usable(thread) || !LIKELY(name)) {
        begin_without_guess(name, NULL);
        return;
    }
    hwt_node *guess = thread->latest->successor;
    if (!LIKELY(guess->packed)) {
        begin_by_long_name(name, thread, guess);
        return;
    }
    uint64_t packed = hwt_pack_name(name);
    if (LIKELY(packed == guess->packed && guess->parent == hwt_current_node(thread)))
        enter(thread, guess);
    else
        begin_unforeseen(name, thread, packed);
}

ALWAYS_INLINE void read_now(hwt_region_thread *thread)
{
    thread->now.opaque[HWT_SNAPSHOT_FAILURE] = 0;
    thread->read(thread->source, &thread->now);
}

NEVER_INLINE void end_unattached(const char *text, uint64_t items)
{
    hwt_region_thread *thread = hwt_attach_thread(&marks_by_name);
    if (!thread)
        return;
    read_now(thread);
    hwt_end_slowly(thread, text, items);
}

ALWAYS_INLINE void end_by_handle(hwt_region_thread *thread, const hwtally_region *region,
                                 uint64_t items)
{
    read_now(thread);
    hwt_node *node = hwt_current_node(thread);
    if (LIKELY(node->name == region))
        hwt_finish_node(thread, node, items);
    else
        hwt_end_slowly(thread, region && !region->problem ? region->text : NULL, items);
}

NEVER_INLINE void end_by_long_name(hwt_region_thread *thread, const char *name, uint64_t items)
{
    hwt_node *node = hwt_current_node(thread);
    if (LIKELY(name && node->parent && strcmp(node->name->text, name) == 0))
        hwt_finish_node(thread, node, items);
    else
        hwt_end_slowly(thread, name, items);
}

/* After the read there are only tail calls, so few registers need saving. */
ALWAYS_INLINE void end_by_name(const char *name, hwt_region_thread *thread, uint64_t items)
{
    read_now(thread);
    hwt_node *node = hwt_current_node(thread);
    if (!node->packed || !LIKELY(name))
        end_by_long_name(thread, name, items);
    else if (LIKELY(node->packed == hwt_pack_name(name)))
        hwt_finish_node(thread, node, items);
    else
        hwt_end_slowly(thread, name, items);
}

NEVER_INLINE void end_by_name_with_items(const char *name, hwt_region_thread *thread,
                                         uint64_t items)
{
    end_by_name(name, thread, items);
}

NEVER_INLINE void end_by_name_plainly(const char *name, hwt_region_thread *thread)
{
    end_by_name(name, thread, 0);
}

NEVER_INLINE void end_with_items(hwt_region_thread *thread, const hwtally_region *region,
                                 uint64_t items)
{
    end_by_handle(thread, region, items);
}

NEVER_INLINE void end_plainly(hwt_region_thread *thread, const hwtally_region *region)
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
        end_unattached(region ? region->text : NULL, 0);
}

void hwtally_region_end_items(const hwtally_region *region, uint64_t items)
{
    if (are_off())
        return;
    hwt_region_thread *thread = hwt_own_regions;
    if (hwt_is_usable(thread))
        end_with_items(thread, region, items);
    else
        end_unattached(region ? region->text : NULL, items);
}

ALWAYS_INLINE void end(const char *name, uint64_t items)
{
    if (are_off())
        return;
    hwt_region_thread *thread = hwt_own_regions;
    if (!hwt_is_usable(thread))
        end_unattached(name, items);
    else if (items)
        end_by_name_with_items(name, thread, items);
    else
        end_by_name_plainly(name, thread);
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
