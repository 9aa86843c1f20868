#include "views/gate.h"

#include "events/names.h"
#include "results/compare.h"
#include "support/errors.h"
#include "text/comparisons.h"
#include "views/causes.h"

#include <math.h>
#include <string.h>

#define LIMIT_EXAMPLE "write it as --fail-if 'instructions>1%', in quotes, or the shell takes the >"

/* Returns false unless the whole text is a percentage. */
static bool parse_percentage(const char *text, bool needs_sign, double *fraction)
{
    text += strspn(text, " ");
    bool is_negative = *text == '-';
    const char *end = hwt_parse_double(text + (is_negative || *text == '+'), fraction);
    if (!end)
        return false;
    *fraction /= is_negative ? -100 : 100;
    end += strspn(end, " ");
    bool has_sign = *end == '%';
    end += has_sign;
    return (has_sign || !needs_sign) && !end[strspn(end, " ")];
}

static int parse_limit(limit *l, const char *text, hwt_arena *arena, hwtally_error *err)
{
    const char *start = text + strspn(text, " ");
    size_t length = strcspn(start, "<>");
    const char *sign = start + length;
    while (length > 0 && start[length - 1] == ' ')
        length--;
    *l = (limit){
        .text = text, .event = hwt_arena_copy_part(arena, start, length), .is_upper = *sign == '>'};
    if (!l->event)
        return hwt_fail_no_memory(err);
    if (length > 0 && *sign && !strchr(sign, '%') && parse_percentage(sign + 1, false, &l->change))
        return fail_usage(err, "put % after the number: a limit is a percentage of the baseline",
                          "'%.200s' is not a limit", text);
    if (length == 0 || !*sign || !parse_percentage(sign + 1, true, &l->change))
        return fail_usage(err, LIMIT_EXAMPLE, "'%.200s' is not a limit", text);
    return HWTALLY_OK;
}

int gate_read(gate *g, const gate_options *given, hwt_arena *arena, hwtally_error *err)
{
    *g = (gate){.count = given->limits.count, .threshold = HWT_DEFAULT_THRESHOLD};
    if (given->threshold &&
        (!parse_percentage(given->threshold, false, &g->threshold) || g->threshold < 0))
        return fail_usage(err, "give a percentage, such as 0.5%",
                          "'%.60s' will not do for --threshold", given->threshold);
    g->limits = hwt_arena_array(arena, g->count, sizeof *g->limits);
    int code = g->limits ? HWTALLY_OK : hwt_fail_no_memory(err);
    for (size_t i = 0; i < g->count && !code; i++)
        code = parse_limit(&g->limits[i], given->limits.items[i], arena, err);
    return code;
}

/* With no interval both comparisons are false, so nothing unmeasured can pass. */
static int status_of(const limit *l, const hwt_comparison *c)
{
    const double rounding = 1e-12;
    double least = l->is_upper ? c->change.low - l->change : l->change - c->change.high;
    double most = l->is_upper ? c->change.high - l->change : l->change - c->change.low;
    return least > rounding ? EXIT_LIMIT_EXCEEDED : most <= rounding ? 0 : EXIT_INCONCLUSIVE;
}

bool gate_finds_change(const gate *g, const hwt_comparison *c)
{
    for (size_t i = 0; i < g->count; i++)
        if (hwt_same_event_name(g->limits[i].event, c->event) &&
            status_of(&g->limits[i], c) == EXIT_LIMIT_EXCEEDED)
            return true;
    return c->verdict == HWT_BETTER || c->verdict == HWT_WORSE ||
           (isnan(c->change.low) && fabs(c->change.value) > g->threshold);
}

enum { PASSES_SHOWN = 3, OTHERS_SHOWN = 10 };

/* By exit status. */
static const char *const outcomes[] = {"Passed", "FAILED", "Inconclusive"};
static const hwt_style styles[] = {HWT_GREEN, HWT_RED, HWT_YELLOW};

/* Prints an outcome and, unless it passed, adds it to the warnings, which exports show. */
static void announce(const hwt_terminal *term, hwt_results *results, int status, const char *text)
{
    char label[32];
    hwt_format(label, sizeof label, "  %s: ", outcomes[status]);
    hwt_paragraph(term, styles[status], label, "%s", text);
    if (!status)
        return;
    const char *source = status == EXIT_LIMIT_EXCEEDED ? "limit exceeded" : "limit inconclusive";
    hwt_add_warning_from(&results->arena, &results->warnings, source, text);
    hwt_add_warning_from(&results->arena, &results->gate_warnings, source, text);
}

static void describe_outcome(char *out, size_t size, const limit *l, const hwt_comparison *c,
                             int status)
{
    hwt_format(out, size, "%.300s, for %.400s: ", l->text, c->candidate);
    if (isnan(c->change.low)) {
        hwt_append(out, size, "%s", c->reason ? c->reason : "there is no interval");
        append_main_cause(out, size, c);
        return;
    }
    hwt_quantity interval = hwt_interval_text(c->change);
    hwt_append(out, size, "%s%s%s", hwt_change_text(c->change.value).number,
               *interval.number ? " " : "", interval.number);
    if (c->baseline_value == 0 && isfinite(c->change.value) && isnan(hwt_shown_change(c).low))
        hwt_append(out, size, " of the baseline's mean");
    if (c->status != HWTALLY_EXACT)
        hwt_append(out, size, ", %s", hwtally_status_name(c->status));
    if (status == EXIT_INCONCLUSIVE)
        hwt_append(out, size, "; more runs would narrow it");
    if (status)
        append_main_cause(out, size, c);
}

static int worse_of(int a, int b)
{
    return a == EXIT_LIMIT_EXCEEDED || !b ? a : b;
}

/* Announces the first few with this outcome and counts the rest. Returns how many there are. */
static size_t announce_all(const limit *l, hwt_results *results, const hwt_terminal *term,
                           int status)
{
    char text[1536];
    size_t count = 0, shown = status ? OTHERS_SHOWN : PASSES_SHOWN, unshown_estimates = 0;
    for (size_t i = 0; i < results->comparison_count; i++) {
        const hwt_comparison *c = &results->comparisons[i];
        if (!hwt_same_event_name(l->event, c->event) || status_of(l, c) != status)
            continue;
        if (++count > shown) {
            unshown_estimates += c->status == HWTALLY_ESTIMATED;
            continue;
        }
        describe_outcome(text, sizeof text, l, c, status);
        announce(term, results, status, text);
    }
    if (count > shown) {
        hwt_format(text, sizeof text, "%.300s, for %zu more", l->text, count - shown);
        if (unshown_estimates)
            hwt_append(text, sizeof text, ", %zu of them estimated", unshown_estimates);
        announce(term, results, status, text);
    }
    return count;
}

static int judge_limit(const limit *l, hwt_results *results, const hwt_terminal *term)
{
    size_t passed = announce_all(l, results, term, 0);
    size_t inconclusive = announce_all(l, results, term, EXIT_INCONCLUSIVE);
    size_t exceeded = announce_all(l, results, term, EXIT_LIMIT_EXCEEDED);
    if (passed + inconclusive + exceeded == 0) {
        char text[640];
        hwt_format(text, sizeof text, "%.300s: nothing was compared on %.300s", l->text, l->event);
        announce(term, results, EXIT_INCONCLUSIVE, text);
    }
    return exceeded ? EXIT_LIMIT_EXCEEDED : inconclusive || !passed ? EXIT_INCONCLUSIVE : 0;
}

int gate_judge(const gate *g, hwt_results *results, FILE *out)
{
    hwt_terminal term = hwt_terminal_on(out);
    int worst = 0;
    for (size_t i = 0; i < g->count; i++)
        worst = worse_of(worst, judge_limit(&g->limits[i], results, &term));
    const char *doubt =
        results->has_lost_regions
            ? "a process never reported its regions, so some may not have been compared"
            : results->why_undecided;
    if (g->count && doubt) {
        announce(&term, results, EXIT_INCONCLUSIVE, doubt);
        worst = worse_of(worst, EXIT_INCONCLUSIVE);
    }
    for (size_t i = 0; i < g->count; i++)
        hwt_strings_add(&results->arena, &results->limits, g->limits[i].text);
    results->outcome = outcomes[worst];
    fputs(g->count ? "\n" : "", out);
    fflush(out);
    return worst;
}

void view_outcome(hwt_view *view, const hwt_results *results)
{
    char limits[4000] = "";
    for (size_t i = 0; i < results->limits.count; i++)
        hwt_append(limits, sizeof limits, "%s%s", i ? ", " : "", results->limits.items[i]);
    hwt_section section = {.kind = "outcome"};
    for (size_t i = 0; i < HWT_LENGTH(outcomes) && *limits; i++)
        if (results->outcome == outcomes[i])
            hwt_section_note(&section, styles[i], outcomes[i], "with `--fail-if` %s", limits);
    hwt_view_add(view, &section);
}
