/* The call tree, its inverse, and the part of either that starts at one function. */
#include "views/profile_parts.h"

#include "profile/names.h"
#include "views/short_names.h"

#include <string.h>

enum { MOST_NODES = 10000, DEEPEST_INDENT = 16, TREE_WIDTH = 52, PATH_SIZE = 8192 };

static void append_path(char *path, const tree_node *node)
{
    if (node->parent)
        append_path(path, node->parent);
    hwt_append(path, PATH_SIZE, "%s%s", node->parent ? ";" : "", node->function->label);
}

/* A row stands alone in CSV, so it is named by its whole path. */
static const profile_row *row_of_node(const hwt_profile *p, const tree_node *node, hwt_arena *arena)
{
    char path[PATH_SIZE] = "";
    append_path(path, node);
    profile_row *row = hwt_arena_array(arena, 1, sizeof *row);
    const char *label = hwt_arena_copy(arena, path);
    if (!row || !label)
        return NULL;
    *row = (profile_row){label, module_of(p, node->function), node->function, .self = node->self,
                         .total = node->total};
    return row;
}

static void put_node(hwt_table *table, const hwt_profile *p, const tree_node *node)
{
    char indent[64];
    if (node->depth > DEEPEST_INDENT)
        hwt_format(indent, sizeof indent, "%*zu ", DEEPEST_INDENT, node->depth);
    else
        hwt_format(indent, sizeof indent, "%*s", (int)node->depth, "");
    char depth[24];
    hwt_format(depth, sizeof depth, "%zu", node->depth);
    hwt_table_put(table, (hwt_cell){"", depth, .kind = HWT_CELL_NUMBER});
    char shortened[1024], text[1100];
    shorten_function(shortened, sizeof shortened, node->function->label,
                     TREE_WIDTH + table->spare_width - strlen(indent));
    hwt_format(text, sizeof text, "%s%s", indent, shortened);
    hwt_table_put(table, (hwt_cell){text, node->function->label, .kind = HWT_CELL_NAME});
    put_short_name(table, HWT_DIM, base_name(module_of(p, node->function)), 0);
}

void view_tree(hwt_view *view, const hwt_measurement *m, size_t id, tree_request wanted)
{
    const hwt_title titles[] = {
        {wanted.is_inverted ? "share" : "total", NULL},
        {"", "\u00b1"},
        {wanted.is_inverted ? "" : "self", NULL},
        {"", wanted.is_inverted ? "" : "self \u00b1"},
        {"", "depth"},
        {wanted.is_inverted ? "function, then its callers" : "function", NULL},
        {"", "module"}};
    bool is_capped = wanted.most_nodes >= MOST_NODES;
    wanted.most_nodes = is_capped ? MOST_NODES : wanted.most_nodes;
    call_tree tree = make_call_tree(m->profile, m->profile_event, &wanted);
    profile_sum sum = with_callers(sum_of(m->profile, m->profile_event));
    hwt_section section = {.kind = "call",
                           .id = id,
                           .table.layout = "r-r-rll",
                           .table.spare_width = view->term.spare_width};
    hwt_table *table = &section.table;
    hwt_table_titles(table, titles, HWT_LENGTH(titles));
    for (size_t i = 0; i < tree.count; i++) {
        const tree_node *node = tree.nodes[i];
        hwt_table_row_for(table, SIZE_MAX, row_of_node(m->profile, node, &table->arena));
        put_share(table, HWT_BOLD, &sum, node->total);
        if (node->self && !wanted.is_inverted)
            put_share(table, HWT_PLAIN, &sum, node->self);
        else
            hwt_table_skip(table, 2);
        put_node(table, m->profile, node);
    }
    if (is_capped && tree.whole_count > tree.count)
        hwt_section_note(&section, HWT_DIM, "and", "%zu more; --folded FILE has every stack",
                         tree.whole_count - tree.count);
    else
        note_rows_left(&section, tree.whole_count, tree.count);
    table->arena.failed |= tree.arena.failed;
    hwt_view_add(view, &section);
    hwt_arena_free(&tree.arena);
}
