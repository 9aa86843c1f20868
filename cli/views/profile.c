#include "views/profile.h"

#include "profile/names.h"
#include "profile/table.h"
#include "support/errors.h"
#include "text/quantity.h"
#include "text/table.h"

#include <inttypes.h>
#include <string.h>

enum { DEFAULT_ROWS = 20, THREADS_SHOWN = 8, MODULE_WIDTH = 18, FIGURES_WIDTH = 30 };

size_t rows_wanted(const profile_options *given)
{
    return given->top ? (size_t)given->top : DEFAULT_ROWS;
}

bool has_profile(const hwt_results *results)
{
    for (size_t i = 0; i < results->measurements.count; i++)
        if (results->measurements.items[i].profile)
            return true;
    return false;
}

void print_profile_heading(const hwt_terminal *term, const char *label, const hwt_measurement *m)
{
    const profile_event *p = &m->profile->events[m->profile_event];
    const hwt_tally *event = m->events;
    profile_sum sum = sum_of(m->profile, m->profile_event);
    uint64_t samples = sum.samples, value = sum.value;
    char name[1024], rate[64] = "";
    hwt_shorten(name, sizeof name, m->name, HWT_TERMINAL_WIDTH - strlen(label));
    hwt_put(term, HWT_DIM, label);
    hwt_put(term, HWT_BOLD, name);
    putc('\n', term->out);
    if (p->frequency)
        hwt_format(rate, sizeof rate, " at %s Hz", hwt_whole_quantity(p->frequency).number);
    else if (p->period == 1)
        hwt_copy(rate, sizeof rate, ", every one");
    else if (p->period)
        hwt_format(rate, sizeof rate, ", one in %s",
                   hwt_brief_quantity((double)p->period, event->unit).number);
    char indent[16];
    hwt_format(indent, sizeof indent, "%*s", (int)strlen(label), "");
    hwt_paragraph(term, HWT_PLAIN, indent, "%s sample%s of %s%s%s, for %s in all",
                  hwt_whole_quantity(samples).number, samples == 1 ? "" : "s", event->name,
                  hwt_is_user_only_unasked(event) ? " (user only)" : "", rate,
                  hwt_brief_quantity((double)value, event->unit).number);
    char losses[160];
    hwt_format(losses, sizeof losses, "%s%s lost, %s throttled", indent,
               hwt_whole_quantity(p->lost).number, hwt_whole_quantity(p->throttled).number);
    hwt_put(term, p->lost || p->throttled ? HWT_YELLOW : HWT_DIM, losses);
    putc('\n', term->out);
}

static void add_share(hwt_table *table, hwt_style style, const profile_table *t, uint64_t value)
{
    hwt_table_cell(table, style, "%s",
                   hwt_percentage((double)value / (double)t->sum.value, 1).number);
    char error[HWT_NUMBER_SIZE];
    hwt_format_fixed(error, 100 * share_error(&t->sum, value), 1);
    hwt_table_cell(table, HWT_DIM, "\u00b1%s", error);
}

static void add_function(hwt_table *table, const profile_row *row)
{
    char label[1024], module_name[256];
    hwt_shorten(module_name, sizeof module_name, base_name(row->module), MODULE_WIDTH);
    hwt_shorten(label, sizeof label, row->label,
                HWT_TERMINAL_WIDTH - FIGURES_WIDTH - MODULE_WIDTH - 2);
    hwt_table_cell(table, HWT_PLAIN, "%s", label);
    hwt_table_cell(table, HWT_DIM, "%s",
                   row->function->name && *module_name != '[' ? module_name : "");
}

static void add_titles(hwt_table *table, const char *const *titles, size_t count)
{
    hwt_table_row(table);
    for (size_t i = 0; i < count; i++)
        hwt_table_cell(table, HWT_DIM, "%s", titles[i]);
}

static void print_rest(const hwt_terminal *term, size_t count, size_t shown)
{
    if (count > shown)
        hwt_paragraph(term, HWT_DIM, "  and ", "%zu more; --top N shows them", count - shown);
    putc('\n', term->out);
}

static void print_functions(const hwt_terminal *term, profile_table *t, size_t most_rows)
{
    static const char *const titles[] = {"self", "", "total", "", "function", "module"};
    hwt_table table = {.layout = "r-r-ll"};
    add_titles(&table, titles, HWT_LENGTH(titles));
    size_t used = 0;
    for (size_t i = 0; i < t->count; i++) {
        if (t->rows[i].total == 0 || used++ >= most_rows)
            continue;
        hwt_table_row(&table);
        add_share(&table, t->rows[i].self ? HWT_BOLD : HWT_DIM, t, t->rows[i].self);
        add_share(&table, HWT_PLAIN, t, t->rows[i].total);
        add_function(&table, &t->rows[i]);
    }
    hwt_table_print(&table, term);
    print_rest(term, used, most_rows);
}

static int fail_to_find(const profile_table *t, const char *wanted, hwtally_error *err)
{
    hwt_suggestions suggestions = {.wanted = wanted};
    char remedy[sizeof err->remedy];
    for (size_t i = 0; i < t->count; i++)
        hwt_suggest(&suggestions, t->rows[i].label);
    if (!hwt_suggestions_text(&suggestions, remedy, sizeof remedy))
        hwt_copy(remedy, sizeof remedy, "give a name as the report without --callers shows it");
    return fail_usage(err, remedy, "no sample is in a function named '%.300s'", wanted);
}

static int print_callers(const hwt_terminal *term, const profile_table *t,
                         const profile_table *functions, const profile_options *given,
                         hwtally_error *err)
{
    uint64_t total = t->callee_total;
    if (t->arena.failed)
        return hwt_fail_no_memory(err);
    if (total == 0)
        return fail_to_find(functions, given->callers, err);
    hwt_paragraph(term, HWT_BOLD, "  Callers: ", "%s is in %s of the profile, called from",
                  given->callers, hwt_percentage((double)total / (double)t->sum.value, 1).number);
    static const char *const titles[] = {"share", "", "caller", "module"};
    hwt_table table = {.layout = "r-ll"};
    add_titles(&table, titles, HWT_LENGTH(titles));
    size_t used = 0;
    for (; used < t->count && t->rows[used].self; used++) {
        if (used >= rows_wanted(given))
            continue;
        hwt_table_row(&table);
        add_share(&table, HWT_BOLD, t, t->rows[used].self);
        add_function(&table, &t->rows[used]);
    }
    if (t->without_caller) {
        hwt_table_row(&table);
        add_share(&table, HWT_BOLD, t, t->without_caller);
        hwt_table_cell(&table, HWT_DIM, "(the stack ends here)");
    }
    hwt_table_print(&table, term);
    print_rest(term, used, rows_wanted(given));
    return HWTALLY_OK;
}

static void print_threads(const hwt_terminal *term, const hwt_measurement *m)
{
    const hwt_profile *p = m->profile;
    if (p->thread_count < 2)
        return;
    profile_table t = table_by_thread(p, m->profile_event);
    static const char *const titles[] = {"share", "", "thread", "id"};
    hwt_table table = {.layout = "r-lr"};
    add_titles(&table, titles, HWT_LENGTH(titles));
    for (size_t i = 0; i < THREADS_SHOWN && i < t.count; i++) {
        hwt_table_row(&table);
        add_share(&table, HWT_PLAIN, &t, t.rows[i].self);
        hwt_table_cell(&table, HWT_PLAIN, "%s", t.rows[i].label);
        hwt_table_cell(&table, HWT_DIM, "%" PRIu64, t.rows[i].thread->id);
    }
    table_free(&t);
    hwt_table_print(&table, term);
    if (p->thread_count > THREADS_SHOWN)
        hwt_paragraph(term, HWT_DIM, "  and ", "%zu more threads", p->thread_count - THREADS_SHOWN);
    putc('\n', term->out);
}

static int print_profile(const hwt_terminal *term, const hwt_measurement *m,
                         const profile_options *given, hwtally_error *err)
{
    print_profile_heading(term, "  ", m);
    putc('\n', term->out);
    profile_table t = table_by_function(m->profile, m->profile_event);
    int code = t.arena.failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
    if (!code && given->callers) {
        profile_table callers = table_by_caller(m->profile, m->profile_event, given->callers);
        code = print_callers(term, &callers, &t, given, err);
        table_free(&callers);
    }
    if (!code && t.sum.value > 0 && given->lines)
        code = print_lines(term, m, rows_wanted(given), err);
    if (!code && t.sum.value > 0 && !given->lines && !given->callers) {
        print_functions(term, &t, rows_wanted(given));
        print_threads(term, m);
    }
    table_free(&t);
    return code;
}

/* Most profiles are estimates, which the errors beside the shares already say. */
static void gather_notes(hwt_notes *notes, const hwt_measurement *m)
{
    if (m->events->status != HWTALLY_ESTIMATED)
        hwt_notes_add(notes, m->events);
    hwt_notes_gather_warnings(notes, &m->warnings);
}

int print_profiles(FILE *out, const hwt_results *results, const profile_options *given,
                   hwtally_error *err)
{
    if (results->measurements.count == 0)
        return HWTALLY_OK;
    hwt_terminal term = hwt_terminal_on(out);
    hwt_notes notes = {0};
    int code = HWTALLY_OK;
    const hwt_measurement *end = results->measurements.items + results->measurements.count;
    for (const hwt_measurement *m = results->measurements.items; m < end && !code; m++) {
        if (!m->profile)
            continue;
        gather_notes(&notes, m);
        if (m->is_old && m + 1 < end && m[1].profile && !m[1].is_old) {
            code = print_profile_diff(&term, m, m + 1, rows_wanted(given), err);
            gather_notes(&notes, ++m);
        } else {
            code = print_profile(&term, m, given, err);
        }
    }
    hwt_notes_print(&notes, &term);
    fflush(out);
    return code;
}
