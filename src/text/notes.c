#include "text/notes.h"

#include "text/quantity.h"

#include <math.h>
#include <string.h>

enum { NAMES_SHOWN = 8, NAMES_SIZE = 2400 };

/* Beside the statuses, for doubts about a formula and comparisons that cannot be made. */
enum { CAVEAT = HWTALLY_PARTIAL + 1, NO_VERDICT };

typedef struct hwt_note {
    uint32_t status;
    const char *reason, *remedy;
    hwt_strings names;
} note;

static void add_to_notes(hwt_notes *notes, note wanted, const char *name)
{
    if (!wanted.reason || wanted.status == HWTALLY_EXACT)
        return;
    size_t i = 0;
    while (i < notes->count && !(notes->items[i].status == wanted.status &&
                                 hwt_same_text(notes->items[i].reason, wanted.reason) &&
                                 hwt_same_text(notes->items[i].remedy, wanted.remedy)))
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
    hwt_strings_add_once(&notes->arena, &notes->items[i].names, name);
}

static bool repeats_an_event(const hwt_measurement *measurement, const hwtally_metric *metric)
{
    for (size_t i = 0; i < measurement->event_count; i++)
        if (metric->reason && hwt_same_text(measurement->events[i].reason, metric->reason))
            return true;
    return false;
}

bool hwt_metric_lacks_input(const hwt_measurement *measurement, const hwtally_metric *metric)
{
    return metric->status == HWTALLY_UNAVAILABLE && repeats_an_event(measurement, metric);
}

void hwt_notes_add(hwt_notes *notes, const hwt_tally *tally)
{
    add_to_notes(notes, (note){tally->status, tally->reason, tally->remedy, {0}}, tally->name);
}

/* A region's cells have no room for the mark that hwt_tally_mark puts beside other values. */
static void note_user_only(hwt_notes *notes, const hwt_measurement *region)
{
    char reason[NAMES_SIZE] = "";
    for (size_t i = 0; i < region->event_count; i++)
        if (hwt_is_user_only_unasked(&region->events[i]) &&
            region->events[i].status != HWTALLY_SIMULATED)
            hwt_append(reason, sizeof reason, "%s%s",
                       *reason ? ", " : "user only: the kernel's work is left out of ",
                       region->events[i].name);
    if (*reason)
        add_to_notes(notes, (note){CAVEAT, reason, NULL, {0}}, region->name);
}

void hwt_notes_gather(hwt_notes *notes, const hwt_measurement *measurement)
{
    if (measurement->kind == HWT_REGION)
        note_user_only(notes, measurement);
    for (size_t i = 0; i < measurement->event_count; i++)
        hwt_notes_add(notes, &measurement->events[i]);
    for (size_t i = 0; i < measurement->metric_count; i++) {
        const hwtally_metric *metric = &measurement->metrics[i];
        if (!repeats_an_event(measurement, metric))
            add_to_notes(notes, (note){metric->status, metric->reason, metric->remedy, {0}},
                         metric->name);
        if (metric->status != HWTALLY_UNAVAILABLE)
            add_to_notes(notes, (note){CAVEAT, metric->caveat, NULL, {0}}, metric->name);
    }
    hwt_notes_gather_warnings(notes, &measurement->warnings);
}

void hwt_notes_gather_warnings(hwt_notes *notes, const hwt_strings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        hwt_add_warning_from(&notes->arena, &notes->warnings, NULL, warnings->items[i]);
}

/* A value's own reason is given, with its remedy, by the measurement that it belongs to. */
void hwt_notes_add_comparison(hwt_notes *notes, const hwt_comparison *comparison)
{
    for (size_t i = 0; i < notes->count; i++)
        if (notes->items[i].status != NO_VERDICT &&
            hwt_same_text(notes->items[i].reason, comparison->reason))
            return;
    bool has_interval = !isnan(comparison->change.low);
    add_to_notes(
        notes,
        (note){has_interval ? comparison->status : NO_VERDICT, comparison->reason, NULL, {0}},
        comparison->event);
}

static const char *const status_labels[] = {[HWTALLY_UNAVAILABLE] = "Unavailable:",
                                            [HWTALLY_ESTIMATED] = "Estimated:",
                                            [HWTALLY_SIMULATED] = "Simulated:",
                                            [HWTALLY_PARTIAL] = "Partial:",
                                            [CAVEAT] = "Note on:",
                                            [NO_VERDICT] = "No verdict on:"};

static void list_names(const note *n, char names[NAMES_SIZE])
{
    size_t shown = n->names.count > NAMES_SHOWN + 1 ? NAMES_SHOWN : n->names.count;
    names[0] = '\0';
    for (size_t i = 0; i < shown; i++)
        hwt_append(names, NAMES_SIZE, "%s%s", i ? ", " : "", n->names.items[i]);
    if (shown < n->names.count)
        hwt_append(names, NAMES_SIZE, " and %zu more", n->names.count - shown);
}

void hwt_notes_visit(const hwt_notes *notes, hwt_note_visitor *visit, void *context)
{
    for (size_t i = 0; i < notes->count; i++) {
        char names[NAMES_SIZE];
        list_names(&notes->items[i], names);
        visit(context, status_labels[notes->items[i].status], names, notes->items[i].reason);
    }
    for (size_t i = 0; i < notes->warnings.count; i++)
        visit(context, "Warning:", notes->warnings.items[i], NULL);
}

static void print_note(const note *n, const hwt_terminal *term)
{
    char label[32], names[NAMES_SIZE];
    hwt_format(label, sizeof label, "  %s ", status_labels[n->status]);
    list_names(n, names);
    hwt_paragraph(term, HWT_YELLOW, label, "%s", names);
    hwt_paragraph(term, HWT_DIM, "    why: ", "%s", n->reason);
    if (n->remedy)
        hwt_paragraph(term, HWT_DIM, "    fix: ", "%s", n->remedy);
    putc('\n', term->out);
}

void hwt_notes_print(hwt_notes *notes, const hwt_terminal *term)
{
    for (size_t i = 0; i < notes->count; i++)
        print_note(&notes->items[i], term);
    for (size_t i = 0; i < notes->warnings.count; i++)
        hwt_paragraph(term, HWT_YELLOW, "  Warning: ", "%s", notes->warnings.items[i]);
    if (notes->warnings.count)
        putc('\n', term->out);
    if (notes->arena.failed)
        fputs("  (memory ran out, so some notes are missing)\n", term->out);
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
