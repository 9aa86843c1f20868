#include "text/comparisons.h"

#include "results/compare.h"
#include "text/grid.h"
#include "text/table.h"

#include <math.h>
#include <string.h>

hwt_quantity hwt_change_text(double change)
{
    double size = fabs(change);
    hwt_quantity text = {.unit = ""};
    int decimals = size >= 1 ? 0 : size >= 0.0095 || size == 0 ? 1 : 2;
    if (isinf(change))
        hwt_copy(text.number, sizeof text.number, "from 0");
    else
        hwt_format(text.number, sizeof text.number, "%s%s",
                   change > 0   ? "+"
                   : change < 0 ? "-"
                                : "",
                   hwt_percentage(size, decimals).number);
    return text;
}

hwt_quantity hwt_interval_text(hwt_estimate change)
{
    hwt_quantity text = {.unit = ""};
    if (!isnan(change.low) && !isinf(change.low))
        hwt_format(text.number, sizeof text.number, "[%s, %s]", hwt_change_text(change.low).number,
                   isinf(change.high) ? "any" : hwt_change_text(change.high).number);
    return text;
}

hwt_quantity hwt_verdict_text(const hwt_comparison *c)
{
    hwt_quantity text = {.unit = ""};
    hwt_format(text.number, sizeof text.number, "%s%s", c->status == HWTALLY_ESTIMATED ? "~" : "",
               c->status == HWTALLY_PARTIAL ? "partial"
               : isnan(c->change.value)     ? "no ratio"
                                            : hwt_verdict_name(c->verdict));
    return text;
}

size_t hwt_end_of_pair(const hwt_results *results, size_t first)
{
    const hwt_comparison *all = results->comparisons;
    size_t end = first + 1;
    while (end < results->comparison_count && strcmp(all[end].baseline, all[first].baseline) == 0 &&
           strcmp(all[end].candidate, all[first].candidate) == 0 &&
           strcmp(all[end].event, all[first].event) != 0)
        end++;
    return end;
}

static const hwt_measurement *find_command(const hwt_results *results, const char *name,
                                           bool is_old)
{
    for (size_t i = 0; i < results->measurements.count; i++) {
        const hwt_measurement *m = &results->measurements.items[i];
        if (m->kind == HWT_COMMAND && m->is_old == is_old && strcmp(m->name, name) == 0)
            return m;
    }
    return NULL;
}

bool hwt_metric_pair_at(const hwt_results *results, const hwt_comparison *comparison, size_t index,
                        hwt_metric_pair *pair)
{
    const hwt_measurement *a = find_command(results, comparison->baseline, hwt_is_diff(results));
    const hwt_measurement *b = find_command(results, comparison->candidate, false);
    for (size_t i = 0; a && b && i < b->asked_metric_count; i++) {
        *pair = (hwt_metric_pair){hwt_find_metric(a, b->metrics[i].name), &b->metrics[i], NAN};
        if (!pair->baseline || index-- > 0)
            continue;
        if (pair->baseline->value > 0 && pair->baseline->status != HWTALLY_PARTIAL &&
            pair->candidate->status != HWTALLY_PARTIAL && !hwt_fault_of(a) && !hwt_fault_of(b))
            pair->change = pair->candidate->value / pair->baseline->value - 1;
        return true;
    }
    return false;
}

/* It goes by the commands, since asking each of many regions' pairs would take quadratic time. */
bool hwt_next_pair_with_metrics(const hwt_results *results, size_t *cursor, size_t *first)
{
    while (*cursor < results->measurements.count) {
        const hwt_measurement *m = &results->measurements.items[(*cursor)++];
        if (m->kind != HWT_COMMAND || m->is_old || !m->asked_metric_count)
            continue;
        hwt_metric_pair metric;
        for (*first = 0; *first < results->comparison_count; ++*first)
            if (strcmp(results->comparisons[*first].candidate, m->name) == 0 &&
                hwt_metric_pair_at(results, &results->comparisons[*first], 0, &metric))
                return true;
    }
    return false;
}

static bool is_change(const hwt_comparison *c)
{
    return c->verdict == HWT_BETTER || c->verdict == HWT_WORSE;
}

static void add_titles(hwt_table *table, const char *title, bool is_diff)
{
    const char *const titles[] = {is_diff ? "old" : "A", is_diff ? "new" : "B", "change",
                                  "95% interval"};
    hwt_table_row(table);
    hwt_table_cell(table, HWT_BOLD, "%s", title);
    for (size_t i = 0; i < HWT_LENGTH(titles); i++)
        hwt_table_cell(table, HWT_DIM, "%s", titles[i]);
}

static void add_metric_row(hwt_table *table, const hwt_metric_pair *pair)
{
    hwt_table_row(table);
    hwt_table_cell(table, HWT_PLAIN, "%s", pair->candidate->name);
    hwt_table_cell(table, HWT_PLAIN, "%s", hwt_metric_cell(pair->baseline).text);
    hwt_table_cell(table, HWT_PLAIN, "%s", hwt_metric_cell(pair->candidate).text);
    hwt_table_cell(table, HWT_DIM, "%s",
                   isnan(pair->change) ? "" : hwt_change_text(pair->change).number);
}

static void add_row(hwt_table *table, const char *label, const hwt_comparison *c)
{
    hwt_style plain = is_change(c) ? HWT_PLAIN : HWT_DIM;
    hwt_style strong = !is_change(c) ? HWT_DIM : c->verdict == HWT_BETTER ? HWT_GREEN : HWT_RED;
    hwt_table_row(table);
    hwt_table_cell(table, plain, "%s", label);
    hwt_table_cell(table, plain, "%s", hwt_brief_quantity(c->baseline_value, c->unit).number);
    hwt_table_cell(table, plain, "%s", hwt_brief_quantity(c->candidate_value, c->unit).number);
    hwt_table_cell(table, strong, "%s",
                   isnan(c->change.value) ? "" : hwt_change_text(c->change.value).number);
    hwt_table_cell(table, plain, "%s", hwt_interval_text(c->change).number);
    hwt_table_cell(table, strong, "%s", hwt_verdict_text(c).number);
}

static void print_name(const hwt_terminal *term, const char *label, const char *name)
{
    char shortened[1024];
    hwt_shorten(shortened, sizeof shortened, name, HWT_TERMINAL_WIDTH - strlen(label));
    hwt_put(term, HWT_DIM, label);
    hwt_put(term, HWT_BOLD, shortened);
    putc('\n', term->out);
}

/* A pair with one name is the same thing at two times. */
void hwt_print_pair(const hwt_terminal *term, const hwt_results *results, size_t first_index,
                    hwt_notes *notes)
{
    const hwt_comparison *first = &results->comparisons[first_index];
    const hwt_comparison *end = &results->comparisons[hwt_end_of_pair(results, first_index)];
    bool is_diff = strcmp(first->baseline, first->candidate) == 0;
    bool is_simulated = false;
    hwt_table table = {.layout = "lrrrrl"};
    add_titles(&table, "", is_diff);
    for (const hwt_comparison *c = first; c < end; c++) {
        if (!hwt_comparison_is_blank(c))
            add_row(&table, c->event, c);
        is_simulated |= c->status == HWTALLY_SIMULATED;
        hwt_notes_add_comparison(notes, c);
    }
    hwt_metric_pair metric;
    for (size_t i = 0; hwt_metric_pair_at(results, first, i, &metric); i++)
        add_metric_row(&table, &metric);
    print_name(term, is_diff ? "  " : "  A  ", first->baseline);
    if (!is_diff)
        print_name(term, "  B  ", first->candidate);
    if (is_simulated)
        hwt_paragraph(term, HWT_YELLOW, "  simulated", "%s", "");
    hwt_table_print(&table, term);
    putc('\n', term->out);
}

void hwt_print_comparisons(const hwt_terminal *term, const hwt_results *results, hwt_notes *notes)
{
    for (size_t i = 0; i < results->comparison_count; i = hwt_end_of_pair(results, i))
        hwt_print_pair(term, results, i, notes);
}

void hwt_print_candidates(const hwt_terminal *term, const hwt_comparison *const *rows, size_t count,
                          const char *title)
{
    hwt_table table = {.layout = "lrrrrl"};
    add_titles(&table, title, strcmp(rows[0]->baseline, rows[0]->candidate) == 0);
    for (size_t i = 0; i < count; i++)
        add_row(&table, rows[i]->candidate, rows[i]);
    hwt_table_print(&table, term);
}

bool hwt_needs_digest(const hwt_results *results)
{
    enum { MOST_PAIRS_IN_FULL = 3 };
    size_t next = 0;
    for (size_t i = 0; i < MOST_PAIRS_IN_FULL && next < results->comparison_count; i++)
        next = hwt_end_of_pair(results, next);
    return next < results->comparison_count &&
           (hwt_is_diff(results) || hwt_compares_regions(results));
}

/* Worse comes before better, so that a regression is never crowded out by improvements. */
static bool outranks(const hwt_comparison *a, const hwt_comparison *b)
{
    if (a->verdict != b->verdict)
        return a->verdict > b->verdict;
    return !isnan(a->change.value) && !(fabs(a->change.value) <= fabs(b->change.value));
}

static void offer_row(hwt_digest *digest, const hwt_comparison *c)
{
    size_t place = digest->row_count;
    digest->row_count += digest->row_count < HWT_DIGEST_ROWS;
    for (; place > 0 && outranks(c, digest->rows[place - 1]); place--)
        if (place < HWT_DIGEST_ROWS)
            digest->rows[place] = digest->rows[place - 1];
    if (place < HWT_DIGEST_ROWS)
        digest->rows[place] = c;
}

static bool is_first_of_event(const hwt_comparison *all, size_t index)
{
    if (hwt_comparison_is_blank(&all[index]))
        return false;
    for (size_t i = index; i-- > 0;)
        if (strcmp(all[i].event, all[index].event) == 0 && !hwt_comparison_is_blank(&all[i]))
            return false;
    return true;
}

bool hwt_next_digest(const hwt_results *results, size_t *cursor, hwt_digest *digest)
{
    const hwt_comparison *all = results->comparisons;
    while (*cursor < results->comparison_count && !is_first_of_event(all, *cursor))
        ++*cursor;
    if (*cursor == results->comparison_count)
        return false;
    *digest = (hwt_digest){.event = all[*cursor].event};
    size_t left[HWT_WORSE + 1] = {0};
    for (size_t i = (*cursor)++; i < results->comparison_count; i++) {
        if (strcmp(all[i].event, digest->event) != 0 || hwt_comparison_is_blank(&all[i]))
            continue;
        digest->is_simulated |= all[i].status == HWTALLY_SIMULATED;
        left[all[i].verdict]++;
        if (all[i].verdict != HWT_SAME)
            offer_row(digest, &all[i]);
    }
    for (size_t i = 0; i < digest->row_count; i++)
        left[digest->rows[i]->verdict]--;
    for (size_t verdict = HWT_LENGTH(left); verdict-- > 0;)
        if (left[verdict])
            hwt_append(digest->rest, sizeof digest->rest, "%s%zu %s", *digest->rest ? ", " : "",
                       left[verdict], hwt_verdict_name((hwt_verdict)verdict));
    return true;
}

void hwt_print_digests(const hwt_terminal *term, const hwt_results *results, hwt_notes *notes)
{
    for (size_t cursor = 0, first; hwt_next_pair_with_metrics(results, &cursor, &first);)
        hwt_print_pair(term, results, first, notes);
    hwt_digest digest;
    for (size_t cursor = 0; hwt_next_digest(results, &cursor, &digest);) {
        char title[HWT_MAX_EVENT_NAME + 16];
        hwt_format(title, sizeof title, "%s%s", digest.event,
                   digest.is_simulated ? ", simulated" : "");
        if (digest.row_count)
            hwt_print_candidates(term, digest.rows, digest.row_count, title);
        if (*digest.rest)
            hwt_paragraph(term, HWT_PLAIN, "  ", "%s: %s", digest.row_count ? "Not shown" : title,
                          digest.rest);
        putc('\n', term->out);
    }
    for (size_t i = 0; i < results->comparison_count; i++)
        hwt_notes_add_comparison(notes, &results->comparisons[i]);
}
