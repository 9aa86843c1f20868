#include "views/profile.h"

#include "profile/names.h"
#include "support/errors.h"
#include "text/cells.h"
#include "views/profile_parts.h"
#include "views/short_names.h"

#include <inttypes.h>
#include <string.h>

enum { DEFAULT_ROWS = 20, WAITS_SHOWN = 10, THREADS_SHOWN = 8 };
enum { MODULE_WIDTH = 18, FUNCTION_WIDTH = 30 };

bool has_profile(const hwt_results *results)
{
    for (size_t i = 0; i < results->measurements.count; i++)
        if (results->measurements.items[i].profile)
            return true;
    return false;
}

static void write_rate(char *out, size_t size, const hwt_measurement *m, const profile_sum *sum)
{
    const profile_event *p = &m->profile->events[m->profile_event];
    double expected = (double)(sum->value - sum->waiting) / 1e9 * (double)p->frequency;
    bool was_raised = m->events->unit == HWT_UNIT_NS && (double)sum->samples > 1.1 * expected;
    if (p->frequency)
        hwt_format(out, size, " at %s Hz%s", hwt_whole_quantity(p->frequency).number,
                   was_raised ? " or more" : "");
    else if (p->period == 1)
        hwt_copy(out, size, ", every one");
    else if (p->period)
        hwt_format(out, size, ", one in %s",
                   hwt_brief_quantity((double)p->period, m->events->unit).number);
}

static void add_event_line(hwt_section *section, const hwt_measurement *m)
{
    const hwt_tally *event = m->events;
    profile_sum sum = sum_of(m->profile, m->profile_event);
    char rate[64] = "", text[1024];
    write_rate(rate, sizeof rate, m, &sum);
    if (sum.stack_samples)
        hwt_format(text, sizeof text, "%s %s, simulated", hwt_whole_quantity(sum.value).number,
                   event->name);
    else
        hwt_format(text, sizeof text, "%s sample%s of %s%s%s, %sfor %s in all",
                   hwt_whole_quantity(sum.samples).number, sum.samples == 1 ? "" : "s", event->name,
                   hwt_is_user_only_unasked(event) ? " (user only)" : "", rate,
                   sum.waiting ? "and the waits, " : "",
                   hwt_brief_quantity((double)sum.value, event->unit).number);
    hwt_section_line(section, (hwt_line){.role = HWT_LINE_INTRO, .text = text});
}

/* For `count` events of one profile, from m on. */
static void add_heading(hwt_section *section, const char *label, const hwt_measurement *m,
                        size_t count)
{
    uint64_t lost = 0, throttled = 0;
    hwt_section_heading(section, label, m->name, "");
    for (size_t i = 0; i < count; i++) {
        add_event_line(section, &m[i]);
        lost += m[i].profile->events[m[i].profile_event].lost;
        throttled += m[i].profile->events[m[i].profile_event].throttled;
    }
    char text[128] = "Self counts are exact. Totals and callers are estimated.";
    if (!m->profile->events[m->profile_event].stack_samples)
        hwt_format(text, sizeof text, "%s lost, %s throttled", hwt_whole_quantity(lost).number,
                   hwt_whole_quantity(throttled).number);
    hwt_section_line(section, (hwt_line){.role = HWT_LINE_INTRO,
                                         .style = lost || throttled ? HWT_YELLOW : HWT_DIM,
                                         .label = text});
}

/* The terminal leaves out a module that the function's label already names. */
static void put_function(hwt_table *table, const profile_row *row)
{
    const char *module = base_name(row->module);
    put_function_name(table, HWT_PLAIN, "", row->label, "", FUNCTION_WIDTH);
    put_short_name(table, HWT_DIM, module,
                   row->function->name && strcmp(row->label, module) != 0
                       ? MODULE_WIDTH + table->spare_width / 7
                       : 0);
}

static void view_functions(hwt_view *view, const hwt_measurement *m, size_t id, size_t most_rows,
                           bool is_by_total)
{
    static const hwt_title titles[] = {{"self", NULL},    {"", "\u00b1"},     {"total", NULL},
                                       {"", "\u00b1"},    {"function", NULL}, {"module", NULL},
                                       {"", "self value"}};
    profile_table t = table_by_function(m->profile, m->profile_event);
    if (is_by_total)
        sort_by_total(&t);
    profile_sum of_totals = with_callers(t.sum);
    profile_sides sides = {1, {{m, NULL, t.sum}}};
    hwt_section section = {.kind = "function",
                           .id = id,
                           .table.layout = "r-r-llr",
                           .table.spare_width = view->term.spare_width * 7 / 8,
                           .sides = &sides};
    hwt_table *table = &section.table;
    hwt_table_titles(table, titles, HWT_LENGTH(titles));
    for (size_t i = 0; i < t.count && i < most_rows; i++) {
        const profile_row *row = &t.rows[i];
        hwt_table_row_for(table, (size_t)(row->function - m->profile->functions), row);
        put_share(table, row->self ? HWT_BOLD : HWT_DIM, &t.sum, row->self);
        put_share(table, HWT_PLAIN, &of_totals, row->total);
        put_function(table, row);
        put_amount(table, HWT_PLAIN, row->self, m->events->unit, false);
    }
    note_rows_left(&section, t.count, most_rows);
    table->arena.failed |= t.arena.failed;
    hwt_view_add(view, &section);
    table_free(&t);
}

static void view_callers(hwt_view *view, const hwt_measurement *m, size_t id, const char *callee,
                         size_t most_rows)
{
    static const hwt_title titles[] = {
        {"share", NULL}, {"", "\u00b1"}, {"caller", NULL}, {"module", NULL}};
    profile_table t = table_by_caller(m->profile, m->profile_event, callee);
    t.sum = with_callers(t.sum);
    hwt_section section = {.kind = "caller",
                           .id = id,
                           .table.layout = "r-ll",
                           .table.spare_width = view->term.spare_width * 7 / 8};
    hwt_table *table = &section.table;
    char text[4096];
    hwt_format(text, sizeof text, "%s is in %s of the profile, called from", callee,
               hwt_percentage((double)t.callee_total / (double)t.sum.value, 1).number);
    hwt_section_line(
        &section,
        (hwt_line){.role = HWT_LINE_INTRO, .style = HWT_BOLD, .label = "Callers:", .text = text});
    hwt_table_titles(table, titles, HWT_LENGTH(titles));
    for (size_t i = 0; i < t.count && i < most_rows; i++) {
        hwt_table_row_for(table, SIZE_MAX, &t.rows[i]);
        put_share(table, HWT_BOLD, &t.sum, t.rows[i].self);
        put_function(table, &t.rows[i]);
    }
    profile_row rest = {.label = "(the stack ends here)", .self = t.without_caller};
    if (rest.self) {
        hwt_table_row_for(table, SIZE_MAX, &rest);
        put_share(table, HWT_BOLD, &t.sum, rest.self);
        hwt_table_name(table, HWT_DIM, rest.label);
    }
    note_rows_left(&section, t.count, most_rows);
    table->arena.failed |= t.arena.failed;
    hwt_view_add(view, &section);
    table_free(&t);
}

static void view_threads(hwt_view *view, const hwt_measurement *m, size_t id)
{
    static const hwt_title titles[] = {
        {"share", NULL}, {"", "\u00b1"}, {"thread", NULL}, {"id", NULL}};
    size_t count = m->profile->thread_count, most_rows = view->is_complete ? count : THREADS_SHOWN;
    if (count < 2)
        return;
    profile_table t = table_by_thread(m->profile, m->profile_event);
    hwt_section section = {.kind = "thread", .id = id, .table.layout = "r-lr"};
    hwt_table *table = &section.table;
    hwt_table_titles(table, titles, HWT_LENGTH(titles));
    for (size_t i = 0; i < most_rows && i < t.count; i++) {
        hwt_table_row(table);
        put_share(table, HWT_PLAIN, &t.sum, t.rows[i].self);
        hwt_table_name(table, HWT_PLAIN, t.rows[i].label);
        hwt_table_cell(table, HWT_DIM, "%" PRIu64, t.rows[i].thread->id);
    }
    if (count > most_rows)
        hwt_section_note(&section, HWT_DIM, "and", "%zu more threads", count - most_rows);
    table->arena.failed |= t.arena.failed;
    hwt_view_add(view, &section);
    table_free(&t);
}

static void view_totals(hwt_view *view, const hwt_measurement *m, size_t id,
                        const profile_options *given, size_t most_rows)
{
    enum { MODULE_PATH_WIDTH = 52, COMMAND_WIDTH = 65 };
    bool is_by_module = strcmp(given->by, "module") == 0;
    const hwt_title titles[] = {{is_by_module ? "self" : "share", NULL},
                                {"", "\u00b1"},
                                {is_by_module ? "total" : "", NULL},
                                {"", is_by_module ? "\u00b1" : ""},
                                {given->by, NULL}};
    profile_table t =
        (is_by_module ? table_by_module : table_by_process)(m->profile, m->profile_event);
    if (hwt_same_text(given->sort, "total"))
        sort_by_total(&t);
    profile_sum of_totals = with_callers(t.sum);
    hwt_section section = {.kind = given->by, .id = id, .table.layout = "r-r-l"};
    hwt_table *table = &section.table;
    hwt_table_titles(table, titles, HWT_LENGTH(titles));
    for (size_t i = 0; i < t.count && i < most_rows; i++) {
        hwt_table_row_for(table, SIZE_MAX, &t.rows[i]);
        put_share(table, HWT_BOLD, &t.sum, t.rows[i].self);
        if (is_by_module)
            put_share(table, HWT_PLAIN, &of_totals, t.rows[i].total);
        else
            hwt_table_skip(table, 2);
        char text[1024];
        shorten_middle(text, sizeof text, t.rows[i].label,
                       view->term.spare_width + (is_by_module ? MODULE_PATH_WIDTH : COMMAND_WIDTH));
        hwt_table_put(table, (hwt_cell){text, t.rows[i].label, .kind = HWT_CELL_NAME});
    }
    note_rows_left(&section, t.count, most_rows);
    table->arena.failed |= t.arena.failed;
    hwt_view_add(view, &section);
    table_free(&t);
}

bool has_other_view(const profile_options *given)
{
    return given->callers || given->callees || given->annotate || given->by || given->lines ||
           given->tree || given->inverted;
}

/* With --tree or --inverted, --callers goes on to the callers' callers. */
static void view_other(hwt_view *view, const hwt_measurement *m, size_t id,
                       const profile_options *given, size_t top)
{
    if (view->is_complete) {
        view_totals(view, m, id, &(profile_options){.by = "module"}, SIZE_MAX);
        view_totals(view, m, id, &(profile_options){.by = "process"}, SIZE_MAX);
    } else if (given->by) {
        view_totals(view, m, id, given, top);
    }
    if (given->callers && !given->tree && !given->inverted)
        view_callers(view, m, id, given->callers, top);
    else if (given->callers || given->inverted)
        view_tree(view, m, id, (tree_request){true, given->callers, top});
    if (given->callees || (given->tree && !given->callers && !given->inverted))
        view_tree(view, m, id, (tree_request){false, given->callees, top});
    if (given->annotate)
        view_source(view, m, id, given->annotate);
    if (given->lines)
        view_lines(view, m, id, top);
}

/* Most profiles are estimates, which the errors beside the shares already say. */
static void gather_notes(hwt_notes *notes, const hwt_measurement *m)
{
    if (m->events->status != HWTALLY_ESTIMATED)
        hwt_notes_add(notes, m->events);
    hwt_notes_gather_warnings(notes, &m->warnings);
}

/* In a diff the old one of a pair comes just before the new. */
static bool starts_pair(const hwt_results *results, size_t index)
{
    const hwt_measurement *m = &results->measurements.items[index];
    return m->profile && m->is_old && index + 1 < results->measurements.count && m[1].profile &&
           !m[1].is_old;
}

/* The measurements around this one that are events of the same profile. A diff has none. */
static hwt_measurements events_of_profile(const hwt_results *results, size_t index)
{
    hwt_measurement *all = results->measurements.items;
    size_t first = index, end = index + 1;
    while (first > 0 && all[first - 1].profile && strcmp(all[first - 1].name, all[index].name) == 0)
        first--;
    while (end < results->measurements.count && all[end].profile &&
           strcmp(all[end].name, all[index].name) == 0)
        end++;
    for (size_t i = first; i < end; i++)
        if (all[i].is_old)
            return (hwt_measurements){all + index, 1};
    return (hwt_measurements){all + first, end - first};
}

static void view_pair(hwt_view *view, const hwt_measurement *m, size_t index,
                      const profile_options *given, size_t top)
{
    hwt_section heading = {.kind = "profile", .id = index};
    add_heading(&heading, "old", m - 1, 1);
    add_heading(&heading, "new", m, 1);
    hwt_view_add(view, &heading);
    if (given->lines)
        view_line_changes(view, m - 1, m, index, top);
    if (view->is_complete || !given->lines)
        view_profile_changes(view, m - 1, m, "function-change", index,
                             view->is_complete ? SIZE_MAX : top);
}

/* Of several events the first has its tables, and the others are in the table of metrics. */
void view_profile(hwt_view *view, const hwt_results *results, size_t index,
                  const profile_options *given)
{
    const hwt_measurement *m = &results->measurements.items[index];
    if (!m->profile)
        return;
    gather_notes(&view->notes, m);
    if (starts_pair(results, index))
        return;
    size_t top = given->top ? (size_t)given->top : DEFAULT_ROWS;
    if (index > 0 && starts_pair(results, index - 1)) {
        view_pair(view, m, index, given, top);
        return;
    }
    hwt_measurements events = events_of_profile(results, index);
    bool has_each = view->is_complete || given->has_each_event || has_other_view(given);
    if (m != events.items && !has_each)
        return;
    hwt_section heading = {.kind = "profile", .id = index};
    add_heading(&heading, "", m, has_each ? 1 : events.count);
    hwt_view_add(view, &heading);
    view_other(view, m, index, given, top);
    bool has_functions = view->is_complete || !has_other_view(given);
    if (has_functions) {
        for (size_t i = 0; i < (has_each ? 1 : events.count); i++)
            view_waits(view, &m[i], index + i, given->top ? top : WAITS_SHOWN);
        view_functions(view, m, index, view->is_complete ? SIZE_MAX : top,
                       !view->is_complete && hwt_same_text(given->sort, "total"));
        view_threads(view, m, index);
    }
    bool has_metrics = events.count > 1 || m->profile->formulas;
    if (has_metrics && has_functions && m == events.items)
        view_metrics(view, events, index, false, (size_t)given->top);
    if (has_metrics && given->lines && m == &events.items[events.count - 1])
        view_metrics(view, events, index, true, (size_t)given->top);
}

static int fail_to_find(const hwt_profile *p, const char *wanted, hwtally_error *err)
{
    hwt_suggestions suggestions = {.wanted = wanted};
    char remedy[sizeof err->remedy];
    for (size_t i = 0; i < p->function_count; i++)
        hwt_suggest(&suggestions, p->functions[i].label);
    if (!hwt_suggestions_text(&suggestions, remedy, sizeof remedy))
        hwt_copy(remedy, sizeof remedy, "give a name as the table of functions shows it");
    return fail_usage(err, remedy, "no sample is in a function named '%.300s'", wanted);
}

static int find_in_table(const profile_table *t, const hwt_profile *p, const char **name,
                         hwtally_error *err)
{
    const char *found[2] = {NULL, NULL};
    size_t count = 0;
    for (const profile_row *row = t->rows; row && row < t->rows + t->count; row++) {
        if (is_named(row->function, *name))
            return HWTALLY_OK;
        if (strstr(row->label, *name) && count++ < HWT_LENGTH(found))
            found[count - 1] = row->label;
    }
    if (count > 1)
        return fail_usage(err, "give more of the name",
                          "'%.60s' is part of %zu names, such as '%.150s' and '%.150s'", *name,
                          count, found[0], found[1]);
    if (count == 0)
        return fail_to_find(p, *name, err);
    *name = found[0];
    return HWTALLY_OK;
}

int find_function(const hwt_results *results, const char **name, hwtally_error *err)
{
    int code = HWTALLY_OK;
    for (size_t i = 0; *name && i < results->measurements.count && !code; i++) {
        const hwt_measurement *m = &results->measurements.items[i];
        if (!m->profile)
            continue;
        profile_table t = table_by_function(m->profile, m->profile_event);
        code = t.arena.failed ? hwt_fail_no_memory(err) : find_in_table(&t, m->profile, name, err);
        table_free(&t);
    }
    return code;
}
