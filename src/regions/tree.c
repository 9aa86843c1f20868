#include "regions/tree.h"

#include "os/side_stack.h"
#include "regions/suspend.h"

#include <string.h>

/* The arguments of a job that goes on the side stack. */
typedef struct tree_call {
    hwt_region_thread *thread;
    hwt_node *node;
    const char *text;
    const hwtally_region *region;
    uint64_t items;
} tree_call;

hwt_node *hwt_new_node(hwt_region_thread *thread)
{
    /* Nothing that a user holds has this name, so no guess and no end can match it. */
    static const hwtally_region nameless = {.text = ""};
    size_t words = 2 * thread->word_count - thread->first_word;
    hwt_node *node = hwt_arena_array(&thread->arena, 1, sizeof *node + words * sizeof(uint64_t));
    if (!node)
        return NULL;
    /* Fresh pages fault now, rather than in the region. */
    for (size_t word = 0; word < words; word++)
        ((volatile uint64_t *)node->words)[word] = 0;
    node->name = &nameless;
    node->successor = thread->root ? thread->root : node;
    return node;
}

/*
 * Looks for text, or if that is NULL, for region. Leaves *key at the place where the child is, or
 * would go. It compares text, since the table of all names would add cache misses.
 */
static hwt_node *find_child(const hwt_region_thread *thread, const hwt_node *parent,
                            const char *text, const hwtally_region *region, uint64_t *key)
{
    uint64_t packed = text ? hwt_pack_name(text) : region->packed;
    uint64_t name_key = packed ? packed : text ? hwt_hash_text(0, text) : region->hash;
    text = text ? text : region->text;
    hwt_node *node;
    for (*key = hwt_child_key(parent, name_key); (node = hwt_node_at(thread, *key)); ++*key)
        if (node->parent == parent && node->packed == packed &&
            (packed || node->name->text == text || strcmp(node->name->text, text) == 0))
            break;
    return node;
}

/* Returns why it cannot, or NULL. Needs the process's lock. */
static const char *add_child(hwt_region_thread *thread, hwt_node *parent,
                             const hwtally_region *name, hwt_node **child)
{
    hwt_merger *regions = &thread->process->regions;
    size_t region = hwt_merger_find(regions, HWT_REGION, parent->region, name->text);
    if (region == HWT_ABSENT && regions->results.measurements.count == HWTALLY_MAX_REGIONS)
        return "there were more than 65,536 regions";
    if (region == HWT_ABSENT)
        region = hwt_merger_place(regions, HWT_REGION, parent->region, name->text);
    uint64_t key;
    find_child(thread, parent, NULL, name, &key);
    hwt_node *node = hwt_new_node(thread);
    hwt_node **nodes =
        hwt_arena_grow(&thread->arena, thread->nodes, thread->node_count, sizeof(hwt_node *));
    if (region == HWT_ABSENT || !node || !nodes ||
        !hwt_map_put(&thread->by_parent_and_name, key, (uintptr_t)node))
        return "memory ran out";
    node->name = name;
    node->packed = name->packed;
    node->parent = parent;
    for (hwt_node *outer = parent; outer && !node->namesake; outer = outer->parent)
        node->namesake = outer->name == name ? outer : NULL;
    node->region = region;
    node->position = thread->node_count;
    node->depth = parent->depth + 1;
    node->first_ns = hwt_os_now();
    thread->nodes = nodes;
    nodes[thread->node_count++] = *child = node;
    return NULL;
}

/* Replaces the call's node with its new child, or NULL. */
static int create_child(void *context)
{
    tree_call *call = context;
    hwt_region_thread *thread = call->thread;
    hwt_node *parent = call->node;
    const hwtally_region *name =
        call->region && !call->text ? call->region : hwtally_region_get(call->text);
    const char *problem = name->problem;
    hwt_node *child = NULL;
    if (!problem && parent->depth == HWTALLY_MAX_REGION_DEPTH)
        problem = "regions were nested more than 256 deep";
    if (!problem) {
        pthread_mutex_lock(&thread->process->lock);
        problem = add_child(thread, parent, name, &child);
        pthread_mutex_unlock(&thread->process->lock);
    }
    if (problem)
        hwt_region_warn(thread->process,
                        "%s; such a region, and those in it, count towards the one around it",
                        problem);
    call->node = child;
    return 0;
}

/* Moves the start of every open region on by what has been counted since thread->now. */
static void leave_out_own_work(hwt_region_thread *thread, hwt_node *innermost)
{
    const uint64_t *from = thread->now.opaque, *to = thread->spare.opaque;
    if (thread->read(thread->source, &thread->spare) || from[HWT_SNAPSHOT_FAILURE])
        return;
    for (hwt_node *node = innermost; node->parent; node = node->parent)
        for (size_t word = thread->first_word; word < thread->word_count; word++)
            node->words[word] += to[word] - from[word];
}

/* Allocating would otherwise show as faults and time in the regions around a new one. */
static hwt_node *create_unseen(hwt_region_thread *thread, hwt_node *parent, const char *text,
                               const hwtally_region *region)
{
    tree_call call = {thread, parent, text, region, 0};
    thread->now.opaque[HWT_SNAPSHOT_FAILURE] = 0;
    if (parent->parent)
        thread->read(thread->source, &thread->now);
    hwt_work_unmarked(create_child, &call);
    if (parent->parent)
        leave_out_own_work(thread, parent);
    return call.node;
}

void hwt_begin_slowly(hwt_region_thread *thread, const char *text, const hwtally_region *region)
{
    if (thread->skipped_depth) {
        thread->skipped_depth++;
        return;
    }
    hwt_node *parent = hwt_current_node(thread);
    uint64_t key;
    hwt_node *node = text || region ? find_child(thread, parent, text, region, &key) : NULL;
    if (!node)
        node = create_unseen(thread, parent, text, region);
    if (!node) {
        thread->skipped_depth = 1;
        thread->skipping->successor = parent;
        thread->current = thread->skipping;
        return;
    }
    thread->latest->successor = node;
    thread->latest = node;
    thread->current = node;
    node->begin_position = hwt_os_stack_position();
    thread->read(thread->source, (hwtally_snapshot *)node->words);
}

void hwt_finish_failed_node(hwt_region_thread *thread, hwt_node *node, uint64_t items)
{
    uint64_t *at_begin = &node->words[HWT_SNAPSHOT_FAILURE];
    uint64_t *at_end = &thread->now.opaque[HWT_SNAPSHOT_FAILURE];
    node->failure = *at_begin ? *at_begin : *at_end;
    *at_begin = 0;
    hwt_add_to_total(&node->items, items);
    hwt_add_to_total(&node->version, 2);
}

static void stop_skipping(hwt_region_thread *thread)
{
    thread->current = hwt_innermost_node(thread);
    thread->skipped_depth = 0;
}

/* thread->now must have been read. */
static void close_regions_inside(hwt_region_thread *thread, const hwt_node *outer, const char *when)
{
    hwt_node *node = hwt_current_node(thread);
    if (node != outer)
        hwt_region_warn(thread->process, "'%.200s' was still open when %s", node->name->text, when);
    for (; node != outer; node = node->parent) {
        node->was_left_open = true;
        hwt_finish_node(thread, node, 0);
    }
}

static int close_all_regions(void *context)
{
    const tree_call *call = context;
    close_regions_inside(call->thread, call->thread->root, call->text);
    return 0;
}

void hwt_close_open_regions(hwt_region_thread *thread, const char *when)
{
    stop_skipping(thread);
    if (hwt_current_node(thread) == thread->root)
        return;
    thread->now.opaque[HWT_SNAPSHOT_FAILURE] = 0;
    thread->read(thread->source, &thread->now);
    hwt_work_unmarked(close_all_regions, &(tree_call){.thread = thread, .text = when});
}

static int end_out_of_order(void *context)
{
    const tree_call *call = context;
    hwt_region_thread *thread = call->thread;
    const char *text = call->text;
    hwt_node *innermost = hwt_current_node(thread), *node = innermost;
    while (node->parent && !(text && strcmp(node->name->text, text) == 0))
        node = node->parent;
    if (node->parent) {
        char when[256];
        hwt_format(when, sizeof when, "'%.200s' ended", text);
        close_regions_inside(thread, node, when);
        hwt_finish_node(thread, node, call->items);
    } else {
        hwt_region_warn(thread->process,
                        "the end of '%.200s' matched no begin on its thread%s%.200s%s",
                        text ? text : "(no name)", innermost->parent ? ", where '" : "",
                        innermost->name->text, innermost->parent ? "' was open" : "");
    }
    return 0;
}

void hwt_end_slowly(hwt_region_thread *thread, const char *text, uint64_t items)
{
    if (thread->skipped_depth) {
        if (--thread->skipped_depth == 0)
            stop_skipping(thread);
    } else if (!hwt_current_node(thread)->parent && thread->inherited_depth) {
        thread->inherited_depth--;
    } else {
        hwt_work_unmarked(end_out_of_order, &(tree_call){thread, NULL, text, NULL, items});
    }
}

static int warn_of_interleaving(void *context)
{
    const tree_call *call = context;
    hwt_region_warn(call->thread->process,
                    "'%.200s' ended on another stack than it began on, so coroutines seem to "
                    "interleave it; a region must not span a suspension",
                    call->text);
    return 0;
}

static uintptr_t distance_between(uintptr_t a, uintptr_t b)
{
    return a > b ? a - b : b - a;
}

/*
 * Coroutines that interleave one name look like a recursion. But a recursive call ends close to its
 * own begin on the stack, and here the end is far from that and close to the begin of an outer
 * call.
 */
void hwt_check_same_stack(hwt_region_thread *thread, hwt_node *node)
{
    enum { CLOSE_BYTES = 1024, FAR_BYTES = 4096 };
    uintptr_t here = hwt_os_stack_position();
    if (distance_between(here, node->begin_position) < FAR_BYTES || node->was_interleaved)
        return;
    hwt_node *outer = node->namesake;
    while (outer && distance_between(here, outer->begin_position) > CLOSE_BYTES)
        outer = outer->namesake;
    if (!outer)
        return;
    for (hwt_node *affected = node; affected != outer->parent; affected = affected->parent)
        affected->was_interleaved = true;
    hwt_work_unmarked(warn_of_interleaving,
                      &(tree_call){.thread = thread, .text = node->name->text});
}
