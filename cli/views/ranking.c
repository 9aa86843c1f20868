#include "views/ranking.h"

#include "base/map.h"
#include "metrics/derived.h"
#include "results/compare.h"
#include "text/cells.h"
#include "views/changes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_RANKED = 3 };

typedef struct entry {
    const hwt_measurement *command;
    size_t place;    /* among the commands, which gives its letter */
    size_t baseline; /* the place of its baseline, or its own */
    char letter[24];
    const char *why_unranked; /* or NULL */
    hwt_comparison against_best;
} entry;

/* The commands that share a baseline. Once sorted, those that are ranked come first. */
typedef struct ranking {
    entry *items;
    size_t count, ranked;
    const char *event;
} ranking;

static entry *find_entry(const ranking *all, const hwt_map *places, const char *name)
{
    size_t place = hwt_map_get(places, hwt_hash_text(0, name));
    return place != HWT_ABSENT && strcmp(all->items[place].command->name, name) == 0
               ? &all->items[place]
               : NULL;
}

/* Only compare's commands, which have a seed, ran in the same rounds. */
static ranking list_commands(const hwt_results *results, hwt_arena *arena)
{
    ranking all = {0};
    hwt_map places = {0};
    for (size_t i = 0; results->has_seed && i < results->measurements.count; i++) {
        const hwt_measurement *m = &results->measurements.items[i];
        if (m->kind != HWT_COMMAND)
            continue;
        entry *items = hwt_arena_grow(arena, all.items, all.count, sizeof *items);
        arena->failed |= !hwt_map_put(&places, hwt_hash_text(0, m->name), all.count);
        if (arena->failed)
            break;
        all.items = items;
        items[all.count] = (entry){.command = m, .place = all.count, .baseline = all.count};
        write_letter(items[all.count].letter, sizeof items->letter, all.count);
        all.count++;
    }
    for (size_t i = 0; all.count && !arena->failed && i < results->comparison_count; i++) {
        const entry *baseline = find_entry(&all, &places, results->comparisons[i].baseline);
        entry *candidate = find_entry(&all, &places, results->comparisons[i].candidate);
        if (baseline && candidate)
            candidate->baseline = baseline->place;
    }
    hwt_map_free(&places);
    return all;
}

/* Takes the next ranking off the front of the list. Returns false if none is left. */
static bool take_ranking(ranking *rest, ranking *next)
{
    while (rest->count > 0) {
        *next = (ranking){.items = rest->items, .count = 1};
        while (next->count < rest->count && next->items[next->count].baseline == next->items->place)
            next->count++;
        rest->items += next->count;
        rest->count -= next->count;
        if (next->count >= FEWEST_RANKED)
            return true;
    }
    return false;
}

bool has_ranking(const hwt_results *results)
{
    hwt_arena arena = {0};
    ranking rest = list_commands(results, &arena), first;
    bool has_one = take_ranking(&rest, &first);
    hwt_arena_free(&arena);
    return has_one;
}

static const char *why_unranked(const hwt_measurement *m, const char *event)
{
    const hwt_tally *tally = hwt_find_tally(m, event);
    return m->timed_out                                    ? "timed out"
           : m->has_failed || hwt_first_failed_run(m) >= 0 ? "failed"
           : !tally || !tally->divisor                     ? "unavailable"
           : tally->status == HWTALLY_PARTIAL              ? "partial"
                                                           : NULL;
}

static int order_of(double a, double b)
{
    return isnan(a) || isnan(b) ? !isnan(b) - !isnan(a) : (a > b) - (a < b);
}

static int compare_entries(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    int order = order_of(a->against_best.change.value, b->against_best.change.value);
    if (!order)
        order = order_of(a->against_best.candidate_value, b->against_best.candidate_value);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

/* Pairs each command's runs with those of the first in the list. */
static void compare_with_first(const ranking *r, double threshold, hwt_view *view)
{
    const hwt_compare_options how = {"", "", true, threshold, .ranked_count = r->ranked};
    hwt_measurement first = *r->items->command;
    hwt_tally tally = *hwt_find_tally(&first, r->event);
    first.events = &tally;
    first.event_count = 1;
    hwt_results scratch = {0};
    for (size_t i = 0; i < r->ranked && !scratch.arena.failed; i++) {
        hwt_compare(&scratch, &first, r->items[i].command, &how);
        if (scratch.comparison_count <= i)
            break;
        const hwt_comparison *c = &scratch.comparisons[i];
        r->items[i].against_best = (hwt_comparison){.event = r->event,
                                                    .unit = c->unit,
                                                    .baseline_value = c->baseline_value,
                                                    .candidate_value = c->candidate_value,
                                                    .change = c->change,
                                                    .verdict = c->verdict,
                                                    .status = c->status,
                                                    .pairs = c->pairs};
    }
    view->has_failed |= scratch.arena.failed;
    hwt_arena_free(&scratch.arena);
}

/* The order starts from the medians. Paired changes then correct it, but can go in a circle. */
static void put_in_order(ranking *r, double threshold, hwt_view *view)
{
    enum { MOST_TRIES = 3 };
    for (entry *e = r->items; e < r->items + r->count; e++) {
        e->why_unranked = why_unranked(e->command, r->event);
        e->against_best = (hwt_comparison){.candidate_value = NAN, .change.value = NAN};
        if (e->why_unranked)
            continue;
        e->against_best.candidate_value =
            hwt_typical_value(e->command, hwt_find_tally(e->command, r->event)).value;
        e->against_best.change.value = 0;
        r->ranked++;
    }
    qsort(r->items, r->count, sizeof *r->items, compare_entries);
    for (int tries = 1; r->ranked > 0; tries++) {
        compare_with_first(r, threshold, view);
        qsort(r->items + 1, r->ranked - 1, sizeof *r->items, compare_entries);
        if (tries == MOST_TRIES || r->ranked < 2 || !(r->items[1].against_best.change.value < 0))
            break;
        qsort(r->items, 2, sizeof *r->items, compare_entries);
    }
}

/* The first command that is not surely worse than the best; NULL if the best has won. */
static const entry *find_rival(const ranking *r)
{
    for (size_t i = 1; i < r->ranked; i++)
        if (r->items[i].against_best.verdict != HWT_WORSE)
            return &r->items[i];
    return NULL;
}

static void describe_winner(char *out, size_t size, const ranking *r)
{
    const entry *best = r->items, *second = best + 1;
    const hwt_comparison *c = &second->against_best;
    hwt_format(out, size, "the winner is %s, '%.300s'. The next best, %s, ", best->letter,
               best->command->name, second->letter);
    append_verdict(out, size, c);
}

static void describe_tie(char *out, size_t size, const ranking *r, const entry *rival)
{
    const hwt_comparison *c = &rival->against_best;
    size_t needed = hwt_pairs_needed(r->ranked);
    if (isnan(c->change.low) && c->pairs < needed) {
        hwt_format(out, size, "too few runs to name the best of %zu. Give -r %zu or more",
                   r->ranked, needed + needed % 2);
        return;
    }
    bool is_second = rival == r->items + 1;
    hwt_format(out, size, "there is no winner. %s%s and %s%s ", is_second ? "The best two, " : "",
               r->items->letter, rival->letter, is_second ? "," : "");
    append_verdict_of_both(out, size, c);
}

static void add_answer(hwt_section *section, const ranking *r)
{
    char answer[1024] = "fewer than two of the commands can be ranked";
    const entry *rival = find_rival(r);
    if (rival)
        describe_tie(answer, sizeof answer, r, rival);
    else if (r->ranked > 1)
        describe_winner(answer, sizeof answer, r);
    hwt_section_note(section, r->ranked > 1 && !rival ? HWT_GREEN : HWT_BOLD, "Answer:", "%s%s.",
                     r->ranked > 1 && r->ranked < r->count ? "of those that can be ranked, " : "",
                     answer);
}

static void add_heading(hwt_section *section, const ranking *r)
{
    const hwt_strings *first = &r->items->command->parameters;
    char heading[1024];
    hwt_format(heading, sizeof heading, "Ranking by %s", r->event);
    for (size_t i = 0, shown = 0; i + 1 < first->count; i += 2) {
        bool is_shared = true;
        for (size_t other = 1; other < r->count; other++) {
            const hwt_strings *own = &r->items[other].command->parameters;
            is_shared &= i + 1 < own->count && strcmp(own->items[i + 1], first->items[i + 1]) == 0;
        }
        if (is_shared)
            hwt_append(heading, sizeof heading, ", %s%s=%s", shown++ ? "" : "at ", first->items[i],
                       first->items[i + 1]);
    }
    hwt_section_heading(section, "", heading, "");
}

static void add_row(hwt_table *table, const ranking *r, size_t index, const hwt_results *results)
{
    const entry *e = &r->items[index];
    char rank[24] = "";
    if (!e->why_unranked)
        hwt_format(rank, sizeof rank, "%zu. ", index + 1);
    size_t size = sizeof rank + sizeof e->letter + strlen(e->command->name) + 2;
    char *name = hwt_arena_array(&table->arena, size, 1);
    if (!name)
        return;
    hwt_format(name, size, "%s%s: %s", rank, e->letter, e->command->name);
    hwt_table_row_for(table, (size_t)(e->command - results->measurements.items), NULL);
    hwt_table_name(table, e->why_unranked ? HWT_DIM : HWT_PLAIN, name);
    if (e->why_unranked) {
        hwt_table_skip(table, 3);
        hwt_table_cell(table, HWT_YELLOW, "%s", e->why_unranked);
    } else if (index > 0) {
        hwt_put_change(table, &e->against_best);
    } else {
        hwt_put_compared_value(table, HWT_PLAIN, e->against_best.candidate_value,
                               e->against_best.unit);
        hwt_table_skip(table, 2);
        hwt_table_cell(table, HWT_GREEN, "%s", r->ranked > 1 && !find_rival(r) ? "winner" : "");
    }
}

static void view_ranking(hwt_view *view, const hwt_results *results, ranking *r)
{
    const hwt_tally *primary = NULL;
    for (size_t i = 0; i < r->count && !primary; i++)
        primary = hwt_primary_tally(r->items[i].command);
    if (!primary)
        return;
    r->event = primary->name;
    hwt_section section = {.kind = "ranking",
                           .id = (size_t)(r->items->command - results->measurements.items),
                           .table.layout = "lrrrl"};
    add_heading(&section, r);
    put_in_order(r, results->has_threshold ? results->threshold : HWT_DEFAULT_THRESHOLD, view);
    char against[40];
    hwt_format(against, sizeof against, "against %s", r->items->letter);
    const hwt_title titles[] = {
        {"", "command"}, {"median", NULL}, {against, NULL}, {"interval", NULL}, {"", "verdict"}};
    hwt_table_titles(&section.table, titles, HWT_LENGTH(titles));
    for (size_t i = 0; i < r->count; i++)
        add_row(&section.table, r, i, results);
    add_answer(&section, r);
    hwt_view_add(view, &section);
}

void view_rankings(hwt_view *view, const hwt_results *results)
{
    hwt_arena arena = {0};
    ranking rest = list_commands(results, &arena), next;
    while (take_ranking(&rest, &next))
        view_ranking(view, results, &next);
    view->has_failed |= arena.failed;
    hwt_arena_free(&arena);
}
