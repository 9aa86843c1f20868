/* Where a profile of wall time waits, by the nearest function of the user's own. */
#include "views/profile_parts.h"

#include "profile/intern.h"
#include "profile/names.h"

#include <stdlib.h>
#include <string.h>

enum { NAME_WIDTH = 31 };

typedef struct wait_row {
    profile_row row;                 /* its function is the one that waits */
    const profile_function *through; /* what that called, or NULL */
} wait_row;

static bool is_own_code(const hwt_profile *p, uint32_t frame)
{
    const char *module = module_of(p, function_of(p, frame));
    return *module != '[' && !is_library_module(module) && !is_library_file(p->frames[frame].file);
}

/* Such a function's name holds the path of its file. */
static bool is_own_script(const hwt_profile *p, uint32_t frame)
{
    const profile_function *f = function_of(p, frame);
    return f->name && strcmp(module_of(p, f), JIT_MODULE) == 0 && !is_library_file(f->name);
}

static wait_row place_of_wait(const hwt_profile *p, const profile_stack *stack)
{
    size_t own = 0;
    while (own < stack->depth && !is_own_code(p, stack->frames[own]))
        own++;
    own = own < stack->depth ? own : 0;
    size_t script = 0;
    while (script < stack->depth && !is_own_script(p, stack->frames[script]))
        script++;
    const profile_function *f = function_of(p, stack->frames[script < stack->depth ? script : own]),
                           *innermost = function_of(p, *stack->frames);
    const profile_function *through = is_placeholder(module_of(p, innermost)) ? innermost
                                      : own ? function_of(p, stack->frames[own - 1])
                                      : script < stack->depth ? innermost
                                                              : NULL;
    return (wait_row){{f->label, module_of(p, f), .function = f}, through == f ? NULL : through};
}

static int longest_first(const void *left, const void *right)
{
    const wait_row *a = left, *b = right;
    if (a->row.total != b->row.total)
        return a->row.total > b->row.total ? -1 : 1;
    return (a->row.function > b->row.function) - (a->row.function < b->row.function);
}

static size_t add_up_waits(const hwt_measurement *m, wait_row *rows, hwt_arena *arena)
{
    const hwt_profile *p = m->profile;
    interner places = {0};
    for (size_t i = 0; i < p->stack_count && !arena->failed; i++) {
        uint64_t waiting = p->stacks[i].weights[m->profile_event].waiting;
        if (!waiting)
            continue;
        wait_row place = place_of_wait(p, &p->stacks[i]);
        const profile_function *key[] = {place.row.function, place.through};
        size_t known = places.count, index = intern(&places, arena, key, sizeof key);
        if (index == known)
            rows[index] = place;
        if (index != HWT_ABSENT)
            rows[index].row.self = rows[index].row.total += waiting;
    }
    size_t count = places.count;
    interner_free(&places);
    if (count)
        qsort(rows, count, sizeof *rows, longest_first);
    return count;
}

void view_waits(hwt_view *view, const hwt_measurement *m, size_t id, size_t most_rows)
{
    static const hwt_title titles[] = {
        {"share", NULL}, {"", "\u00b1"}, {"", "time"}, {"waiting in", NULL}, {"through", NULL}};
    profile_sum sum = sum_of(m->profile, m->profile_event);
    if (!sum.waiting)
        return;
    hwt_section section = {.kind = "wait",
                           .id = id,
                           .table = {.layout = "r-rll", .spare_width = view->term.spare_width / 2}};
    hwt_table *table = &section.table;
    wait_row *rows = hwt_arena_array(&table->arena, m->profile->stack_count, sizeof *rows);
    size_t count = rows ? add_up_waits(m, rows, &table->arena) : 0;
    hwt_table_titles(table, titles, HWT_LENGTH(titles));
    for (size_t i = 0; i < count && i < most_rows; i++) {
        hwt_table_row_for(table, SIZE_MAX, &rows[i].row);
        put_share(table, HWT_BOLD, &sum, rows[i].row.total);
        put_amount(table, HWT_PLAIN, rows[i].row.total, HWT_UNIT_NS, false);
        put_function_name(table, HWT_PLAIN, "", rows[i].row.label, "", NAME_WIDTH);
        if (rows[i].through)
            put_function_name(table, HWT_DIM, "", rows[i].through->label, "", NAME_WIDTH);
    }
    hwt_table_row(table);
    put_share(table, HWT_PLAIN, &sum, sum.value - sum.waiting);
    put_amount(table, HWT_PLAIN, sum.value - sum.waiting, HWT_UNIT_NS, false);
    hwt_table_name(table, HWT_DIM, "(on a CPU)");
    note_rows_left(&section, count, most_rows);
    hwt_view_add(view, &section);
}
