/* What grew and what shrank between two profiles. */
#include "views/profile.h"

#include "profile/functions.h"
#include "text/quantity.h"
#include "text/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct change {
    const char *label;
    double old, new, error; /* in the event's unit */
} change;

static int largest_first(const void *left, const void *right)
{
    const change *a = left, *b = right;
    double a_size = fabs(a->new - a->old), b_size = fabs(b->new - b->old);
    return a_size == b_size ? strcmp(a->label, b->label) : a_size < b_size ? 1 : -1;
}

/* Samples are taken as Poisson counts; one more is allowed for, so that none is not certain. */
static double variance_of(const profile_table *t, double value)
{
    double each = t->effective_samples > 0 ? (double)t->value / t->effective_samples : 0;
    return t->has_every_event ? 0 : each * (value + each);
}

static change change_of(const char *label, const profile_table *old, uint64_t old_value,
                        const profile_table *new, uint64_t new_value)
{
    double a = (double)old_value, b = (double)new_value;
    return (change){label, a, b, 1.96 * sqrt(variance_of(old, a) + variance_of(new, b))};
}

static size_t list_changes(change *changes, const profile_table *old, const profile_table *new)
{
    size_t count = 0;
    for (const profile_row *row = new->rows; row < new->rows + new->count; row++) {
        const profile_row *before = table_find(old, row->frame);
        if (row->self || (before && before->self))
            changes[count++] =
                change_of(row->label, old, before ? before->self : 0, new, row->self);
    }
    for (const profile_row *row = old->rows; row < old->rows + old->count; row++)
        if (row->self && !table_find(new, row->frame))
            changes[count++] = change_of(row->label, old, row->self, new, 0);
    qsort(changes, count, sizeof *changes, largest_first);
    return count;
}

static void add_change(hwt_table *table, const change *c, hwt_unit unit)
{
    double size = c->new - c->old;
    bool is_real = fabs(size) > c->error;
    hwt_style plain = is_real ? HWT_PLAIN : HWT_DIM, strong = !is_real   ? HWT_DIM
                                                              : size > 0 ? HWT_RED
                                                                         : HWT_GREEN;
    char label[1024];
    hwt_shorten(label, sizeof label, c->label, 24);
    hwt_table_row(table);
    hwt_table_cell(table, plain, "%s", label);
    hwt_table_cell(table, plain, "%s", hwt_brief_quantity(c->old, unit).number);
    hwt_table_cell(table, plain, "%s", hwt_brief_quantity(c->new, unit).number);
    hwt_table_cell(table, strong, "%s%s",
                   size > 0   ? "+"
                   : size < 0 ? "-"
                              : "",
                   hwt_brief_quantity(fabs(size), unit).number);
    hwt_table_cell(table, HWT_DIM, "%s", hwt_brief_quantity(round(c->error), unit).number);
    hwt_table_cell(table, strong, "%s", !is_real ? "" : size > 0 ? "grew" : "shrank");
}

int print_profile_diff(const hwt_terminal *term, const hwt_measurement *old,
                       const hwt_measurement *new, size_t most_rows, hwtally_error *err)
{
    profile_table before = table_by_function(old->profile), after = table_by_function(new->profile);
    change *changes =
        hwt_arena_array(&after.arena, before.count + after.count + 1, sizeof *changes);
    int code = before.arena.failed || after.arena.failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
    if (!code) {
        static const char *const titles[] = {"self", "old", "new", "change", "\u00b1"};
        size_t count = list_changes(changes, &before, &after);
        hwt_table table = {.layout = "lrrrrl"};
        print_profile_heading(term, "  old  ", old);
        print_profile_heading(term, "  new  ", new);
        putc('\n', term->out);
        hwt_table_row(&table);
        for (size_t i = 0; i < HWT_LENGTH(titles); i++)
            hwt_table_cell(&table, HWT_DIM, "%s", titles[i]);
        for (size_t i = 0; i < count && i < most_rows; i++)
            add_change(&table, &changes[i], new->events->unit);
        change whole = change_of("(everything)", &before, before.value, &after, after.value);
        add_change(&table, &whole, new->events->unit);
        hwt_table_print(&table, term);
        if (count > most_rows)
            hwt_paragraph(term, HWT_DIM, "  and ", "%zu more; --top N shows them",
                          count - most_rows);
        putc('\n', term->out);
        hwt_paragraph(term, HWT_DIM, "  Note: ",
                      "\u00b1 is the sampling error alone. Whole runs vary too; `hwtally compare` "
                      "measures that");
        putc('\n', term->out);
    }
    table_free(&before);
    table_free(&after);
    return code;
}
