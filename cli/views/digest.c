#include "views/digest.h"

#include "results/compare.h"
#include "text/comparisons.h"

#include <math.h>
#include <string.h>

enum { DIGEST_ROWS = 10 };

typedef struct digest {
    const hwt_comparison *rows[DIGEST_ROWS];
    size_t row_count;
} digest;

bool needs_digest(const hwt_results *results)
{
    enum { MOST_PAIRS_IN_FULL = 3 };
    size_t next = 0;
    for (size_t i = 0; i < MOST_PAIRS_IN_FULL && next < results->comparison_count; i++)
        next = hwt_end_of_pair(results, next);
    return next < results->comparison_count &&
           (hwt_is_diff(results) || hwt_compares_regions(results));
}

hwt_section candidates_section(const hwt_results *results, const hwt_comparison *const *rows,
                               size_t count, const char *title)
{
    hwt_section section = {.kind = "candidate"};
    hwt_cell corner = {.text = title, .kind = HWT_CELL_NAME, .style = HWT_BOLD};
    size_t commands = 0;
    for (size_t i = 0; i < results->measurements.count; i++)
        commands += results->measurements.items[i].kind == HWT_COMMAND;
    static const hwt_pair_labels of_two = {"A", "B"}, of_many = {"first", "each"};
    if (count)
        section.table = hwt_change_table(corner, rows[0], commands > 2 ? &of_many : &of_two);
    for (size_t i = 0; i < count; i++)
        hwt_add_change_row(&section.table, rows[i]->candidate, results,
                           (size_t)(rows[i] - results->comparisons));
    return section;
}

/* Worse comes before better, so that a regression is never crowded out by improvements. */
static bool outranks(const hwt_comparison *a, const hwt_comparison *b)
{
    if (a->verdict != b->verdict)
        return a->verdict > b->verdict;
    return !isnan(a->change.value) && !(fabs(a->change.value) <= fabs(b->change.value));
}

static void offer_row(digest *d, const hwt_comparison *c)
{
    size_t place = d->row_count;
    d->row_count += d->row_count < DIGEST_ROWS;
    for (; place > 0 && outranks(c, d->rows[place - 1]); place--)
        if (place < DIGEST_ROWS)
            d->rows[place] = d->rows[place - 1];
    if (place < DIGEST_ROWS)
        d->rows[place] = c;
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

static void view_digest(hwt_view *view, const hwt_results *results, const hwt_comparison *first)
{
    digest d = {0};
    size_t left[HWT_WORSE + 1] = {0};
    bool is_simulated = false;
    for (const hwt_comparison *c = first; c < results->comparisons + results->comparison_count;
         c++) {
        if (strcmp(c->event, first->event) != 0 || hwt_comparison_is_blank(c))
            continue;
        is_simulated |= c->status == HWTALLY_SIMULATED;
        left[c->verdict]++;
        if (c->verdict != HWT_SAME)
            offer_row(&d, c);
    }
    for (size_t i = 0; i < d.row_count; i++)
        left[d.rows[i]->verdict]--;
    char rest[128] = "", title[HWT_MAX_EVENT_NAME + 16];
    for (size_t verdict = HWT_LENGTH(left); verdict-- > 0;)
        if (left[verdict])
            hwt_append(rest, sizeof rest, "%s%zu %s", *rest ? ", " : "", left[verdict],
                       hwt_verdict_name((hwt_verdict)verdict));
    hwt_format(title, sizeof title, "%s%s", first->event, is_simulated ? ", simulated" : "");
    hwt_section section = candidates_section(results, d.rows, d.row_count, title);
    if (*rest && d.row_count)
        hwt_section_note(&section, HWT_PLAIN, "Not shown:", "%s", rest);
    else if (*rest)
        hwt_section_note(&section, HWT_PLAIN, "", "%s: %s", title, rest);
    hwt_view_add(view, &section);
}

void view_digests(hwt_view *view, const hwt_results *results)
{
    for (size_t i = 0; i < results->comparison_count; i++) {
        if (is_first_of_event(results->comparisons, i))
            view_digest(view, results, &results->comparisons[i]);
        hwt_notes_add_comparison(&view->notes, &results->comparisons[i]);
    }
}
