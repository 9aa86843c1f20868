/* Results as Markdown, for a pull request or a job's summary. */
#include "formats/exports.h"
#include "results/compare.h"
#include "text/comparisons.h"
#include "text/grid.h"
#include "views/summary.h"

#include <math.h>
#include <string.h>

/* Anything that Markdown, HTML or a forge could act on is escaped. */
static void put_text(FILE *out, const char *text)
{
    for (const char *start = text; *text;) {
        char shown[HWT_PRINTABLE_SIZE];
        bool may_start_list = text == start || hwt_is_digit(*start);
        bool may_start_link = text - start >= 3 && strncmp(text - 3, "www.", 4) == 0;
        text += hwt_printable_character(shown, text);
        for (const char *c = shown; *c; c++) {
            if (strchr("<>&", *c))
                fputs(*c == '<' ? "&lt;" : *c == '>' ? "&gt;" : "&amp;", out);
            else if (strchr("\\`*_{}[]|~#!$@:", *c) || may_start_link ||
                     (may_start_list && strchr("-+=.)", *c)))
                fprintf(out, "\\%c", *c);
            else
                putc(*c, out);
        }
    }
}

static void put_cell(FILE *out, const char *text)
{
    fputs("| ", out);
    put_text(out, text);
    putc(' ', out);
}

/* Text of our own, such as numbers, needs no escaping but for the marks before it. */
static void put_plain_cell(FILE *out, const char *text)
{
    fprintf(out, "| %s%s ", *text == '~' || *text == '>' ? "\\" : "", text);
}

static void put_rule(FILE *out, size_t right_aligned, size_t left_aligned_after)
{
    fputs("|\n|:--", out);
    for (size_t i = 0; i < right_aligned + left_aligned_after; i++)
        fputs(i < right_aligned ? "|--:" : "|:--", out);
    fputs("|\n", out);
}

static void put_heading(FILE *out, const char *first, const char *joint, const char *second)
{
    fputs("### ", out);
    put_text(out, first);
    fputs(joint, out);
    put_text(out, second);
    fputs("\n\n", out);
}

static void put_change_titles(FILE *out, const char *first, bool is_diff)
{
    fprintf(out, "| %s | %s | %s | Change | 95%% interval | Verdict ", first,
            is_diff ? "Old" : "Baseline", is_diff ? "New" : "Candidate");
    put_rule(out, 4, 1);
}

static void write_change_row(FILE *out, const char *label, const hwt_comparison *c)
{
    const char *emphasis = c->verdict == HWT_BETTER || c->verdict == HWT_WORSE ? "**" : "";
    const double values[] = {c->baseline_value, c->candidate_value};
    bool has_ratio = !isnan(c->change.value), is_exact = c->status == HWTALLY_EXACT;
    put_cell(out, label);
    for (size_t i = 0; i < HWT_LENGTH(values); i++) {
        hwt_quantity value = hwt_quantity_of(values[i], c->unit);
        put_plain_cell(out, hwt_marked_cell(value.number, value.unit, HWTALLY_EXACT).text);
    }
    fprintf(out, "| %s%s%s | %s | %s%s%s%s%s |\n", emphasis,
            hwt_change_text(c->change.value).number, emphasis, hwt_interval_text(c->change).number,
            emphasis, has_ratio ? hwt_verdict_name(c->verdict) : "no ratio", emphasis,
            is_exact ? "" : ", ", is_exact ? "" : hwtally_status_name(c->status));
}

static void write_pair(FILE *out, const hwt_results *results, size_t first_index)
{
    const hwt_comparison *first = &results->comparisons[first_index];
    const hwt_comparison *end = &results->comparisons[hwt_end_of_pair(results, first_index)];
    bool is_diff = strcmp(first->baseline, first->candidate) == 0;
    put_heading(out, first->candidate, is_diff ? "" : " against ", is_diff ? "" : first->baseline);
    put_change_titles(out, "Event", is_diff);
    for (const hwt_comparison *c = first; c < end; c++)
        if (!hwt_comparison_is_blank(c))
            write_change_row(out, c->event, c);
    hwt_metric_pair metric;
    for (size_t i = 0; hwt_metric_pair_at(results, first, i, &metric); i++) {
        put_cell(out, metric.candidate->name);
        put_plain_cell(out, hwt_metric_cell(metric.baseline).text);
        put_plain_cell(out, hwt_metric_cell(metric.candidate).text);
        fprintf(out, "| %s | | |\n", hwt_change_text(metric.change).number);
    }
    putc('\n', out);
}

static void write_digests(FILE *out, const hwt_results *results)
{
    for (size_t cursor = 0, first; hwt_next_pair_with_metrics(results, &cursor, &first);)
        write_pair(out, results, first);
    hwt_digest digest;
    for (size_t cursor = 0; hwt_next_digest(results, &cursor, &digest);) {
        put_heading(out, digest.event, digest.is_simulated ? ", simulated" : "", "");
        if (digest.row_count)
            put_change_titles(out, "Name", hwt_is_diff(results));
        for (size_t i = 0; i < digest.row_count; i++)
            write_change_row(out, digest.rows[i]->candidate, digest.rows[i]);
        fputs(digest.row_count ? "\n" : "", out);
        if (*digest.rest)
            fprintf(out, "%s%s.\n\n", digest.row_count ? "Not shown: " : "", digest.rest);
    }
}

static void write_event_row(FILE *out, const hwt_measurement *m, const hwt_tally *tally)
{
    char mark[96];
    hwt_tally_mark(mark, sizeof mark, tally);
    put_cell(out, tally->name);
    run_summary runs = summarise_runs(tally->runs, tally->run_count);
    if (m->kind == HWT_BENCHMARK) {
        hwt_estimate median = hwt_typical_value(m, tally);
        hwt_quantity value = hwt_quantity_of(median.value, tally->unit);
        put_plain_cell(out, hwt_marked_cell(value.number, value.unit, HWTALLY_EXACT).text);
        if (isnan(median.low))
            put_plain_cell(out, "");
        else
            fprintf(out, "| %s to %s ",
                    hwt_quantity_like(median.low, tally->unit, median.value).number,
                    hwt_quantity_like(median.high, tally->unit, median.value).number);
    } else {
        hwt_quantity value = hwt_tally_quantity(tally);
        put_plain_cell(out, hwt_marked_cell(value.number, value.unit, HWTALLY_EXACT).text);
        fprintf(out, "| %s%s ", runs.count > 1 ? "\u00b1" : "",
                runs.count > 1
                    ? hwt_percentage(runs.mean > 0 ? runs.deviation / runs.mean : 0, 1).number
                    : "");
    }
    put_cell(out, mark);
    fputs("|\n", out);
}

static void write_single(FILE *out, const hwt_measurement *m)
{
    const char *unit;
    hwt_work_of(m, &unit);
    put_heading(out, m->name, "", "");
    if (m->kind == HWT_BENCHMARK)
        fprintf(out, "| Event | Median per %s | 95%% interval | Status ", unit);
    else
        fprintf(out, "| Event | %s | Spread | Status ", m->run_count > 1 ? "Mean" : "Value");
    put_rule(out, 2, 1);
    for (size_t i = 0; i < m->event_count; i++)
        write_event_row(out, m, &m->events[i]);
    for (size_t i = 0; i < m->metric_count; i++) {
        const hwtally_metric *metric = &m->metrics[i];
        if (i >= m->asked_metric_count && hwt_metric_lacks_input(m, metric))
            continue;
        put_cell(out, metric->name);
        hwt_quantity value = hwt_metric_quantity(metric);
        fprintf(out, "| %s%s | | %s |\n", value.number, value.unit,
                metric->status == HWTALLY_EXACT ? "" : hwtally_status_name(metric->status));
    }
    putc('\n', out);
}

static void write_regions(FILE *out, const hwt_results *results, hwt_arena *scratch)
{
    const hwt_measurement *all = results->measurements.items, *fullest = NULL;
    for (size_t i = 0; i < results->measurements.count; i++)
        if (all[i].kind == HWT_REGION && (!fullest || all[i].event_count > fullest->event_count))
            fullest = &all[i];
    if (!fullest)
        return;
    fprintf(out, "### Regions%s\n\n| Region | Calls | Threads ",
            results->machine.simulator ? ", simulated" : "");
    for (size_t e = 0; e < fullest->event_count; e++)
        put_cell(out, fullest->events[e].name);
    fputs("| Imbalance ", out);
    put_rule(out, fullest->event_count + 3, 0);
    for (size_t i = 0; i < results->measurements.count; i++) {
        const char *name = all[i].kind == HWT_REGION ? hwt_full_name(scratch, &all[i]) : NULL;
        if (!name)
            continue;
        put_cell(out, name);
        fprintf(out, "%s| %s | %s ", all[i].is_too_short ? "(too short to trust) " : "",
                hwt_whole_quantity(all[i].calls).number,
                hwt_whole_quantity(all[i].thread_count).number);
        for (size_t e = 0; e < fullest->event_count; e++) {
            const hwt_tally *tally = hwt_find_tally(&all[i], fullest->events[e].name);
            put_plain_cell(out, tally ? hwt_tally_cell(tally).text : "");
        }
        const hwtally_metric *imbalance = hwt_find_metric(&all[i], "imbalance");
        put_plain_cell(out, imbalance ? hwt_metric_cell(imbalance).text : "");
        fputs("|\n", out);
    }
    putc('\n', out);
}

static void put_item(FILE *out, const char *label, const char *text, const char *more)
{
    fprintf(out, "- %s ", label);
    put_text(out, text);
    fputs(more ? ": " : "", out);
    put_text(out, more ? more : "");
    putc('\n', out);
}

static void write_note(void *out, const char *label, const char *names, const char *reason)
{
    put_item(out, label, names, reason);
}

static void write_notes(FILE *out, const hwt_results *results, hwt_arena *scratch)
{
    hwt_notes notes = {0};
    for (size_t i = 0; i < results->measurements.count; i++)
        hwt_notes_gather(&notes, &results->measurements.items[i]);
    for (size_t i = 0; i < results->comparison_count; i++)
        hwt_notes_add_comparison(&notes, &results->comparisons[i]);
    hwt_notes_gather_warnings(&notes, &results->warnings);
    for (size_t i = 0; i < results->added.count; i++)
        put_item(out, "Added:", results->added.items[i], NULL);
    for (size_t i = 0; i < results->gone.count; i++)
        put_item(out, "Gone:", results->gone.items[i], NULL);
    hwt_notes_visit(&notes, write_note, out);
    put_item(out, "Measured by hwtally on", results->machine.cpu, results->machine.os);
    scratch->failed |= notes.arena.failed;
    hwt_arena_free(&notes.arena);
}

static void write_outcome(FILE *out, const hwt_results *results)
{
    if (!results->limits.count)
        return;
    fprintf(out, "**%s** with `--fail-if` ", results->outcome);
    for (size_t i = 0; i < results->limits.count; i++) {
        fputs(i ? ", " : "", out);
        put_text(out, results->limits.items[i]);
    }
    fputs("\n\n", out);
}

/* Comparisons of commands, and diffs, already show each measurement. */
void write_markdown(const export_job *job)
{
    bool is_diff = hwt_is_diff(job->results);
    write_outcome(job->out, job->results);
    for (size_t i = 0; i < job->results->measurements.count && !is_diff; i++) {
        const hwt_measurement *m = &job->results->measurements.items[i];
        if (m->kind != HWT_REGION && !hwt_is_compared_command(job->results, m))
            write_single(job->out, m);
    }
    if (!is_diff && !hwt_compares_regions(job->results))
        write_regions(job->out, job->results, job->scratch);
    if (hwt_needs_digest(job->results))
        write_digests(job->out, job->results);
    else
        for (size_t i = 0; i < job->results->comparison_count; i = hwt_end_of_pair(job->results, i))
            write_pair(job->out, job->results, i);
    write_notes(job->out, job->results, job->scratch);
}
