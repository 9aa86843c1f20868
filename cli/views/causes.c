#include "views/causes.h"

#include "profile/causes.h"
#include "text/cells.h"
#include "text/comparisons.h"
#include "views/profile_parts.h"
#include "views/short_names.h"

#include <string.h>

enum { FUNCTION_WIDTH = HWT_TERMINAL_WIDTH - 2, PLACE_WIDTH = HWT_TERMINAL_WIDTH - 4 };

/* How much to show of one explanation. */
typedef struct detail {
    size_t causes, lines;
} detail;

static void put_values(hwt_table *table, const hwt_comparison *c, double old, double new,
                       bool is_strong)
{
    hwt_style style = !is_strong ? HWT_PLAIN : new > old ? HWT_RED : HWT_GREEN;
    hwt_put_number(table, HWT_DIM, hwt_brief_quantity(old, c->unit).number);
    hwt_put_number(table, HWT_DIM, hwt_brief_quantity(new, c->unit).number);
    put_difference(table, style, new - old, c->unit);
    hwt_put_number(table, style,
                   c->baseline_value > 0 ? hwt_change_text((new - old) / c->baseline_value).number
                                         : "");
}

static void add_line(hwt_table *table, const hwt_comparison *c, const cause_line *line)
{
    char place[1024], indented[1040], caller[512];
    hwt_format(place, sizeof place, "%s%.255s:%u%s", line->function ? "called from " : "",
               line->file, line->line, line->is_gone ? " (old)" : "");
    hwt_format(indented, sizeof indented, "  %s", place);
    if (line->function) {
        size_t used = hwt_text_width(place) + strlen(" in  (estimated)");
        shorten_function(caller, sizeof caller, line->function,
                         used + 10 < PLACE_WIDTH ? PLACE_WIDTH - used : 10);
        hwt_append(indented, sizeof indented, " in %s (estimated)", caller);
        hwt_append(place, sizeof place, " in %.600s (estimated)", line->function);
    }
    hwt_table_row(table);
    hwt_table_put(table, (hwt_cell){.text = indented, .full = ""});
    put_short_name(table, HWT_PLAIN, place, 0);
    put_values(table, c, line->old, line->new, false);
    put_source(table, line->source, 0, 4, HWT_TERMINAL_WIDTH - 2);
}

static void add_cause(hwt_table *table, const hwt_comparison *c, const cause *one,
                      size_t most_lines)
{
    char after[300] = "";
    if (one->has_calls)
        hwt_copy(after, sizeof after, ", with its calls (estimated)");
    else if (!one->line_count)
        hwt_format(after, sizeof after, " in %.255s", one->module);
    hwt_table_row(table);
    put_function_name(table, HWT_BOLD, "", one->function, after, FUNCTION_WIDTH);
    hwt_table_skip(table, 1);
    put_values(table, c, one->old, one->new, true);
    for (size_t i = 0; i < one->line_count && i < most_lines; i++)
        add_line(table, c, &one->lines[i]);
    if (one->caller.function)
        add_line(table, c, &one->caller);
}

static void view_explanation(hwt_view *view, const hwt_results *results, size_t index, detail most)
{
    static const hwt_title titles[] = {{"", "function"}, {"", "line"},     {"old", NULL},
                                       {"new", NULL},    {"change", NULL}, {"of total", NULL},
                                       {"", "source"}};
    const hwt_comparison *c = &results->comparisons[index];
    const explanation *e = c->explanation;
    hwt_section section = {.kind = "cause", .id = index, .table.layout = "llrrrrl"};
    char text[1024];
    hwt_format(text, sizeof text, "%.255s, %s, in %.600s", c->event,
               hwt_change_text(c->change.value).number, c->candidate);
    hwt_section_line(
        &section,
        (hwt_line){
            .role = HWT_LINE_INTRO, .style = HWT_BOLD, .label = "What changed:", .text = text});
    hwt_table_titles(&section.table, titles, HWT_LENGTH(titles));
    double rest = c->candidate_value - c->baseline_value;
    for (size_t i = 0; i < e->count && i < most.causes; i++) {
        const cause *one = &e->causes[i];
        bool is_detail = i > 0 && e->causes->has_calls;
        if (is_detail && i == 1) {
            hwt_table_row(&section.table);
            hwt_table_name(&section.table, HWT_DIM, "By each function's own count:");
        }
        add_cause(&section.table, c, one, is_detail && !view->is_complete ? 1 : most.lines);
        rest -= one->has_calls && e->count > 1 && most.causes > 1 ? 0 : one->new - one->old;
    }
    if (rest * rest * 400 >=
        (c->candidate_value - c->baseline_value) * (c->candidate_value - c->baseline_value)) {
        hwt_table_row(&section.table);
        hwt_table_name(&section.table, HWT_DIM, "(everything else)");
        hwt_table_skip(&section.table, 3);
        put_difference(&section.table, HWT_DIM, rest, c->unit);
    }
    if (!e->causes->line_count && !e->causes->caller.function)
        hwt_section_note(&section, HWT_YELLOW, "Note:",
                         "to get lines, build both programs with -g, and do not strip them");
    if (e->has_lines_by_number)
        note_lines_by_number(&section);
    hwt_view_add(view, &section);
    if (view->is_complete && e->profiles)
        view_profile_changes(view, &e->profiles[0], &e->profiles[1], "cause-graph", index,
                             SIZE_MAX);
}

/* Misses also change all over a program when its code merely moves, which tells little. */
static bool has_main_cause(const hwt_comparison *c)
{
    const cause *first = c->explanation->causes;
    return (first->new - first->old) / (c->candidate_value - c->baseline_value) >= 0.5;
}

size_t view_causes(hwt_view *view, const hwt_results *results, size_t first)
{
    size_t count = 0;
    for (size_t i = first, end = hwt_end_of_pair(results, first); i < end; i++) {
        const hwt_comparison *c = &results->comparisons[i];
        if (!c->explanation || (count && !view->is_complete && !has_main_cause(c)))
            continue;
        view_explanation(view, results, i,
                         view->is_complete ? (detail){SIZE_MAX, SIZE_MAX}
                         : count           ? (detail){2, 1}
                                           : (detail){5, 3});
        count++;
    }
    return count;
}

void append_main_cause(char *text, size_t size, const hwt_comparison *c)
{
    for (size_t i = 0; c->explanation && i < c->explanation->count; i++) {
        const cause *one = &c->explanation->causes[i];
        if ((one->new > one->old) != (c->change.value > 0))
            continue;
        hwt_append(text, size, ". The main cause is %.200s", one->function);
        const cause_line *line = one->caller.function ? &one->caller : one->lines;
        if (one->caller.function || one->line_count)
            hwt_append(text, size, ", %s %.100s:%u", line->function ? "called from" : "at",
                       line->file, line->line);
        else
            hwt_append(text, size, ", in %.100s", one->module);
        return;
    }
}
