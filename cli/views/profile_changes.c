/* What grew and what shrank between two profiles. */
#include "views/profile.h"

#include "profile/changes.h"
#include "text/quantity.h"
#include "text/table.h"

#include <math.h>

static void add_change(hwt_table *table, const char *name, const profile_change *c, hwt_unit unit)
{
    double size = (double)c->new - (double)c->old;
    bool is_real = c->verdict != CHANGE_WITHIN_ERROR;
    hwt_style plain = is_real ? HWT_PLAIN : HWT_DIM, strong = !is_real   ? HWT_DIM
                                                              : size > 0 ? HWT_RED
                                                                         : HWT_GREEN;
    char label[1024];
    hwt_shorten(label, sizeof label, name, 24);
    hwt_table_row(table);
    hwt_table_cell(table, plain, "%s", label);
    hwt_table_cell(table, plain, "%s", hwt_brief_quantity((double)c->old, unit).number);
    hwt_table_cell(table, plain, "%s", hwt_brief_quantity((double)c->new, unit).number);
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
    profile_changes changes = compare_profiles(old, new);
    int code = changes.arena.failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
    if (!code) {
        static const char *const titles[] = {"self", "old", "new", "change", "\u00b1"};
        size_t count = changes.self_count;
        hwt_table table = {.layout = "lrrrrl"};
        print_profile_heading(term, "  old  ", old);
        print_profile_heading(term, "  new  ", new);
        putc('\n', term->out);
        hwt_table_row(&table);
        for (size_t i = 0; i < HWT_LENGTH(titles); i++)
            hwt_table_cell(&table, HWT_DIM, "%s", titles[i]);
        for (size_t i = 0; i < count && i < most_rows; i++)
            add_change(&table, changes.rows[i].label, &changes.rows[i].self, new->events->unit);
        add_change(&table, "(everything)", &changes.whole, new->events->unit);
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
    changes_free(&changes);
    return code;
}
