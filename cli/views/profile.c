#include "views/profile.h"

#include "profile/names.h"
#include "support/errors.h"
#include "text/cells.h"
#include "views/profile_parts.h"

#include <inttypes.h>

enum { DEFAULT_ROWS = 20, THREADS_SHOWN = 8, MODULE_WIDTH = 18, FUNCTION_WIDTH = 30 };

bool has_profile(const hwt_results *results)
{
    for (size_t i = 0; i < results->measurements.count; i++)
        if (results->measurements.items[i].profile)
            return true;
    return false;
}

static void add_heading(hwt_section *section, const char *label, const hwt_measurement *m)
{
    const profile_event *p = &m->profile->events[m->profile_event];
    const hwt_tally *event = m->events;
    profile_sum sum = sum_of(m->profile, m->profile_event);
    char rate[64] = "", text[1024];
    if (p->frequency)
        hwt_format(rate, sizeof rate, " at %s Hz", hwt_whole_quantity(p->frequency).number);
    else if (p->period == 1)
        hwt_copy(rate, sizeof rate, ", every one");
    else if (p->period)
        hwt_format(rate, sizeof rate, ", one in %s",
                   hwt_brief_quantity((double)p->period, event->unit).number);
    hwt_section_heading(section, label, m->name, "");
    if (p->stack_samples) {
        hwt_format(text, sizeof text, "%s %s, simulated", hwt_whole_quantity(sum.value).number,
                   event->name);
        hwt_section_line(section, (hwt_line){.role = HWT_LINE_INTRO, .text = text});
        hwt_section_line(
            section,
            (hwt_line){.role = HWT_LINE_INTRO,
                       .style = HWT_DIM,
                       .label = "Self counts are exact. Totals and callers are estimated."});
        return;
    }
    hwt_format(text, sizeof text, "%s sample%s of %s%s%s, for %s in all",
               hwt_whole_quantity(sum.samples).number, sum.samples == 1 ? "" : "s", event->name,
               hwt_is_user_only_unasked(event) ? " (user only)" : "", rate,
               hwt_brief_quantity((double)sum.value, event->unit).number);
    hwt_section_line(section, (hwt_line){.role = HWT_LINE_INTRO, .text = text});
    hwt_format(text, sizeof text, "%s lost, %s throttled", hwt_whole_quantity(p->lost).number,
               hwt_whole_quantity(p->throttled).number);
    hwt_section_line(section, (hwt_line){.role = HWT_LINE_INTRO,
                                         .style = p->lost || p->throttled ? HWT_YELLOW : HWT_DIM,
                                         .label = text});
}

/* The terminal leaves out a module that the function's label already names. */
static void put_function(hwt_table *table, const profile_row *row)
{
    const char *module = base_name(row->module);
    put_function_name(table, HWT_PLAIN, "", row->label, "", FUNCTION_WIDTH);
    put_short_name(table, HWT_DIM, module,
                   row->function->name && *module != '[' ? MODULE_WIDTH : 0);
}

static void view_functions(hwt_view *view, const hwt_measurement *m, size_t id, size_t most_rows)
{
    static const hwt_title titles[] = {{"self", NULL},    {"", "\u00b1"},     {"total", NULL},
                                       {"", "\u00b1"},    {"function", NULL}, {"module", NULL},
                                       {"", "self value"}};
    profile_table t = table_by_function(m->profile, m->profile_event);
    profile_sum of_totals = with_callers(t.sum);
    profile_sides sides = {1, {{m, NULL, t.sum}}};
    hwt_section section = {
        .kind = "function", .id = id, .table.layout = "r-r-llr", .sides = &sides};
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
    hwt_section section = {.kind = "caller", .id = id, .table.layout = "r-ll"};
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

void view_profile(hwt_view *view, const hwt_results *results, size_t index,
                  const profile_options *given)
{
    const hwt_measurement *m = &results->measurements.items[index];
    if (!m->profile)
        return;
    gather_notes(&view->notes, m);
    if (starts_pair(results, index))
        return;
    bool is_pair = index > 0 && starts_pair(results, index - 1);
    hwt_section heading = {.kind = "profile", .id = index};
    if (is_pair)
        add_heading(&heading, "old", m - 1);
    add_heading(&heading, is_pair ? "new" : "", m);
    hwt_view_add(view, &heading);
    size_t top = given->top ? (size_t)given->top : DEFAULT_ROWS;
    size_t most_functions = view->is_complete ? SIZE_MAX : top;
    if (is_pair) {
        if (given->lines)
            view_line_changes(view, m - 1, m, index, top);
        if (view->is_complete || !given->lines)
            view_profile_changes(view, m - 1, m, "function-change", index, most_functions);
        return;
    }
    if (given->callers)
        view_callers(view, m, index, given->callers, top);
    if (given->lines)
        view_lines(view, m, index, top);
    if (view->is_complete || (!given->lines && !given->callers)) {
        view_functions(view, m, index, most_functions);
        view_threads(view, m, index);
    }
}

static int fail_to_find(const hwt_profile *p, const char *wanted, hwtally_error *err)
{
    hwt_suggestions suggestions = {.wanted = wanted};
    char remedy[sizeof err->remedy];
    for (size_t i = 0; i < p->function_count; i++)
        hwt_suggest(&suggestions, p->functions[i].label);
    if (!hwt_suggestions_text(&suggestions, remedy, sizeof remedy))
        hwt_copy(remedy, sizeof remedy, "give a name as the report without --callers shows it");
    return fail_usage(err, remedy, "no sample is in a function named '%.300s'", wanted);
}

int check_callers(const hwt_results *results, const profile_options *given, hwtally_error *err)
{
    int code = HWTALLY_OK;
    for (size_t i = 0; given->callers && i < results->measurements.count && !code; i++) {
        const hwt_measurement *m = &results->measurements.items[i];
        if (!m->profile)
            continue;
        profile_table t = table_by_caller(m->profile, m->profile_event, given->callers);
        code = t.arena.failed   ? hwt_fail_no_memory(err)
               : t.callee_total ? HWTALLY_OK
                                : fail_to_find(m->profile, given->callers, err);
        table_free(&t);
    }
    return code;
}
