/* One event of a profile as a tree of calls. */
#ifndef CLI_PROFILE_TREE_H
#define CLI_PROFILE_TREE_H

#include "profile/table.h"

typedef struct tree_node {
    const profile_function *function;
    const struct tree_node *parent; /* NULL at the top */
    uint64_t total;
    uint64_t self; /* of the stacks that go no further */
    size_t depth;
} tree_node;

typedef struct tree_request {
    bool is_inverted; /* a node's children are its callers */
    const char *root; /* the function to start from, as for is_named; or NULL */
    size_t most_nodes;
} tree_request;

/* A lack of memory shows in the arena, and leaves no nodes. */
typedef struct call_tree {
    const tree_node **nodes; /* the heaviest; each is followed by its children, heaviest first */
    size_t count;
    size_t whole_count; /* with those that were left out */
    hwt_arena arena;
} call_tree;

call_tree make_call_tree(const hwt_profile *p, size_t event, const tree_request *wanted);

#endif
