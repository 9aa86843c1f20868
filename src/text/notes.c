#include "text/notes.h"

#include "text/view.h"

#include <math.h>
#include <string.h>

enum { NAMES_SHOWN = 8, NAMES_SIZE = 2400 };

/* Beside the statuses, for doubts about a formula and comparisons that cannot be made. */
enum { CAVEAT = HWTALLY_PARTIAL + 1, NO_VERDICT };

typedef struct hwt_note {
    uint32_t status;
    const char *reason, *remedy;
    hwt_strings names;
    size_t unlisted; /* regions past those whose names are kept */
    bool is_of_regions;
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
    /* Each region comes once, and there can be too many to search. */
    if (wanted.is_of_regions && notes->items[i].names.count > NAMES_SHOWN)
        notes->items[i].unlisted++;
    else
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
    add_to_notes(notes,
                 (note){.status = tally->status, .reason = tally->reason, .remedy = tally->remedy},
                 tally->name);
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
        add_to_notes(notes, (note){.status = CAVEAT, .reason = reason, .is_of_regions = true},
                     region->name);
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
            add_to_notes(notes,
                         (note){.status = metric->status,
                                .reason = metric->reason,
                                .remedy = metric->remedy},
                         metric->name);
        if (metric->status != HWTALLY_UNAVAILABLE)
            add_to_notes(notes, (note){.status = CAVEAT, .reason = metric->caveat}, metric->name);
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
    uint32_t status = isnan(comparison->change.low)         ? NO_VERDICT
                      : comparison->status == HWTALLY_EXACT ? CAVEAT
                                                            : comparison->status;
    add_to_notes(notes, (note){.status = status, .reason = comparison->reason}, comparison->event);
}

static const char *const status_labels[] = {[HWTALLY_UNAVAILABLE] = "Unavailable:",
                                            [HWTALLY_ESTIMATED] = "Estimated:",
                                            [HWTALLY_SIMULATED] = "Simulated:",
                                            [HWTALLY_PARTIAL] = "Partial:",
                                            [CAVEAT] = "Note on:",
                                            [NO_VERDICT] = "No verdict on:"};

static void list_names(const note *n, char names[NAMES_SIZE])
{
    size_t count = n->names.count + n->unlisted,
           shown = count > NAMES_SHOWN + 1 ? NAMES_SHOWN : count;
    names[0] = '\0';
    for (size_t i = 0; i < shown; i++)
        hwt_append(names, NAMES_SIZE, "%s%s", i ? ", " : "", n->names.items[i]);
    if (shown < count)
        hwt_append(names, NAMES_SIZE, " and %zu more", count - shown);
}

static void view_note(hwt_view *view, const note *n)
{
    char names[NAMES_SIZE];
    list_names(n, names);
    hwt_section section = {.kind = "note"};
    hwt_section_note(&section, HWT_YELLOW, status_labels[n->status], "%s", names);
    hwt_section_line(&section, (hwt_line){HWT_LINE_NOTE, HWT_DIM, "why:", n->reason, NULL, true});
    if (n->remedy)
        hwt_section_line(&section,
                         (hwt_line){HWT_LINE_NOTE, HWT_DIM, "fix:", n->remedy, NULL, true});
    hwt_view_add(view, &section);
}

void hwt_view_notes(hwt_view *view)
{
    hwt_notes *notes = &view->notes;
    for (size_t i = 0; i < notes->count; i++)
        view_note(view, &notes->items[i]);
    hwt_section section = {.kind = "warning"};
    for (size_t i = 0; i < notes->warnings.count; i++)
        hwt_section_note(&section, HWT_YELLOW, "Warning:", "%s", notes->warnings.items[i]);
    if (notes->arena.failed)
        hwt_section_note(&section, HWT_PLAIN, "", "(memory ran out, so some notes are missing)");
    hwt_view_add(view, &section);
    view->has_failed |= notes->arena.failed;
    hwt_arena_free(&notes->arena);
    *notes = (hwt_notes){0};
}

void hwt_notes_print(hwt_notes *notes, const hwt_terminal *term)
{
    hwt_view view = hwt_terminal_view(*term);
    view.notes = *notes;
    hwt_view_notes(&view);
    *notes = view.notes;
}
