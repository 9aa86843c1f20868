#include "views/changes.h"

#include "events/names.h"
#include "results/compare.h"
#include "text/cells.h"
#include "views/causes.h"
#include "views/digest.h"
#include "views/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The commands among the results, so that finding one does not walk through many regions. */
typedef struct command_index {
    const hwt_measurement **items;
    size_t count;
    bool is_diff;
} command_index;

/* A region or a benchmark, under the name that comparisons give it. */
typedef struct part {
    const char *name;
    bool is_old;
    const hwt_measurement *measurement;
} part;

/* The parts for which metrics were asked, sorted. */
typedef struct part_index {
    part *items;
    size_t count;
} part_index;

typedef struct pair {
    const hwt_measurement *baseline, *candidate; /* NULL unless commands, or parts with metrics */
    hwt_pair_labels labels;
} pair;

void write_letter(char *out, size_t size, size_t index)
{
    *out = '\0';
    if (index >= 26)
        write_letter(out, size, index / 26 - 1);
    hwt_append(out, size, "%c", 'A' + (int)(index % 26));
}

/*
 * compare --regions puts the command's name and a colon before a region's. One command's name may
 * start another's, so the longest that fits is taken.
 */
static void label_region(char *out, size_t size, const command_index *commands, const char *name)
{
    for (size_t i = 0, longest = 0; i < commands->count; i++) {
        size_t length = strlen(commands->items[i]->name);
        if (length < longest || strncmp(name, commands->items[i]->name, length) != 0 ||
            name[length] != ':')
            continue;
        longest = length;
        write_letter(out, size, i);
    }
}

static int compare_parts(const void *left, const void *right)
{
    const part *a = left, *b = right;
    return a->is_old != b->is_old ? a->is_old - b->is_old : strcmp(a->name, b->name);
}

static part_index index_parts(const hwt_results *results, hwt_arena *arena)
{
    part_index parts = {hwt_arena_array(arena, results->measurements.count, sizeof(part)), 0};
    for (size_t i = 0; parts.items && i < results->measurements.count; i++) {
        const hwt_measurement *m = &results->measurements.items[i];
        const char *name =
            m->kind != HWT_COMMAND && m->asked_metric_count ? hwt_full_name(arena, m) : NULL;
        if (name)
            parts.items[parts.count++] = (part){name, m->is_old, m};
    }
    if (parts.count)
        qsort(parts.items, parts.count, sizeof(part), compare_parts);
    return parts;
}

static const hwt_measurement *find_part(const part_index *parts, const char *name, bool is_old)
{
    part key = {name, is_old, NULL};
    const part *found =
        parts->count ? bsearch(&key, parts->items, parts->count, sizeof key, compare_parts) : NULL;
    return found ? found->measurement : NULL;
}

/* Of two commands with one name, the first is the baseline. */
static pair find_pair(const command_index *commands, const part_index *parts,
                      const hwt_comparison *c)
{
    pair found = {.labels = {"A", "B"}};
    for (size_t i = 0; i < commands->count; i++) {
        const hwt_measurement *m = commands->items[i];
        if (!found.baseline && m->is_old == commands->is_diff &&
            strcmp(m->name, c->baseline) == 0) {
            found.baseline = m;
            write_letter(found.labels.baseline, sizeof found.labels.baseline, i);
        } else if (!found.candidate && !m->is_old && strcmp(m->name, c->candidate) == 0) {
            found.candidate = m;
            write_letter(found.labels.candidate, sizeof found.labels.candidate, i);
        }
    }
    if (commands->is_diff) {
        found.labels = (hwt_pair_labels){"old", "new"};
    } else if (!found.candidate && commands->count > 1) {
        label_region(found.labels.baseline, sizeof found.labels.baseline, commands, c->baseline);
        label_region(found.labels.candidate, sizeof found.labels.candidate, commands, c->candidate);
    }
    if (!found.candidate) {
        found.baseline = find_part(parts, c->baseline, commands->is_diff);
        found.candidate = find_part(parts, c->candidate, false);
    }
    return found;
}

static bool has_metrics(const pair *p)
{
    return p->baseline && p->candidate && p->candidate->asked_metric_count;
}

/* The metrics that were asked for come from the means, so they have no interval. */
static void add_metric_rows(hwt_table *table, const pair *p)
{
    for (size_t i = 0; has_metrics(p) && i < p->candidate->asked_metric_count; i++) {
        const hwtally_metric *b = &p->candidate->metrics[i],
                             *a = hwt_find_metric(p->baseline, b->name);
        if (!a)
            continue;
        bool has_ratio = a->value > 0 && !isnan(b->value) && a->status != HWTALLY_PARTIAL &&
                         b->status != HWTALLY_PARTIAL && !hwt_why_incomparable(p->baseline) &&
                         !hwt_why_incomparable(p->candidate);
        hwt_quantity change = hwt_change_text(has_ratio ? b->value / a->value - 1 : NAN);
        hwt_table_row(table);
        hwt_table_name(table, HWT_PLAIN, b->name);
        hwt_put_marked(table, hwt_metric_figure(a), 0);
        hwt_put_marked(table, hwt_metric_figure(b), 0);
        hwt_put_number(table, HWT_DIM, has_ratio ? change.number : "");
    }
}

/* Whether a reader who divides the two medians would get a clearly different change. */
static bool differs_from_medians(const hwt_comparison *c)
{
    double of_medians = c->candidate_value / c->baseline_value - 1;
    return isfinite(of_medians) && isfinite(c->change.value) &&
           fabs(of_medians - c->change.value) > fmax(0.01, fabs(c->change.value) / 10);
}

/* Where room is short, only changes that have been found are explained. */
static void explain_estimates(hwt_section *section, const hwt_results *results, bool is_complete)
{
    const hwt_comparison *first = &results->comparisons[section->id];
    const hwt_comparison *end = &results->comparisons[hwt_end_of_pair(results, section->id)];
    char events[512] = "";
    bool is_paired = false;
    for (const hwt_comparison *c = first; c < end; c++) {
        if (!differs_from_medians(c) || (!is_complete && c->verdict < HWT_BETTER))
            continue;
        hwt_append(events, sizeof events, "%s%s", *events ? ", " : "", c->event);
        is_paired = c->pairs > 0;
    }
    if (*events)
        hwt_section_note(section, HWT_DIM, "Change:",
                         "the typical ratio %s (Hodges-Lehmann). For %s that differs from the "
                         "ratio of the medians",
                         is_paired ? "within a round" : "of a new run to an old one", events);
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

/* The ending is that of the verb "take". */
static void append_with_ending(char *out, size_t size, const hwt_comparison *c, const char *ending)
{
    bool is_time = hwt_same_event_name("wall-time", c->event), is_worse = c->verdict == HWT_WORSE;
    const char *what = is_time                                       ? "time"
                       : hwt_same_event_name("task-clock", c->event) ? "CPU time"
                                                                     : c->event;
    hwt_quantity change = hwt_change_text(c->change.value);
    const char *size_text = isfinite(hwt_shown_change(c).value) ? change.number + 1 : "far";
    if (c->verdict == HWT_SAME)
        hwt_append(out, size, "take%s about the same %s%s", ending,
                   c->unit == HWT_UNIT_COUNT ? "number of " : "", what);
    else if (c->verdict == HWT_INCONCLUSIVE)
        hwt_append(out, size, "cannot be told apart in %s", what);
    else
        hwt_append(out, size, "take%s %s %s %s", ending, size_text,
                   is_worse                    ? "more"
                   : c->unit == HWT_UNIT_COUNT ? "fewer"
                                               : "less",
                   what);
    if (c->status != HWTALLY_EXACT)
        hwt_append(out, size, " (%s)", hwtally_status_name(c->status));
}

void append_verdict(char *out, size_t size, const hwt_comparison *c)
{
    append_with_ending(out, size, c, "s");
}

void append_verdict_of_both(char *out, size_t size, const hwt_comparison *c)
{
    append_with_ending(out, size, c, "");
}

static bool has_too_few_runs(const hwt_comparison *first, const hwt_comparison *end)
{
    for (; first < end; first++)
        if (first->pairs && first->pairs < hwt_pairs_needed(0))
            return true;
    return false;
}

/*
 * The answer in a sentence: by elapsed time and, where that does not settle it, by the next best.
 * Returns the comparison that it starts from, or NULL.
 */
static const hwt_comparison *view_answer(hwt_view *view, const hwt_results *results, size_t index,
                                         const hwt_pair_labels *labels)
{
    const hwt_comparison *first = &results->comparisons[index];
    const hwt_comparison *end = &results->comparisons[hwt_end_of_pair(results, index)];
    static const char *const events[] = {"wall-time", "task-clock", "cycles", "instructions", NULL};
    const hwt_comparison *leading = NULL;
    char answer[1024] = "";
    hwt_style style = HWT_BOLD;
    for (size_t i = 0; i < HWT_LENGTH(events); i++) {
        const hwt_comparison *c = find_event(first, end, events[i]);
        if (!c || (leading && (!events[i] || c->verdict == HWT_INCONCLUSIVE)))
            continue;
        hwt_append(answer, sizeof answer, "%s", leading ? ", but " : "");
        append_verdict(answer, sizeof answer, c);
        leading = leading ? leading : c;
        style = c->verdict == HWT_WORSE ? HWT_RED : c->verdict == HWT_BETTER ? HWT_GREEN : HWT_BOLD;
        if (c->verdict != HWT_INCONCLUSIVE)
            break;
    }
    hwt_section section = {.kind = "answer", .id = index};
    if (leading)
        hwt_section_note(&section, style, "Answer:", "against %s, %s %s.", labels->baseline,
                         labels->candidate, answer);
    else if (has_too_few_runs(first, end))
        hwt_section_note(&section, style,
                         "Answer:", "too few runs to judge %s against %s. Give -r %zu or more.",
                         labels->candidate, labels->baseline, hwt_pairs_needed(0));
    hwt_view_add(view, &section);
    return leading;
}

/* The tables of a scan scroll away, so its answers are gathered at the end, unless it is ranked. */
void view_changes(hwt_view *view, const hwt_results *results)
{
    hwt_arena *arena = &view->notes.arena;
    command_index commands = {.is_diff = hwt_is_diff(results)};
    commands.items = (const hwt_measurement **)hwt_arena_array(arena, results->measurements.count,
                                                               sizeof(const hwt_measurement *));
    const hwt_comparison **answers = (const hwt_comparison **)hwt_arena_array(
        arena, results->comparison_count, sizeof(const hwt_comparison *));
    if (!commands.items || !answers)
        return;
    for (size_t i = 0; i < results->measurements.count; i++)
        if (results->measurements.items[i].kind == HWT_COMMAND)
            commands.items[commands.count++] = &results->measurements.items[i];
    part_index parts = index_parts(results, arena);
    bool has_digest = !view->is_complete && needs_digest(results);
    size_t count = 0;
    for (size_t first = 0; first < results->comparison_count;
         first = hwt_end_of_pair(results, first)) {
        pair p = find_pair(&commands, &parts, &results->comparisons[first]);
        /* A digest has no place for metrics. */
        if (has_digest && !has_metrics(&p))
            continue;
        hwt_section section = hwt_pair_section(results, first, &p.labels, &view->notes);
        add_metric_rows(&section.table, &p);
        explain_estimates(&section, results, view->is_complete);
        hwt_view_add(view, &section);
        const hwt_comparison *answer =
            has_digest ? NULL : view_answer(view, results, first, &p.labels);
        if (!has_digest)
            view_causes(view, results, first);
        if (answer && (!count || strcmp(answers[0]->event, answer->event) == 0))
            answers[count++] = answer;
    }
    if (has_digest)
        view_digests(view, results);
    enum { EXPLAINED_AFTER_DIGEST = 5 };
    for (size_t first = 0, shown = 0;
         has_digest && first < results->comparison_count && shown < EXPLAINED_AFTER_DIGEST;
         first = hwt_end_of_pair(results, first))
        shown += view_causes(view, results, first) > 0;
    if (count > 1 && !has_ranking(results)) {
        hwt_section section = candidates_section(results, answers, count, answers[0]->event);
        hwt_view_add(view, &section);
    }
}
