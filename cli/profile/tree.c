#include "profile/tree.h"

#include "base/map.h"

#include <math.h>
#include <stdlib.h>

typedef struct node {
    tree_node shown;
    struct node *first_child, *last_child, *next;
    double rank;   /* the highest are kept */
    size_t number; /* from 1, in the order of making, and so after its parent's */
} node;

typedef struct tree_builder {
    node **all;
    size_t count;
    hwt_map by_parent_and_function;
    hwt_arena *arena;
} tree_builder;

/* NULL if memory ran out. */
static node *child_of(tree_builder *b, const node *parent, const hwt_profile *p, uint32_t function)
{
    uint64_t key = (uint64_t)(parent ? parent->number : 0) << 32 | function;
    size_t index = hwt_map_get(&b->by_parent_and_function, key);
    if (index != HWT_ABSENT && b->all)
        return b->all[index];
    node *added = hwt_arena_array(b->arena, 1, sizeof *added);
    b->all = hwt_arena_grow(b->arena, b->all, b->count, sizeof(node *));
    if (!added || !b->all || !hwt_map_put(&b->by_parent_and_function, key, b->count)) {
        b->arena->failed = true;
        return NULL;
    }
    b->all[b->count++] = added;
    *added = (node){{&p->functions[function], parent ? &parent->shown : NULL,
                     .depth = parent ? parent->shown.depth + 1 : 0},
                    .number = b->count};
    return added;
}

/* A root that recurses is taken at its outermost call, as in table_by_caller. */
static void add_stack(tree_builder *b, const hwt_profile *p, const profile_stack *stack,
                      uint64_t value, const tree_request *wanted)
{
    size_t end = stack->depth;
    while (wanted->root && end && !is_named(function_of(p, stack->frames[end - 1]), wanted->root))
        end--;
    if (end == 0 || value == 0)
        return;
    size_t start = wanted->is_inverted && wanted->root ? end - 1 : 0;
    end = wanted->is_inverted ? stack->depth : end;
    node *at = NULL;
    for (size_t i = start; i < end; i++) {
        uint32_t frame = stack->frames[wanted->is_inverted ? i : end - 1 - i];
        if (!(at = child_of(b, at, p, p->frames[frame].function)))
            return;
        at->shown.total += value;
        at->shown.self += i + 1 == end ? value : 0;
    }
}

/* A parent ranks at least as high as its child, and so comes before it. */
static int highest_rank_first(const void *left, const void *right)
{
    const node *a = *(const node *const *)left, *b = *(const node *const *)right;
    if (a->rank != b->rank)
        return a->rank > b->rank ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static void list_children(call_tree *tree, const node *parent)
{
    for (const node *child = parent->first_child; child; child = child->next) {
        tree->nodes[tree->count++] = &child->shown;
        list_children(tree, child);
    }
}

call_tree make_call_tree(const hwt_profile *p, size_t event, const tree_request *wanted)
{
    call_tree tree = {0};
    tree_builder b = {.arena = &tree.arena};
    for (size_t i = 0; i < p->stack_count && !tree.arena.failed; i++)
        add_stack(&b, p, &p->stacks[i], p->stacks[i].weights[event].value, wanted);
    hwt_map_free(&b.by_parent_and_function);
    size_t kept = b.count < wanted->most_nodes ? b.count : wanted->most_nodes;
    tree.nodes = hwt_arena_array(&tree.arena, kept, sizeof(tree_node *));
    if (tree.arena.failed || !b.all || !tree.nodes)
        return tree;
    /* Otherwise the hottest function's callers would leave no room for any other function. */
    double decay = wanted->is_inverted && !wanted->root ? 0.6 : 1;
    for (size_t i = 0; i < b.count; i++)
        b.all[i]->rank = (double)b.all[i]->shown.total * pow(decay, (double)b.all[i]->shown.depth);
    qsort(b.all, b.count, sizeof(node *), highest_rank_first);
    node top = {0};
    for (size_t i = 0; i < kept; i++) {
        node *child = b.all[i], *parent = child->shown.parent ? (node *)child->shown.parent : &top;
        *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
        parent->last_child = child;
    }
    list_children(&tree, &top);
    tree.whole_count = b.count;
    return tree;
}
