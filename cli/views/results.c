#include "views/results.h"

#include "events/names.h"
#include "results/compare.h"
#include "text/benchmarks.h"
#include "text/comparisons.h"
#include "text/region_tree.h"
#include "views/measurement.h"

#include <math.h>
#include <string.h>

static void print_names(const hwt_terminal *term, const char *label, const hwt_strings *names)
{
    enum { NAMES_SHOWN = 20 };
    for (size_t i = 0; i < names->count && i < NAMES_SHOWN; i++)
        hwt_paragraph(term, HWT_YELLOW, label, "%s", names->items[i]);
    if (names->count > NAMES_SHOWN)
        hwt_paragraph(term, HWT_YELLOW, label, "and %zu more", names->count - NAMES_SHOWN);
    fputs(names->count ? "\n" : "", term->out);
}

/* Only interleaved runs, and enough of them, give an answer. */
static bool can_answer(const hwt_comparison *c)
{
    return c->pairs && !isnan(c->change.low);
}

/* With no name, any event will do. */
static const hwt_comparison *find_event(const hwt_comparison *first, const hwt_comparison *end,
                                        const char *event)
{
    for (; first < end; first++)
        if ((!event || hwt_same_event_name(event, first->event)) && can_answer(first))
            return first;
    return NULL;
}

static void describe_verdict(char *out, size_t size, const hwt_comparison *c)
{
    bool is_time = hwt_same_event_name("wall-time", c->event), is_worse = c->verdict == HWT_WORSE;
    const char *what = is_time                                       ? "time"
                       : hwt_same_event_name("task-clock", c->event) ? "CPU time"
                                                                     : c->event;
    hwt_quantity change = hwt_change_text(c->change.value);
    const char *size_text = isinf(c->change.value) ? "far" : change.number + 1;
    if (c->verdict == HWT_SAME)
        hwt_format(out, size, "takes about the same %s%s",
                   c->unit == HWT_UNIT_COUNT ? "number of " : "", what);
    else if (c->verdict == HWT_INCONCLUSIVE)
        hwt_format(out, size, "cannot be told apart in %s", what);
    else
        hwt_format(out, size, "takes %s %s %s", size_text,
                   is_worse                    ? "more"
                   : c->unit == HWT_UNIT_COUNT ? "fewer"
                                               : "less",
                   what);
    if (c->status != HWTALLY_EXACT)
        hwt_append(out, size, " (%s)", hwtally_status_name(c->status));
}

/*
 * The answer in a sentence: by elapsed time and, where that does not settle it, by the next best.
 * Returns the comparison that it starts from, or NULL.
 */
static const hwt_comparison *print_answer(const hwt_terminal *term, const hwt_comparison *first,
                                          const hwt_comparison *end)
{
    static const char *const events[] = {"wall-time", "task-clock", "cycles", "instructions", NULL};
    const hwt_comparison *leading = NULL;
    char answer[1024] = "";
    hwt_style style = HWT_BOLD;
    for (size_t i = 0; i < HWT_LENGTH(events); i++) {
        const hwt_comparison *c = find_event(first, end, events[i]);
        char verdict[512];
        if (!c || (leading && (!events[i] || c->verdict == HWT_INCONCLUSIVE)))
            continue;
        describe_verdict(verdict, sizeof verdict, c);
        hwt_append(answer, sizeof answer, "%s%s", leading ? ", but " : "", verdict);
        leading = leading ? leading : c;
        style = c->verdict == HWT_WORSE ? HWT_RED : c->verdict == HWT_BETTER ? HWT_GREEN : HWT_BOLD;
        if (c->verdict != HWT_INCONCLUSIVE)
            break;
    }
    if (leading)
        hwt_paragraph(term, style, "  Answer: ", "against A, B %s.", answer);
    fputs(leading ? "\n" : "", term->out);
    return leading;
}

/* The tables of a scan scroll away, so its answers are gathered at the end. */
static void print_pairs(const hwt_terminal *term, const hwt_results *results, hwt_notes *notes)
{
    const hwt_comparison *all = results->comparisons;
    const hwt_comparison **answers = (const hwt_comparison **)hwt_arena_array(
        &notes->arena, results->comparison_count, sizeof(const hwt_comparison *));
    size_t count = 0;
    for (size_t first = 0, end; first < results->comparison_count; first = end) {
        end = hwt_end_of_pair(results, first);
        hwt_print_pair(term, results, first, notes);
        const hwt_comparison *answer = print_answer(term, all + first, all + end);
        if (answers && answer && (!count || strcmp(answers[0]->event, answer->event) == 0))
            answers[count++] = answer;
    }
    if (count > 1) {
        hwt_print_candidates(term, answers, count, answers[0]->event);
        putc('\n', term->out);
    }
}

void print_results(const hwt_terminal *term, const hwt_results *results, hwt_notes *notes)
{
    bool is_diff = hwt_is_diff(results), has_printed = false;
    bool compares_regions = hwt_compares_regions(results);
    hwt_notes_gather_warnings(notes, &results->warnings);
    for (size_t i = 0; i < results->measurements.count; i++) {
        const hwt_measurement *m = &results->measurements.items[i];
        if (m->profile)
            continue;
        if (is_diff || (m->kind == HWT_REGION && compares_regions) ||
            hwt_is_compared_command(results, m)) {
            /* Comparisons show only the metrics that were asked for. */
            hwt_measurement shown = *m;
            shown.metric_count = m->asked_metric_count;
            hwt_notes_gather(notes, &shown);
        } else if (m->kind == HWT_COMMAND) {
            print_measurement(term, m, notes);
            has_printed = true;
        }
    }
    fputs(has_printed ? "" : "\n", term->out);
    if (!is_diff && !compares_regions) {
        hwt_print_regions(term, results, notes);
        hwt_print_benchmarks(term, results, notes);
    }
    if (hwt_needs_digest(results))
        hwt_print_digests(term, results, notes);
    else
        print_pairs(term, results, notes);
    print_names(term, "  Added: ", &results->added);
    print_names(term, "  Gone: ", &results->gone);
}

void print_results_to(FILE *out, const hwt_results *results)
{
    hwt_terminal term = hwt_terminal_on(out);
    hwt_notes notes = {0};
    print_results(&term, results, &notes);
    hwt_notes_print(&notes, &term);
    fflush(out);
}
