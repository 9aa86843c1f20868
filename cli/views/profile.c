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
static bool shows_module(const profile_row *row)
{
    return row->function->name && strcmp(row->label, base_name(row->module)) != 0;
}

typedef struct name_widths {
    size_t function, module;
} name_widths;

/* Each of the two columns takes the room that the other does not need. */
static name_widths share_width(const hwt_view *view, const profile_table *t, size_t most_rows)
{
    size_t spare = view->term.spare_width, room = FUNCTION_WIDTH + MODULE_WIDTH + spare;
    size_t function = strlen("function"), module = strlen("module");
    for (size_t i = 0; i < t->count && i < most_rows; i++) {
        const profile_row *row = &t->rows[i];
        size_t of_function = hwt_text_width(row->label),
               of_module = shows_module(row) ? hwt_text_width(base_name(row->module)) : 0;
        function = of_function > function ? of_function : function;
        module = of_module > module ? of_module : module;
    }
    size_t usual = MODULE_WIDTH + spare / 8,
           most = function + usual < room ? room - function : usual;
    module = module < most ? module : most;
    return (name_widths){room - module, module};
}

static void put_function(hwt_table *table, const profile_row *row, name_widths widths)
{
    put_function_name(table, HWT_PLAIN, "", row->label, "", widths.function);
    put_short_name(table, HWT_DIM, base_name(row->module), shows_module(row) ? widths.module : 0);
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
    hwt_section section = {
        .kind = "function", .id = id, .table.layout = "r-r-llr", .sides = &sides};
    name_widths widths = share_width(view, &t, most_rows);
    hwt_table *table = &section.table;
    hwt_table_titles(table, titles, HWT_LENGTH(titles));
    for (size_t i = 0; i < t.count && i < most_rows; i++) {
        const profile_row *row = &t.rows[i];
        hwt_table_row_for(table, (size_t)(row->function - m->profile->functions), row);
        put_share(table, row->self ? HWT_BOLD : HWT_DIM, &t.sum, row->self);
        put_share(table, HWT_PLAIN, &of_totals, row->total);
        put_function(table, row, widths);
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
    hwt_section section = {.kind = "caller", .id = id, .table.layout = "r-ll"};
    name_widths widths = share_width(view, &t, most_rows);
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
        put_function(table, &t.rows[i], widths);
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
        size_t spare = view->term.spare_width;
        if (is_by_module)
            shorten_middle(text, sizeof text, t.rows[i].label, spare + MODULE_PATH_WIDTH);
        else
            shorten_command(text, sizeof text, t.rows[i].label, spare + COMMAND_WIDTH);
        hwt_table_put(table, (hwt_cell){text, t.rows[i].label, .kind = HWT_CELL_NAME});
    }
    note_rows_left(&section, t.count, most_rows);
    table->arena.failed |= t.arena.failed;
    hwt_view_add(view, &section);
    table_free(&t);
}

int check_view_options(const profile_options *given, hwtally_error *err)
{
    int code = check_choice("--sort", given->sort, "self", "total", err);
    return code ? code : check_choice("--by", given->by, "process", "module", err);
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
