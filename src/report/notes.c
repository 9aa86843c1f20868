#include "report/notes.h"

#include "report/quantity.h"

#include <string.h>

enum { NAMES_SHOWN = 8 };

/* Beside the statuses, for doubts about a formula. */
enum { CAVEAT = HWTALLY_PARTIAL + 1 };

typedef struct hwt_note {
    uint32_t status;
    const char *reason, *remedy;
    hwt_strings names;
} note;

static bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static void add_once(hwt_arena *arena, hwt_strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (same_text(list->items[i], text))
            return;
    hwt_strings_add(arena, list, text);
}

static void add(hwt_notes *notes, note wanted, const char *name)
{
    if (!wanted.reason || wanted.status == HWTALLY_EXACT)
        return;
    size_t i = 0;
    while (i < notes->count && !(notes->items[i].status == wanted.status &&
                                 same_text(notes->items[i].reason, wanted.reason) &&
                                 same_text(notes->items[i].remedy, wanted.remedy)))
        i++;
    if (i == notes->count) {
        note *items = hwt_arena_grow(&notes->arena, notes->items, notes->count, sizeof *items);
        if (!items)
            return;
        notes->items = items;
        wanted.reason = hwt_arena_copy(&notes->arena, wanted.reason);
        wanted.remedy = hwt_arena_copy(&notes->arena, wanted.remedy);
        if (notes->arena.failed)
            return;
        items[notes->count++] = wanted;
    }
    add_once(&notes->arena, &notes->items[i].names, name);
}

static bool repeats_an_event(const hwt_measurement *measurement, const hwtally_metric *metric)
{
    for (size_t i = 0; i < measurement->event_count; i++)
        if (metric->reason && same_text(measurement->events[i].reason, metric->reason))
            return true;
    return false;
}

bool hwt_metric_lacks_input(const hwt_measurement *measurement, const hwtally_metric *metric)
{
    return metric->status == HWTALLY_UNAVAILABLE && repeats_an_event(measurement, metric);
}

void hwt_notes_add(hwt_notes *notes, const hwt_tally *tally)
{
    add(notes, (note){tally->status, tally->reason, tally->remedy, {0}}, tally->name);
}

void hwt_notes_gather(hwt_notes *notes, const hwt_measurement *measurement)
{
    for (size_t i = 0; i < measurement->event_count; i++)
        hwt_notes_add(notes, &measurement->events[i]);
    for (size_t i = 0; i < measurement->metric_count; i++) {
        const hwtally_metric *metric = &measurement->metrics[i];
        if (!repeats_an_event(measurement, metric))
            add(notes, (note){metric->status, metric->reason, metric->remedy, {0}}, metric->name);
        if (metric->status != HWTALLY_UNAVAILABLE)
            add(notes, (note){CAVEAT, metric->caveat, NULL, {0}}, metric->name);
    }
    for (size_t i = 0; i < measurement->warnings.count; i++)
        add_once(&notes->arena, &notes->warnings, measurement->warnings.items[i]);
}

static void print_note(const note *n, const hwt_page *page)
{
    static const char *const labels[] = {[HWTALLY_UNAVAILABLE] = "  Unavailable: ",
                                         [HWTALLY_ESTIMATED] = "  Estimated: ",
                                         [HWTALLY_SIMULATED] = "  Simulated: ",
                                         [HWTALLY_PARTIAL] = "  Partial: ",
                                         [CAVEAT] = "  Note on: "};
    char names[2400] = "";
    size_t shown = n->names.count > NAMES_SHOWN + 1 ? NAMES_SHOWN : n->names.count;
    for (size_t i = 0; i < shown; i++)
        hwt_append(names, sizeof names, "%s%s", i ? ", " : "", n->names.items[i]);
    if (shown < n->names.count)
        hwt_append(names, sizeof names, " and %zu more", n->names.count - shown);
    hwt_paragraph(page, HWT_YELLOW, labels[n->status], "%s", names);
    hwt_paragraph(page, HWT_DIM, "    why: ", "%s", n->reason);
    if (n->remedy)
        hwt_paragraph(page, HWT_DIM, "    fix: ", "%s", n->remedy);
    putc('\n', page->out);
}

void hwt_notes_print(hwt_notes *notes, const hwt_page *page)
{
    for (size_t i = 0; i < notes->count; i++)
        print_note(&notes->items[i], page);
    for (size_t i = 0; i < notes->warnings.count; i++)
        hwt_paragraph(page, HWT_YELLOW, "  Warning: ", "%s", notes->warnings.items[i]);
    if (notes->warnings.count)
        putc('\n', page->out);
    if (notes->arena.failed)
        fputs("  (memory ran out, so some notes are missing)\n", page->out);
    hwt_arena_free(&notes->arena);
    *notes = (hwt_notes){0};
}

/* Rounding must not make it look as if all of the time was covered, or none. */
static void append_coverage(char *out, size_t size, double coverage)
{
    if (coverage < 0.01 || coverage > 0.99)
        hwt_append(out, size, " from %s", coverage < 0.01 ? "<1%" : ">99%");
    else
        hwt_append(out, size, " from %s", hwt_percentage(coverage, 0).number);
}

void hwt_tally_mark(char *out, size_t size, const hwt_tally *tally)
{
    out[0] = '\0';
    if (tally->status == HWTALLY_UNAVAILABLE)
        return;
    if (tally->status != HWTALLY_EXACT)
        hwt_copy(out, size, hwtally_status_name(tally->status));
    if (tally->status == HWTALLY_ESTIMATED && tally->coverage < 1)
        append_coverage(out, size, tally->coverage);
    if (hwt_is_user_only_unasked(tally))
        hwt_append(out, size, "%suser only", *out ? ", " : "");
}
