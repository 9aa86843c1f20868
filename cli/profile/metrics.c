#include "profile/metrics.h"

#include "events/names.h"
#include "metrics/recipes.h"
#include "profile/edit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LOCALITY_ADVICE "touch less memory, or touch it in order"

const miss_kind *miss_kind_at(size_t index)
{
    static const miss_kind kinds[] = {
        {HWT_L1D_LOAD_MISSES, 10, "L1 data cache misses", LOCALITY_ADVICE},
        {HWT_L2_MISSES, 30, "L2 cache misses", LOCALITY_ADVICE},
        {HWT_LLC_MISSES, 100, "last-level cache misses", LOCALITY_ADVICE},
        {HWT_CACHE_MISSES, 100, "last-level cache misses", LOCALITY_ADVICE},
        {HWT_DTLB_MISSES, 20, "data TLB misses", "touch fewer pages, or use larger ones"},
        {HWT_BRANCH_MISSES, 15, "mispredicted branches",
         "make the branches predictable, or compute without them"},
        {HWT_L1I_MISSES, 10, "instruction cache misses", "make the hot code smaller"},
        {HWT_ITLB_MISSES, 20, "instruction TLB misses", "keep the hot code together"},
    };
    return index < HWT_LENGTH(kinds) ? &kinds[index] : NULL;
}

size_t find_portable_event(const metric_table *t, hwt_portable_id id)
{
    for (size_t i = 0; i < t->events.count; i++)
        if (hwt_portable_of_name(t->events.items[i].events->name) == id)
            return i;
    return HWT_ABSENT;
}

static double value_per_sample(const profile_sum *sum)
{
    return sum->effective_samples > 0 ? (double)sum->value / sum->effective_samples : 0;
}

estimate count_in_row(const metric_table *t, const metric_row *row, size_t event)
{
    const hwt_measurement *m = &t->events.items[event];
    profile_sum sum = t->sums[event];
    double value = (double)row->counts[event];
    /* With no sample at all, only a fixed period bounds the count. */
    double each =
        sum.value ? value_per_sample(&sum) : (double)m->profile->events[m->profile_event].period;
    if (sum.has_every_event)
        return (estimate){value, 0};
    return each > 0 ? (estimate){value, 1.96 * sqrt(each * (value + each))} : (estimate){NAN, NAN};
}

static bool has_enough_samples(const metric_table *t, const metric_row *row, size_t event)
{
    const profile_sum *sum = &t->sums[event];
    return sum->has_every_event ||
           (sum->value &&
            (double)row->counts[event] >= (double)FEWEST_SAMPLES * value_per_sample(sum));
}

/* One row's counts, as a measurement that formulas can read. */
typedef struct evaluator {
    hwtally_metrics *formulas;
    size_t *indexes; /* by column: of its formula */
    hwt_measurement inputs;
} evaluator;

static void set_input(evaluator *e, size_t event, double value)
{
    hwt_tally *tally = &e->inputs.events[event];
    tally->status = HWTALLY_EXACT;
    tally->divisor = isnan(value) ? 0U : 1U;
    tally->sum = value > 0 ? (hwt_u128)(value + 0.5) : 0;
}

static double evaluate(const evaluator *e, size_t column)
{
    return hwt_metric_of(e->formulas, e->indexes[column], &e->inputs).value;
}

/* There is no value if the formula cannot do without the events that have few samples. */
static estimate estimate_metric(const metric_table *t, evaluator *e, const metric_row *row,
                                size_t column)
{
    for (size_t i = 0; i < t->events.count; i++)
        set_input(e, i, has_enough_samples(t, row, i) ? (double)row->counts[i] : 0);
    if (isnan(evaluate(e, column)))
        return (estimate){NAN, NAN};
    for (size_t i = 0; i < t->events.count; i++)
        set_input(e, i, count_in_row(t, row, i).value);
    double value = evaluate(e, column), squares = 0;
    for (size_t i = 0; i < t->events.count; i++) {
        estimate count = count_in_row(t, row, i);
        double furthest = 0;
        for (int sign = -1; sign <= 1 && count.error > 0; sign += 2) {
            set_input(e, i, count.value + sign * count.error);
            furthest = fmax(furthest, fabs(evaluate(e, column) - value));
        }
        set_input(e, i, count.value);
        squares += furthest * furthest;
    }
    return (estimate){value, sqrt(squares)};
}

/* Adds to the profile's formulas each usual ratio that they lack. */
static const char *all_formulas(metric_table *t, hwt_measurement inputs)
{
    const char *asked = t->events.items->profile->formulas;
    hwt_add_ratios(&t->arena, &inputs);
    size_t size = (asked ? strlen(asked) : 0) + (inputs.metric_count + 1) * HWT_MAX_FORMULA;
    char *list = hwt_arena_array(&t->arena, size, 1);
    if (!list)
        return "";
    hwt_format(list, size, "%s%s", asked ? "," : "", asked ? asked : "");
    for (size_t i = 0; i < inputs.metric_count; i++) {
        char start[96];
        hwt_format(start, sizeof start, ",%s=", inputs.metrics[i].name);
        if (!hwt_contains_fold(list, start))
            hwt_append(list, size, "%s%s", start, inputs.metrics[i].formula);
    }
    size_t misses = find_portable_event(t, HWT_BRANCH_MISSES),
           instructions = find_portable_event(t, HWT_INSTRUCTIONS);
    /* With no count of branches there is no rate of misses among them. */
    if (misses != HWT_ABSENT && instructions != HWT_ABSENT && !hwt_contains_fold(list, ",branch-m"))
        hwt_append(list, size, ",branch-mpki=1000*%s/%s", inputs.events[misses].name,
                   inputs.events[instructions].name);
    return list + (*list == ',');
}

static bool has_inputs(const evaluator *e, size_t index, hwt_arena *arena)
{
    const hwt_event_list *events = &e->formulas->events;
    bool *is_used = hwt_arena_array(arena, events->count, sizeof *is_used), has_all = is_used;
    if (is_used)
        hwt_metrics_mark_inputs(e->formulas, e->formulas->items[index].family, is_used);
    for (size_t i = 0; has_all && i < events->count; i++)
        has_all = !is_used[i] || hwt_find_tally(&e->inputs, events->items[i].name);
    return has_all;
}

static void add_column(metric_table *t, evaluator *e, size_t index)
{
    hwtally_metric metric = hwt_metric_of(e->formulas, index, &e->inputs);
    if (!has_inputs(e, index, &t->arena)) {
        hwt_strings_add(&t->arena, &t->left_out, metric.name);
        return;
    }
    const hwt_metric_label *label = hwt_metric_label_of(metric.name);
    metric.unit = label ? label->unit : "";
    metric.description = label ? label->description : NULL;
    hwt_measurement columns = {.metrics = t->metrics, .metric_count = t->metric_count};
    hwt_add_metric(&t->arena, &columns, &metric);
    e->indexes[t->metric_count] = index;
    t->metrics = columns.metrics;
    t->metric_count = columns.metric_count;
}

static void add_metrics(metric_table *t)
{
    evaluator e = {
        .indexes = hwt_arena_array(&t->arena, HWT_MAX_METRICS, sizeof *e.indexes),
        .inputs = {.events = hwt_arena_array(&t->arena, t->events.count, sizeof(hwt_tally)),
                   .event_count = t->events.count}};
    if (!e.indexes || !e.inputs.events)
        return;
    for (size_t i = 0; i < t->events.count; i++) {
        e.inputs.events[i] = *t->events.items[i].events;
        set_input(&e, i, (double)t->sums[i].value);
    }
    const char *list = all_formulas(t, e.inputs);
    if (!*list || hwtally_metrics_open(&e.formulas, list, NULL, &t->error))
        return;
    for (size_t i = 0; i < e.formulas->count; i++)
        if (!e.formulas->items[i].is_hidden)
            add_column(t, &e, i);
    for (size_t i = 0; i < t->count; i++) {
        estimate *metrics = hwt_arena_array(&t->arena, t->metric_count, sizeof *metrics);
        for (size_t column = 0; metrics && column < t->metric_count; column++)
            metrics[column] = estimate_metric(t, &e, &t->rows[i], column);
        t->rows[i].metrics = metrics;
    }
    hwtally_metrics_close(e.formulas);
}

/* Time if it was sampled; or else instructions and misses, weighed; or else the first event. */
static void set_costs(metric_table *t)
{
    static const hwt_portable_id times[] = {HWT_WALL_TIME, HWT_CYCLES, HWT_TASK_CLOCK};
    size_t lead = HWT_ABSENT;
    for (size_t i = 0; i < HWT_LENGTH(times) && lead == HWT_ABSENT; i++)
        lead = find_portable_event(t, times[i]);
    bool weighs_misses = lead == HWT_ABSENT;
    lead = weighs_misses ? find_portable_event(t, HWT_INSTRUCTIONS) : lead;
    weighs_misses &= lead != HWT_ABSENT;
    for (size_t i = 0; i < t->count; i++)
        t->rows[i].cost = (double)t->rows[i].counts[lead == HWT_ABSENT ? 0 : lead];
    for (size_t k = 0; weighs_misses && miss_kind_at(k); k++) {
        size_t event = find_portable_event(t, miss_kind_at(k)->event);
        for (size_t i = 0; event != HWT_ABSENT && i < t->count; i++)
            t->rows[i].cost += miss_kind_at(k)->cycles * (double)t->rows[i].counts[event];
    }
    double whole = 0;
    for (size_t i = 0; i < t->count; i++)
        whole += t->rows[i].cost;
    for (size_t i = 0; i < t->count && whole > 0; i++)
        t->rows[i].cost /= whole;
}

static void add_rows(metric_table *t, const hwt_profile *p, bool is_by_line)
{
    interner places = {0};
    t->rows = hwt_arena_array(&t->arena, p->frame_count, sizeof *t->rows);
    for (size_t s = 0; s < p->stack_count && !t->arena.failed; s++) {
        const profile_frame *frame = &p->frames[*p->stacks[s].frames];
        const profile_function *f = &p->functions[frame->function];
        const uint64_t key[] = {frame->function, is_by_line ? (uintptr_t)frame->file : 0,
                                is_by_line ? frame->line : 0};
        size_t index = intern(&places, &t->arena, key, sizeof key);
        if (index == t->count)
            t->rows[t->count++] = (metric_row){
                {f->label, module_of(p, f), f, .frame = is_by_line ? frame : NULL},
                .counts = hwt_arena_array(&t->arena, p->event_count, sizeof(uint64_t))};
        for (size_t event = 0; event < p->event_count && !t->arena.failed; event++) {
            t->rows[index].counts[event] += p->stacks[s].weights[event].value;
            t->rows[index].waiting += p->stacks[s].weights[event].waiting;
        }
    }
    interner_free(&places);
}

static int costliest_first(const void *left, const void *right)
{
    const metric_row *a = left, *b = right;
    if (a->cost != b->cost)
        return a->cost > b->cost ? -1 : 1;
    int order = strcmp(a->place.label, b->place.label);
    return order || !a->place.frame
               ? order
               : (a->place.frame > b->place.frame) - (a->place.frame < b->place.frame);
}

metric_table table_of_metrics(hwt_measurements events, bool is_by_line, size_t most_rows)
{
    metric_table t = {.events = events};
    const hwt_profile *p = profile_without_offsets(events, &t.arena);
    t.sums = hwt_arena_array(&t.arena, events.count, sizeof *t.sums);
    if (!p || !t.sums)
        return t;
    for (size_t i = 0; i < events.count; i++)
        t.sums[i] = sum_of(events.items[i].profile, events.items[i].profile_event);
    add_rows(&t, p, is_by_line);
    if (t.count && !t.arena.failed) {
        set_costs(&t);
        qsort(t.rows, t.count, sizeof *t.rows, costliest_first);
        t.whole_count = t.count;
        t.count = t.count < most_rows ? t.count : most_rows;
        add_metrics(&t);
    }
    t.count = t.arena.failed ? 0 : t.count;
    return t;
}
