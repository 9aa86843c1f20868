#include "views/results.h"

#include "results/compare.h"
#include "text/benchmarks.h"
#include "text/region_tree.h"
#include "views/changes.h"
#include "views/measurement.h"
#include "views/ranking.h"

#include <string.h>

static void view_names(hwt_view *view, const char *kind, const char *label,
                       const hwt_strings *names)
{
    enum { NAMES_SHOWN = 20 };
    size_t shown = view->is_complete || names->count < NAMES_SHOWN ? names->count : NAMES_SHOWN;
    hwt_section section = {.kind = kind};
    for (size_t i = 0; i < shown; i++)
        hwt_section_note(&section, HWT_YELLOW, label, "%s", names->items[i]);
    if (names->count > shown)
        hwt_section_note(&section, HWT_YELLOW, label, "and %zu more", names->count - shown);
    hwt_view_add(view, &section);
}

/* What the comparisons or the tree of regions show is repeated only in a complete view. */
static void view_counts(hwt_view *view, const hwt_results *results)
{
    bool is_diff = hwt_is_diff(results), compares_regions = hwt_compares_regions(results);
    for (size_t i = 0; i < results->measurements.count; i++) {
        const hwt_measurement *m = &results->measurements.items[i];
        if (m->profile)
            continue;
        bool is_compared = is_diff || compares_regions || hwt_is_compared_command(results, m);
        if (view->is_complete || (m->kind == HWT_COMMAND && !is_compared))
            view_measurement(view, m, i);
        if (is_compared) {
            /* Comparisons show only the metrics that were asked for. */
            hwt_measurement shown = *m;
            shown.metric_count = m->asked_metric_count;
            hwt_notes_gather(&view->notes, &shown);
        }
    }
    if (!is_diff && (!compares_regions || view->is_complete))
        hwt_view_regions(view, results);
    if (!is_diff && !compares_regions && !view->is_complete)
        hwt_view_benchmarks(view, results);
}

static void view_lockstep(hwt_view *view, bool was_pinned)
{
    hwt_section section = {.kind = "lockstep"};
    hwt_section_note(
        &section, HWT_DIM, "Lockstep:",
        "the commands were alive at once and took turns%s, sharing caches and files. So "
        "each may be slower than alone, and wall time is not judged",
        was_pinned ? " on one CPU" : "");
    hwt_view_add(view, &section);
}

static void view_commits(hwt_view *view, const hwt_commits *git)
{
    hwt_section section = {.kind = "commits"};
    hwt_section_note(&section, HWT_DIM,
                     "Commits:", "%.300s is %.12s, and the working tree is %.12s%s", git->revision,
                     git->commit, git->head ? git->head : "uncommitted",
                     git->head && git->has_changes ? " with uncommitted changes" : "");
    hwt_view_add(view, &section);
}

void view_results(hwt_view *view, const hwt_results *results, const profile_options *shown)
{
    hwt_notes_gather_warnings(&view->notes, &results->warnings);
    view_counts(view, results);
    view_changes(view, results);
    if (results->git.commit)
        view_commits(view, &results->git);
    if (results->is_lockstep)
        view_lockstep(view, results->was_pinned);
    for (size_t i = 0; i < results->measurements.count; i++)
        view_profile(view, results, i, shown);
    view_names(view, "added", "Added:", &results->added);
    view_names(view, "gone", "Gone:", &results->gone);
    hwt_view_notes(view);
}

bool notes_have_code(const hwt_results *results)
{
    for (size_t i = 0; i < results->measurements.count; i++)
        if (strchr(results->measurements.items[i].name, '`'))
            return false;
    return true;
}

int print_results(FILE *out, const hwt_results *results, const profile_options *shown,
                  hwtally_error *err)
{
    hwt_view view = hwt_terminal_view(hwt_terminal_on(out));
    putc('\n', out);
    view_results(&view, results, shown);
    view_rankings(&view, results);
    fflush(out);
    return view.has_failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
}
