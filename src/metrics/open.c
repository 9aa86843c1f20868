/* From a list of groups, names and formulas to a set of metrics. */
#include "events/names.h"
#include "events/platform.h"
#include "metrics/metrics.h"
#include "metrics/recipes.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAME = 64, MAX_INPUTS = 4096 };

typedef struct metrics_builder {
    hwtally_metrics *metrics;
    const hwtally_options *options;
    hwt_metrics_use use;
    hwt_chip chip;
    bool has_asked_for_chip;
    hwtally_error no_chip;
    const hwt_recipe *recipe; /* the one being added; NULL for a user's formula */
    size_t recipe_start;      /* the index of the recipe's first metric */
    bool requires_events;     /* an event that the chip lacks is an error */
    const char *added[HWT_MAX_METRICS];
    size_t added_count;
} metrics_builder;

static int check_chip_has(metrics_builder *b, const hwt_event *event, hwtally_error *err)
{
    return b->chip.has_event ? b->chip.has_event(&b->chip, event, err) : HWTALLY_ERR_UNSUPPORTED;
}

static int resolve_event(metrics_builder *b, const char *name, hwt_step *step, hwtally_error *err)
{
    hwt_event_list *events = &b->metrics->events;
    step->operation = HWT_PUSH_EVENT;
    /* Only portable names have other spellings, and trying those is slow among thousands. */
    bool (*is_same)(const char *, const char *) =
        hwt_portable_of_name(name) ? hwt_same_event_name : hwt_equal_fold;
    for (step->index = 0; step->index < events->count; step->index++)
        if (is_same(name, events->items[step->index].name))
            break;
    bool is_new = step->index == events->count;
    int code = is_new ? hwt_event_list_parse(events, name, MAX_INPUTS, err) : HWTALLY_OK;
    if (code)
        return code;
    if (is_new && (events->count > step->index + 1 || events->items[step->index].group))
        return hwt_fail(err, HWTALLY_ERR_SYNTAX, "put each event in brackets of its own",
                        "'%s' is not one event", name);
    return b->requires_events ? check_chip_has(b, &events->items[step->index], err) : HWTALLY_OK;
}

/*
 * Recipes and users cannot see each other's hidden steps, so neither changes the other's meaning.
 */
static bool is_in_scope(const metrics_builder *b, size_t index)
{
    const hwt_metric *metric = &b->metrics->items[index];
    return b->recipe ? index >= b->recipe_start : !(metric->is_built_in && metric->is_hidden);
}

static int resolve_operand(void *context, const char *name, hwt_step *step, hwtally_error *err)
{
    metrics_builder *b = context;
    if (b->recipe && *name == '#') {
        unsigned width = strcmp(name, "#width") == 0 ? b->chip.width : b->chip.efficiency_width;
        *step = (hwt_step){.operation = HWT_PUSH_NUMBER, .number = width};
        return width ? HWTALLY_OK : HWTALLY_ERR_UNSUPPORTED;
    }
    for (size_t i = b->metrics->count; i-- > 0;) {
        if (is_in_scope(b, i) && hwt_equal_fold(b->metrics->items[i].shown.name, name)) {
            *step = (hwt_step){.operation = HWT_PUSH_METRIC, .index = i};
            return HWTALLY_OK;
        }
    }
    return resolve_event(b, name, step, err);
}

static int check_metric_name(const metrics_builder *b, const char *name, hwtally_error *err)
{
    bool is_well_formed = (hwt_is_letter(*name) || *name == '_') && strlen(name) <= MAX_NAME;
    for (const char *c = name; *c; c++)
        is_well_formed &= hwt_is_letter(*c) || hwt_is_digit(*c) || strchr("_-.", *c);
    if (!is_well_formed)
        return hwt_fail(err, HWTALLY_ERR_SYNTAX,
                        "use up to 64 letters, digits, '_', '-' and '.', starting with a letter",
                        "'%.80s' cannot be the name of a metric", name);
    if (!hwt_formula_is_one_name(name))
        return hwt_fail(err, HWTALLY_ERR_SYNTAX, "use '_' in place of the hyphen",
                        "the name '%s' would read as a subtraction", name);
    bool is_taken = hwt_portable_find(name);
    for (size_t i = 0; i < b->metrics->count; i++)
        is_taken |= !b->metrics->items[i].is_hidden &&
                    hwt_equal_fold(b->metrics->items[i].shown.name, name);
    if (is_taken)
        return hwt_fail(err, HWTALLY_ERR_SYNTAX, "give your formula another name",
                        "'%s' is already the name of an event or a metric", name);
    if (b->metrics->count == HWT_MAX_METRICS)
        return hwt_fail(err, HWTALLY_ERR_LIMIT, "split the list", "there are more than %d metrics",
                        HWT_MAX_METRICS);
    return HWTALLY_OK;
}

static int add_metric(metrics_builder *b, const char *name, hwt_metric metric, hwtally_error *err)
{
    hwtally_metrics *metrics = b->metrics;
    const hwt_metric_label *label = b->recipe ? hwt_metric_label_of(name) : NULL;
    metric.shown.name = name;
    metric.shown.unit = label ? label->unit : "";
    metric.shown.description = label ? label->description : NULL;
    metric.family = metrics->family_count;
    metric.is_hidden = *name == '_';
    metric.is_built_in = b->recipe != NULL;
    hwt_metric *items =
        hwt_arena_grow(&metrics->events.arena, metrics->items, metrics->count, sizeof metric);
    if (!items)
        return hwt_fail_no_memory(err);
    metrics->items = items;
    items[metrics->count++] = metric;
    return HWTALLY_OK;
}

static char *copy_trimmed(metrics_builder *b, const char *text, size_t length)
{
    for (; length > 0 && hwt_is_space(*text); length--)
        text++;
    while (length > 0 && hwt_is_space(text[length - 1]))
        length--;
    return hwt_arena_copy_part(&b->metrics->events.arena, text, length);
}

static int add_formula(metrics_builder *b, const char *item, size_t length, hwtally_error *err)
{
    size_t name_length = strcspn(item, "=");
    const char *name = copy_trimmed(b, item, name_length);
    const char *text = copy_trimmed(b, item + name_length + 1, length - name_length - 1);
    if (!name || !text)
        return hwt_fail_no_memory(err);
    int code = check_metric_name(b, name, err);
    if (code)
        return code;
    hwt_metric metric = {
        .shown = {.formula = text, .caveat = b->recipe ? b->recipe->caveat : NULL}};
    code = hwt_formula_compile(&metric.formula, text, &b->metrics->events.arena, resolve_operand, b,
                               err);
    if (code && !b->requires_events)
        hwt_prefix_cause(err, name);
    return code ? code : add_metric(b, name, metric, err);
}

/* Returns the length of text up to the first comma outside parentheses and brackets. */
static size_t item_length(const char *text)
{
    size_t length = 0, depth = 0;
    for (; text[length] && (depth > 0 || text[length] != ','); length++) {
        depth += text[length] == '(' || text[length] == '[';
        depth -= depth > 0 && (text[length] == ')' || text[length] == ']');
    }
    return length;
}

static int check_need(metrics_builder *b, const char *need, hwtally_error *err)
{
    if (strcmp(need, HWT_ONE_HYPER_THREAD) == 0)
        return b->chip.counts_slots_by_core && !b->use.sums_cores ? HWTALLY_OK
                                                                  : HWTALLY_ERR_UNSUPPORTED;
    return check_chip_has(b, &(hwt_event){.name = need, .base = need}, err);
}

/* HWTALLY_ERR_UNSUPPORTED means that the recipe does not suit the chip, and nothing was added. */
static int add_recipe(metrics_builder *b, const hwt_recipe *recipe, bool requires_events,
                      hwtally_error *err)
{
    hwtally_metrics *metrics = b->metrics;
    size_t old_count = metrics->count, old_event_count = metrics->events.count;
    int code = recipe->needs ? check_need(b, recipe->needs, err) : HWTALLY_OK;
    if (!code && b->use.is_sampled && !hwt_recipe_can_be_sampled(recipe))
        code = HWTALLY_ERR_UNSUPPORTED;
    if (code)
        return code;
    b->recipe = recipe;
    b->recipe_start = old_count;
    b->requires_events = requires_events;
    for (const char *item = recipe->formulas; *item && !code; item += *item == ',') {
        code = add_formula(b, item, item_length(item), err);
        item += item_length(item);
    }
    if (code) {
        metrics->count = old_count;
        metrics->events.count = old_event_count;
    }
    return code;
}

static int add_absent_topdown(metrics_builder *b, const hwt_recipe *recipe, hwtally_error *err)
{
    static const char *const names[] = {"useful", "delivery", "processing", "discarded"};
    hwt_metric absent = {
        .shown = {.reason = "this CPU lacks the slot events, or its width is not known",
                  .remedy = "use -M cache,branch to look for the causes singly"}};
    if (b->no_chip.code) {
        absent.shown.reason = hwt_arena_copy(&b->metrics->events.arena, b->no_chip.cause);
        absent.shown.remedy = hwt_arena_copy(&b->metrics->events.arena, b->no_chip.remedy);
    }
    /* Request cycles, so that a machine with no counters reports that as the reason. */
    b->recipe = recipe;
    b->requires_events = false;
    int code = resolve_event(b, "cycles", &(hwt_step){0}, err);
    for (size_t i = 0; i < HWT_LENGTH(names) && !code; i++) {
        code = check_metric_name(b, names[i], err);
        code = code ? code : add_metric(b, names[i], absent, err);
    }
    return code;
}

static bool was_added(const metrics_builder *b, const char *name)
{
    for (size_t i = 0; i < b->added_count; i++)
        if (strcmp(b->added[i], name) == 0)
            return true;
    return false;
}

static bool is_last_of_its_name(size_t index)
{
    const hwt_recipe *next = hwt_recipe_at(index + 1);
    return !next || strcmp(next->name, hwt_recipe_at(index)->name) != 0;
}

/*
 * Adds the metric or group of that name. Without requires_events it uses the last, most general,
 * recipe of each metric, whatever events the chip lacks.
 */
static int add_recipes(metrics_builder *b, const char *name, bool requires_events, bool *has_any,
                       hwtally_error *err)
{
    const hwt_recipe *recipe;
    for (size_t i = 0; (recipe = hwt_recipe_at(i)); i++) {
        bool is_meant = hwt_equal_fold(recipe->name, name) ||
                        (recipe->group && hwt_equal_fold(recipe->group, name));
        if (!is_meant || (!requires_events && !is_last_of_its_name(i)))
            continue;
        if (!was_added(b, recipe->name)) {
            int code = !requires_events && strcmp(recipe->name, "topdown") == 0
                           ? add_absent_topdown(b, recipe, err)
                           : add_recipe(b, recipe, requires_events, err);
            if (code == HWTALLY_ERR_UNSUPPORTED)
                continue;
            if (code)
                return code;
            b->added[b->added_count++] = recipe->name;
            b->metrics->family_count++;
        }
        *has_any = true;
    }
    return HWTALLY_OK;
}

static int fail_unknown(const char *name, hwtally_error *err)
{
    hwt_suggestions suggestions = {.wanted = name};
    for (size_t i = 0; hwt_recipe_at(i); i++) {
        hwt_suggest(&suggestions, hwt_recipe_at(i)->name);
        if (hwt_recipe_at(i)->group)
            hwt_suggest(&suggestions, hwt_recipe_at(i)->group);
    }
    char remedy[sizeof err->remedy];
    if (strpbrk(name, "/*+(") || !hwt_suggestions_text(&suggestions, remedy, sizeof remedy))
        hwt_copy(remedy, sizeof remedy, "use cache, branch, tlb, topdown, or NAME=FORMULA");
    if (!*name)
        return hwt_fail(err, HWTALLY_ERR_SYNTAX, remedy, "the list of metrics has an empty item");
    if (hwt_portable_of_name(name))
        return hwt_fail(err, HWTALLY_ERR_SYNTAX, "count it as an event, or write NAME=FORMULA",
                        "'%.100s' is an event, not a metric", name);
    if (hwt_metric_label_of(name))
        return hwt_fail(err, HWTALLY_ERR_SYNTAX,
                        "the four shares come with topdown, and other ratios with their events",
                        "'%s' cannot be asked for by itself", name);
    return hwt_fail(err, HWTALLY_ERR_SYNTAX, remedy, "unknown metric '%.100s'", name);
}

/*
 * A group gets the metrics that suit the chip. If none does it gets all, whose events say why not.
 */
static int add_named(metrics_builder *b, const char *name, hwtally_error *err)
{
    if (!b->has_asked_for_chip && hwt_chip_open(&b->chip, b->options, &b->no_chip) &&
        (b->options->database_path || b->no_chip.code == HWTALLY_ERR_NO_MEMORY))
        return hwt_pass_error(err, &b->no_chip);
    b->has_asked_for_chip = true;
    bool has_any = false;
    int code = add_recipes(b, name, true, &has_any, err);
    if (!code && !has_any)
        code = add_recipes(b, name, false, &has_any, err);
    return code || has_any ? code : fail_unknown(name, err);
}

static int add_item(metrics_builder *b, const char *item, size_t length, hwtally_error *err)
{
    if (strcspn(item, "=") >= length) {
        const char *name = copy_trimmed(b, item, length);
        return name ? add_named(b, name, err) : hwt_fail_no_memory(err);
    }
    b->recipe = NULL;
    b->requires_events = false;
    int code = add_formula(b, item, length, err);
    b->metrics->family_count++;
    return code;
}

static int join_event_names(hwtally_metrics *metrics, hwtally_error *err)
{
    hwt_event_list *events = &metrics->events;
    if (events->count == 0)
        return hwt_fail(err, HWTALLY_ERR_SYNTAX, "name one, as in twice=2*cycles",
                        "no formula uses an event");
    char *text = hwt_arena_array(&events->arena, events->count, HWT_MAX_EVENT_NAME + 2);
    if (!text || events->arena.failed)
        return hwt_fail_no_memory(err);
    metrics->events_text = text;
    for (size_t i = 0; i < events->count; i++)
        text = stpcpy(stpcpy(text, i ? "," : ""), events->items[i].spelling);
    return HWTALLY_OK;
}

int hwt_metrics_open(hwtally_metrics **metrics, const char *list, const hwtally_options *options,
                     hwt_metrics_use use, hwtally_error *err)
{
    if (metrics)
        *metrics = NULL;
    if (!metrics || !list)
        return hwt_fail(err, HWTALLY_ERR_ARGUMENT,
                        "call it as hwtally_metrics_open(&metrics, \"cache\", NULL, &err)",
                        "hwtally_metrics_open was given NULL");
    hwtally_options checked;
    int code = hwt_options_import(&checked, options, err);
    if (code)
        return code;
    metrics_builder b = {.metrics = calloc(1, sizeof *b.metrics), .options = &checked, .use = use};
    if (!b.metrics)
        return hwt_fail_no_memory(err);
    do {
        size_t length = item_length(list);
        code = add_item(&b, list, length, err);
        list += length;
    } while (!code && *list++);
    b.metrics->width = b.chip.width;
    b.metrics->efficiency_width = b.chip.efficiency_width;
    hwt_chip_close(&b.chip);
    if (!code && hwtally_metrics_count(b.metrics) == 0)
        code = hwt_fail(err, HWTALLY_ERR_SYNTAX, "add one whose name starts with a letter",
                        "every metric's name starts with '_', so none would be shown");
    if (!code)
        code = join_event_names(b.metrics, err);
    if (code)
        hwtally_metrics_close(b.metrics);
    else
        *metrics = b.metrics;
    return code;
}

int hwtally_metrics_open(hwtally_metrics **metrics, const char *list,
                         const hwtally_options *options, hwtally_error *err)
{
    return hwt_metrics_open(metrics, list, options, (hwt_metrics_use){0}, err);
}

void hwtally_metrics_close(hwtally_metrics *metrics)
{
    if (metrics)
        hwt_event_list_free(&metrics->events);
    free(metrics);
}

size_t hwtally_metrics_count(const hwtally_metrics *metrics)
{
    size_t count = 0;
    for (size_t i = 0; metrics && i < metrics->count; i++)
        count += !metrics->items[i].is_hidden;
    return count;
}

const char *hwtally_metrics_events(const hwtally_metrics *metrics)
{
    return metrics ? metrics->events_text : NULL;
}
