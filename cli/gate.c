#include "gate.h"

#include "events/names.h"
#include "report/comparisons.h"
#include "results/compare.h"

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
    if (length == 0 || !*sign || !parse_percentage(sign + 1, true, &l->change))
        return fail_usage(err, LIMIT_EXAMPLE, "'%.200s' is not a limit", text);
    return HWTALLY_OK;
}

int gate_read(gate *g, settings *given, hwtally_error *err)
{
    *g = (gate){.count = given->limits.count, .threshold = HWT_DEFAULT_THRESHOLD};
    if (given->threshold &&
        (!parse_percentage(given->threshold, false, &g->threshold) || g->threshold < 0))
        return fail_usage(err, "give a percentage, such as 0.5%",
                          "'%.60s' will not do for --threshold", given->threshold);
    g->limits = hwt_arena_array(&given->arena, g->count, sizeof *g->limits);
    int code = g->limits ? HWTALLY_OK : hwt_fail_no_memory(err);
    for (size_t i = 0; i < g->count && !code; i++)
        code = parse_limit(&g->limits[i], given->limits.items[i], &given->arena, err);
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

static void print_outcome(const hwt_page *page, const limit *l, const hwt_comparison *c, int status)
{
    static const char *const labels[] = {"  Passed: ", "  FAILED: ", "  Inconclusive: "};
    static const hwt_ink inks[] = {HWT_GREEN, HWT_RED, HWT_YELLOW};
    char detail[1024];
    if (isnan(c->change.low))
        hwt_copy(detail, sizeof detail, c->reason ? c->reason : "there is no interval");
    else
        hwt_format(detail, sizeof detail, "%s %s%s%s%s", hwt_change_text(c->change.value).number,
                   hwt_interval_text(c->change).number, c->status == HWTALLY_EXACT ? "" : ", ",
                   c->status == HWTALLY_EXACT ? "" : hwtally_status_name(c->status),
                   status == EXIT_INCONCLUSIVE ? "; more runs would narrow it" : "");
    hwt_paragraph(page, inks[status], labels[status], "%s, for %.400s: %s", l->text, c->candidate,
                  detail);
}

static int worse_of(int a, int b)
{
    return a == EXIT_LIMIT_EXCEEDED || !b ? a : b;
}

/* Of many passes, only a count is printed, and those that rest on estimates. */
static int judge_limit(const limit *l, const hwt_results *results, const hwt_page *page)
{
    enum { PASSES_SHOWN = 3 };
    int worst = 0;
    size_t matches = 0, passes = 0, unshown = 0;
    for (size_t i = 0; i < results->comparison_count; i++) {
        const hwt_comparison *c = &results->comparisons[i];
        if (!hwt_same_event_name(l->event, c->event))
            continue;
        int status = status_of(l, c);
        matches++;
        if (status || c->status == HWTALLY_ESTIMATED || ++passes <= PASSES_SHOWN)
            print_outcome(page, l, c, status);
        else
            unshown++;
        worst = worse_of(worst, status);
    }
    if (unshown)
        hwt_paragraph(page, HWT_GREEN, "  Passed: ", "%s, for %zu more", l->text, unshown);
    if (matches == 0)
        hwt_paragraph(page, HWT_YELLOW, "  Inconclusive: ", "%s: nothing was compared on %s",
                      l->text, l->event);
    return matches ? worst : EXIT_INCONCLUSIVE;
}

int gate_judge(const gate *g, const hwt_results *results, FILE *out)
{
    hwt_page page = hwt_page_on(out);
    int worst = 0;
    for (size_t i = 0; i < g->count; i++)
        worst = worse_of(worst, judge_limit(&g->limits[i], results, &page));
    fputs(g->count ? "\n" : "", out);
    fflush(out);
    return worst;
}
