/* hwtally plan: how events fit the counters. It runs nothing. */
#include "base/json.h"
#include "commands/commands.h"
#include "formats/exports.h"
#include "measure/availability.h"
#include "measure/request.h"
#include "support/files.h"
#include "text/notes.h"
#include "text/table.h"

typedef struct plan_output {
    hwt_pass_plan plan;
    hwt_tally *unavailable; /* events and metrics */
    size_t unavailable_count;
} plan_output;

static bool is_planned(const hwt_event *event)
{
    return event->backend || !event->why_not.code;
}

static bool is_confined(const hwt_pass_plan *plan, size_t event, uint32_t counters)
{
    return plan->allowed_counters[event] && !(plan->allowed_counters[event] & ~counters);
}

/* Returns how many events can use only these counters. Two names for one event count once. */
static size_t count_confined(const hwt_pass_plan *plan, uint32_t counters)
{
    const hwt_event *events = plan->events->items;
    size_t count = 0;
    for (size_t i = 0; i < plan->events->count; i++) {
        bool is_new = is_confined(plan, i, counters);
        for (size_t j = 0; j < i && is_new; j++)
            is_new = events[j].modes != events[i].modes ||
                     !hwt_equal_fold(events[j].native, events[i].native);
        count += is_new;
    }
    return count;
}

/* Returns the next mask of counters above after that is too small for its events; or 0. */
static uint32_t next_collision(const hwt_pass_plan *plan, uint32_t after)
{
    for (;;) {
        uint32_t next = 0;
        for (size_t i = 0; plan->allowed_counters && i < plan->events->count; i++)
            if (plan->allowed_counters[i] > after && (!next || plan->allowed_counters[i] < next))
                next = plan->allowed_counters[i];
        if (!next || count_confined(plan, next) > (size_t)__builtin_popcount(next))
            return next;
        after = next;
    }
}

static void write_pass(hwt_json *json, const hwt_pass_plan *plan, const hwt_pass *pass)
{
    hwt_json_open(json, NULL, '{');
    hwt_json_open(json, "events", '[');
    for (const hwt_pass_entry *entry = pass->entries; entry < pass->entries + pass->count;
         entry++) {
        const hwt_event *event = &plan->events->items[entry->event];
        if (!is_planned(event))
            continue;
        hwt_json_open_one_line(json, NULL, '{');
        hwt_json_string(json, "name", event->name);
        hwt_json_string(json, "native", event->backend ? event->native : NULL);
        if (entry->counter >= 0)
            hwt_json_u64(json, "counter", (uint64_t)entry->counter);
        else
            hwt_json_literal(json, "counter", "null");
        hwt_json_close(json, '}');
    }
    hwt_json_close(json, ']');
    hwt_json_close(json, '}');
}

static void write_collision(hwt_json *json, const hwt_pass_plan *plan, uint32_t counters)
{
    hwt_json_open_one_line(json, NULL, '{');
    hwt_json_bits(json, "counters", counters);
    hwt_json_open(json, "events", '[');
    for (size_t i = 0; i < plan->events->count; i++)
        if (is_confined(plan, i, counters))
            hwt_json_string(json, NULL, plan->events->items[i].name);
    hwt_json_close(json, ']');
    hwt_json_close(json, '}');
}

static void write_plan(const void *data, FILE *out)
{
    const plan_output *o = data;
    const hwt_pass_plan *plan = &o->plan;
    hwt_json json = {.out = out};
    hwt_json_open(&json, NULL, '{');
    hwt_json_open(&json, "passes", '[');
    for (size_t i = 0; i < plan->pass_count; i++)
        write_pass(&json, plan, &plan->passes[i]);
    hwt_json_close(&json, ']');
    hwt_json_bool(&json, "proven_fewest", plan->is_proven_fewest);
    hwt_json_open(&json, "collisions", '[');
    for (uint32_t counters = 0; (counters = next_collision(plan, counters));)
        write_collision(&json, plan, counters);
    hwt_json_close(&json, ']');
    hwt_json_open(&json, "unavailable", '[');
    for (size_t i = 0; i < o->unavailable_count; i++) {
        hwt_json_open_one_line(&json, NULL, '{');
        hwt_json_string(&json, "name", o->unavailable[i].name);
        hwt_json_string(&json, "reason", o->unavailable[i].reason);
        hwt_json_string(&json, "remedy", o->unavailable[i].remedy);
        hwt_json_close(&json, '}');
    }
    hwt_json_close(&json, ']');
    hwt_json_close(&json, '}');
}

static void print_pass(const hwt_terminal *term, const hwt_pass_plan *plan, size_t index)
{
    const hwt_pass *pass = &plan->passes[index];
    char title[64];
    hwt_format(title, sizeof title, "Pass %zu of %zu", index + 1, plan->pass_count);
    hwt_put(term, HWT_BOLD, title);
    putc('\n', term->out);
    hwt_table table = {.layout = "lll"};
    for (const hwt_pass_entry *entry = pass->entries; entry < pass->entries + pass->count;
         entry++) {
        const hwt_event *event = &plan->events->items[entry->event];
        if (!is_planned(event))
            continue;
        hwt_table_row(&table);
        hwt_table_cell(&table, HWT_PLAIN, "%s", event->name);
        if (entry->counter >= 0)
            hwt_table_cell(&table, HWT_PLAIN, "counter %d", entry->counter);
        else
            hwt_table_cell(&table, HWT_DIM, "%s",
                           hwt_portable_is_system(event->portable) ? "needs no counter"
                                                                   : "kernel's choice");
        bool has_other_name = event->backend && !hwt_equal_fold(event->native, event->base);
        hwt_table_cell(&table, HWT_DIM, "%s", has_other_name ? event->native : "");
    }
    hwt_table_print(&table, term);
    putc('\n', term->out);
}

static void print_collision(const hwt_terminal *term, const hwt_pass_plan *plan, uint32_t counters)
{
    char names[1024] = "", which[96];
    bool is_cut = false;
    for (size_t i = 0; i < plan->events->count && !is_cut; i++) {
        if (is_confined(plan, i, counters))
            hwt_append(names, sizeof names, "%s%s", *names ? ", " : "",
                       plan->events->items[i].name);
        is_cut = hwt_text_width(names) > 400 && i + 1 < plan->events->count;
    }
    hwt_format_counters(which, sizeof which, counters);
    hwt_paragraph(term, HWT_YELLOW, "Collision: ", "%zu events can use only counter%s %s: %s%s",
                  count_confined(plan, counters), counters & (counters - 1) ? "s" : "", which,
                  names, is_cut ? ", ..." : "");
}

static void print_plan(const plan_output *o)
{
    const hwt_pass_plan *plan = &o->plan;
    hwt_terminal term = hwt_terminal_on(stdout);
    hwt_notes notes = {0};
    for (size_t i = 0; i < plan->pass_count; i++)
        print_pass(&term, plan, i);
    for (size_t i = 0; i < o->unavailable_count; i++)
        hwt_notes_add(&notes, &o->unavailable[i]);
    const char *which = notes.count ? "The others" : "These events";
    hwt_notes_print(&notes, &term);
    for (uint32_t counters = 0; (counters = next_collision(plan, counters));)
        print_collision(&term, plan, counters);
    if (plan->pass_count == 1)
        printf("%s fit the counters together.\n", which);
    else
        hwt_paragraph(&term, HWT_PLAIN, "", "`hwtally stat --passes` runs the command %zu times%s.",
                      plan->pass_count,
                      plan->is_proven_fewest   ? ", the fewest possible"
                      : plan->allowed_counters ? "; a longer search might save one"
                                               : ". Linux does not say which events collide");
}

static int verify_some_are_planned(const hwt_event_list *events, hwtally_error *err)
{
    for (size_t i = 0; i < events->count; i++)
        if (is_planned(&events->items[i]))
            return HWTALLY_OK;
    return hwt_event_list_verify(events, 0, err);
}

/* A metric has a reason from the start only if the chip has no formula for it. */
static int find_unavailable(request *r, plan_output *o, hwtally_error *err)
{
    size_t metric_count = r->metrics ? r->metrics->count : 0, lacking = 0;
    hwt_tally *all = hwt_arena_array(&r->events.arena, r->events.count + metric_count, sizeof *all);
    if (!all)
        return hwt_fail_no_memory(err);
    o->unavailable = all;
    for (size_t i = 0; i < metric_count; i++) {
        const hwtally_metric *m = &r->metrics->items[i].shown;
        if (m->reason)
            all[lacking++] = (hwt_tally){.name = m->name, .reason = m->reason, .remedy = m->remedy};
    }
    if (r->named_count == 0 && lacking == metric_count)
        return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, all->remedy,
                        "there is no formula for these metrics here: %s", all->reason);
    o->unavailable_count = lacking;
    for (const hwt_event *e = r->events.items; e < r->events.items + r->events.count; e++)
        if (!is_planned(e))
            all[o->unavailable_count++] = (hwt_tally){
                .name = e->name, .reason = e->why_not.cause, .remedy = e->why_not.remedy};
    return HWTALLY_OK;
}

static int make_plan(request *r, const settings *given, hwtally_error *err)
{
    if (given->line.operand_count > 0 ||
        given->request.events.count + given->request.metrics.count == 0) {
        fail_usage(err, "name them with -e or -M, as in `hwtally plan -e cycles,branches`",
                   "plan takes events, and runs no command");
        if (given->line.operand_count > 0)
            request_suggest_comma(&given->request, given->line.operands[0], err);
        return HWTALLY_ERR_ARGUMENT;
    }
    plan_output o;
    int code = exports_check(&given->exports, NULL, err);
    if (!code)
        code = read_request(r, given, NULL, err);
    if (!code)
        code = request_plan_passes(r, false, &o.plan, err);
    if (!code) {
        availability_system_events(&r->events, !given->request.database_path);
        code = verify_some_are_planned(&r->events, err);
    }
    if (!code)
        code = find_unavailable(r, &o, err);
    if (code) {
        request_explain(r, &r->events, err);
        return code;
    }
    if (!is_standard_output(given->exports.json_path))
        print_plan(&o);
    return file_save(given->exports.json_path, write_plan, &o, err);
}

static int run_plan(settings *given)
{
    request r = {0};
    hwtally_error err;
    int code = make_plan(&r, given, &err);
    request_free(&r);
    return code ? complain(&err) : 0;
}

static const option_spec options[] = {
    VALUE_OPTION('e', "event", "EVENTS", OPTION_LIST, request.events,
                 "place these events, with commas between; @FILE reads them from a file"),
    VALUE_OPTION('M', "metrics", "METRICS", OPTION_LIST, request.metrics,
                 "place the events of cache, branch, tlb, topdown or NAME=FORMULA"),
    DATABASE_OPTION,
    BARE_JSON_OPTION,
};

const command plan_command = {
    .name = "plan",
    .summary = "Show how events fit the counters, and in how many passes",
    .usages = {"[options] -e EVENTS", "[options] -M METRICS"},
    .about =
        "Shows which counter each event takes, in the fewest passes, and which events collide. "
        "It runs nothing and needs no root. Events in {braces}, and those of one metric, stay "
        "in one pass.",
    .exit_status = "0, or 125 if hwtally fails or none of it can be counted.",
    .options = options,
    .option_count = HWT_LENGTH(options),
    .examples = {{"Do these fit at once?", "hwtally plan -e branches,branch-misses,l1d-misses"},
                 {"The same for an M1, on any system",
                  "hwtally plan --db a14.plist -M cache,topdown"}},
    .run = run_plan,
};
