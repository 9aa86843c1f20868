#include "measure/request.h"

#include "events/names.h"
#include "events/platform.h"
#include "measure/event_file.h"
#include "metrics/recipes.h"
#include "support/invoker.h"

#include <string.h>

static size_t find_event(const hwt_event_list *events, const char *name)
{
    size_t index = 0;
    while (index < events->count && !hwt_same_event_name(name, events->items[index].name) &&
           strcmp(name, events->items[index].spelling) != 0)
        index++;
    return index;
}

int request_also(request *r, const char *name, hwtally_error *err)
{
    bool is_there = find_event(&r->events, name) < r->events.count;
    return is_there ? HWTALLY_OK : hwt_event_list_parse(&r->events, name, MAX_EVENTS, err);
}

/* An item that starts with @ runs to the end, since a file's name may hold commas. */
static int add_events(hwt_event_list *events, const char *text, hwtally_error *err)
{
    const char *file = *text == '@' ? text : strstr(text, ",@");
    if (!file)
        return hwt_event_list_parse(events, text, MAX_EVENTS, err);
    int code = HWTALLY_OK;
    if (file > text) {
        const char *before = hwt_arena_copy_part(&events->arena, text, (size_t)(file - text));
        code = before ? hwt_event_list_parse(events, before, MAX_EVENTS, err)
                      : hwt_fail_no_memory(err);
    }
    return code ? code : event_file_read(events, strchr(file, '@') + 1, MAX_EVENTS, err);
}

typedef struct expansion {
    hwt_event_list *into;
    const hwt_event *pattern;
    bool has_failed;
} expansion;

static bool add_match(const char *base, void *context)
{
    expansion *e = context;
    char name[HWT_MAX_EVENT_NAME + 1];
    hwt_format(name, sizeof name, "%s%s", base, e->pattern->name + strlen(e->pattern->base));
    hwt_event match = *e->pattern;
    match.name = match.spelling = name;
    match.base = base;
    e->has_failed |= !hwt_event_list_add(e->into, &match);
    return !e->has_failed;
}

/* A pattern that matches nothing stays in the list, for a back end to say why. */
static int expand_patterns(hwt_event_list *events, hwtally_error *err)
{
    hwt_event_list expanded = {.takes_precision = events->takes_precision};
    expansion e = {.into = &expanded};
    for (size_t i = 0; i < events->count && expanded.count <= MAX_EVENTS; i++) {
        size_t before = expanded.count;
        e.pattern = &events->items[i];
        if (!strchr(e.pattern->spelling, '/'))
            hwt_platform.match_pattern(e.pattern->base, add_match, &e);
        e.has_failed |= expanded.count == before && !hwt_event_list_add(&expanded, e.pattern);
    }
    hwt_event_list_free(events);
    *events = expanded;
    if (events->count > MAX_EVENTS)
        return hwt_fail(err, HWTALLY_ERR_LIMIT, "use narrower patterns",
                        "with the patterns' matches, the list has more than %d events", MAX_EVENTS);
    return e.has_failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
}

/* The events that each -d adds. A chip that Linux does not describe has only the portable names. */
static int add_details(request *r, const request_options *given, hwtally_error *err)
{
    static const char *const as_in_perf[][7] = {
        {"L1-dcache-loads", "L1-dcache-load-misses", "LLC-loads", "LLC-load-misses"},
        {"L1-icache-loads", "L1-icache-load-misses", "dTLB-loads", "dTLB-load-misses", "iTLB-loads",
         "iTLB-load-misses"},
        {"L1-dcache-prefetches", "L1-dcache-prefetch-misses"}};
    static const char *const portable[HWT_LENGTH(as_in_perf)][7] = {
        {"l1d-loads", "l1d-misses", "llc-misses"}, {"l1i-misses", "dtlb-misses", "itlb-misses"}};
    bool has_perfs = !given->is_simulated && strcmp(hwt_platform.name, "Linux") == 0;
    int code = HWTALLY_OK;
    for (size_t level = 0; level < given->detail && level < HWT_LENGTH(as_in_perf); level++)
        for (const char *const *name = (has_perfs ? as_in_perf : portable)[level]; *name && !code;
             name++)
            code = request_also(r, *name, err);
    return code;
}

static int add_metrics(request *r, const request_options *given, hwtally_error *err)
{
    const hwt_strings *lists = &given->metrics;
    size_t size = 1;
    for (size_t i = 0; i < lists->count; i++)
        size += strlen(lists->items[i]) + 1;
    char *joined = hwt_arena_array(&r->events.arena, size, 1);
    if (!joined)
        return hwt_fail_no_memory(err);
    for (size_t i = 0; i < lists->count; i++)
        hwt_append(joined, size, "%s%s", i ? "," : "", lists->items[i]);
    int code = hwt_metrics_open(&r->metrics, joined, &r->options,
                                (hwt_metrics_use){given->sums_cores, given->is_for_sampling}, err);
    for (size_t i = 0; !code && i < r->metrics->events.count; i++)
        code = request_also(r, r->metrics->events.items[i].spelling, err);
    return code;
}

/* A profile's first event is the one that its tables and exports show. */
static void move_to_front(hwt_event_list *events, hwt_portable_id id)
{
    for (size_t i = 0; i < events->count; i++) {
        hwt_event found = events->items[i];
        if (found.portable != id)
            continue;
        memmove(events->items + 1, events->items, i * sizeof found);
        *events->items = found;
        return;
    }
}

int request_read(request *r, const request_options *given, hwtally_error *err)
{
    *r = (request){.events.takes_precision = given->is_for_sampling,
                   .options = HWTALLY_OPTIONS_INIT};
    r->options.flags = HWTALLY_ALLOW_MISSING | HWT_DATABASE_AS_INVOKER;
    r->options.database_path = given->database_path;
    int code = invoker_check_readable(given->database_path, err);
    if (!code && given->events.count == 0 && given->metrics.count == 0)
        code = hwt_event_list_parse(&r->events, given->default_events, MAX_EVENTS, err);
    for (size_t i = 0; i < given->events.count && !code; i++)
        code = add_events(&r->events, given->events.items[i], err);
    if (!code && given->events.count && hwt_platform.match_pattern)
        code = expand_patterns(&r->events, err);
    if (!code)
        code = add_details(r, given, err);
    r->named_count = r->events.count;
    if (!code && given->metrics.count)
        code = add_metrics(r, given, err);
    if (!code && given->is_for_sampling && r->named_count == 0) {
        move_to_front(&r->events, HWT_INSTRUCTIONS);
        move_to_front(&r->events, HWT_CYCLES);
    }
    return code;
}

void request_free(request *r)
{
    hwt_event_list_free(&r->events);
    hwtally_metrics_close(r->metrics);
    *r = (request){0};
}

size_t request_family_events(const request *r, size_t family, size_t *events)
{
    const hwt_event_list *inputs = &r->metrics->events;
    bool is_used[MAX_EVENTS] = {0};
    size_t count = 0;
    hwt_metrics_mark_inputs(r->metrics, family, is_used);
    for (size_t i = 0; i < inputs->count; i++)
        if (is_used[i])
            events[count++] = find_event(&r->events, inputs->items[i].name);
    return count;
}

int request_plan_passes(request *r, bool for_machine, hwt_pass_plan *plan, hwtally_error *err)
{
    *plan = (hwt_pass_plan){.events = &r->events};
    for (size_t family = 0; r->metrics && family < r->metrics->family_count; family++) {
        hwt_bundle *bundle = hwt_plan_add_bundle(plan, r->metrics->events.count);
        if (!bundle)
            return hwt_fail_no_memory(err);
        bundle->count = request_family_events(r, family, bundle->events);
        bundle->may_split = true;
    }
    hwt_chip chip;
    int code = hwt_chip_open(&chip, &r->options, err);
    chip.for_machine = for_machine;
    if (!code)
        code = chip.plan(&chip, plan, err);
    hwt_chip_close(&chip);
    return code;
}

static bool is_metric_name(const char *name)
{
    const hwt_recipe *recipe;
    for (size_t i = 0; (recipe = hwt_recipe_at(i)); i++)
        if (hwt_equal_fold(name, recipe->name) ||
            (recipe->group && hwt_equal_fold(name, recipe->group)))
            return true;
    return false;
}

void request_explain(const request *r, const hwt_event_list *tried, hwtally_error *err)
{
    size_t i = 0;
    while (i < tried->count && tried->items[i].why_not.code != HWTALLY_ERR_UNKNOWN_EVENT)
        i++;
    if (err->code != HWTALLY_ERR_UNKNOWN_EVENT || i == tried->count)
        return;
    const char *name = tried->items[i].base;
    hwt_suggestions near = {.wanted = name};
    hwt_portable_suggest(&near);
    if (i < r->named_count && is_metric_name(name))
        hwt_set_remedy(err, "that is a metric, so write -M %s", name);
    else if (i >= r->named_count && strchr(name, '-') && near.count == 0)
        hwt_set_remedy(err, "in a formula, put spaces around a minus sign; otherwise, %s",
                       tried->items[i].why_not.remedy);
}

/* Vendors write their names in capitals, and no program has a modifier. */
static bool looks_like_event(const char *name)
{
    bool is_in_capitals = strchr(name, '_');
    for (const char *c = name; *c; c++)
        is_in_capitals &= *c < 'a' || *c > 'z';
    return hwt_portable_find(name) ||
           (!strpbrk(name, "/ =") && (is_in_capitals || strchr(name, ':')));
}

void request_suggest_comma(const request_options *given, const char *word, hwtally_error *err)
{
    char first[HWT_MAX_EVENT_NAME + 1];
    hwt_copy_part(first, sizeof first, word, strcspn(word, ","));
    bool is_metric = given->metrics.count && is_metric_name(first);
    const hwt_strings *lists = is_metric ? &given->metrics : &given->events;
    if (is_metric || (lists->count && looks_like_event(first)))
        hwt_set_remedy(err, "put commas between %s, and no spaces: -%c %.100s,%.100s",
                       is_metric ? "metrics" : "events", is_metric ? 'M' : 'e',
                       lists->items[lists->count - 1], word);
}
