/* Metric formulas: one alone, and a list of them as -M takes it. */
#include "base/number.h"
#include "metrics/metrics.h"
#include "support/fuzz.h"

#include <math.h>

typedef struct names {
    hwt_arena arena;
    hwt_strings seen;
} names;

static int resolve(void *context, const char *name, hwt_step *step, hwtally_error *err)
{
    (void)err;
    names *n = context;
    CHECK(*name && strlen(name) <= HWT_MAX_EVENT_NAME);
    *step = (hwt_step){.operation = HWT_PUSH_EVENT, .index = n->seen.count};
    hwt_strings_add(&n->arena, &n->seen, name);
    return HWTALLY_OK;
}

static double value_of_name(void *context, const hwt_step *step)
{
    return (double)(hwt_hash_text(step->operation, ((names *)context)->seen.items[step->index]) %
                    7);
}

/* Prints the operand that ends at *end, every operation in parentheses, and works it out. */
static double print_operand(const hwt_formula *f, size_t *end, names *n, const char **text)
{
    CHECK(*end > 0);
    const hwt_step *step = &f->steps[--*end];
    char out[4 * HWT_MAX_FORMULA];
    double value = step->number;
    if (step->operation == HWT_PUSH_NUMBER) {
        CHECK(isfinite(value));
        hwt_format_double(out, value);
    } else if (step->operation < HWT_ADD) {
        value = value_of_name(n, step);
        hwt_format(out, sizeof out, "%s([%s])",
                   step->operation == HWT_PUSH_EFFICIENCY ? "efficiency" : "",
                   n->seen.items[step->index]);
    } else {
        const char *left, *right;
        double b = print_operand(f, end, n, &right), a = print_operand(f, end, n, &left);
        size_t kind = step->operation - HWT_ADD;
        const double results[] = {a + b, a - b, a * b, a / b, fmin(a, b), fmax(a, b)};
        const char *const functions[] = {"", "", "", "", "min", "max"};
        value = isfinite(a) && isfinite(b) ? results[kind] : NAN;
        hwt_format(out, sizeof out, "%s(%s %c %s)", functions[kind], left, "+-*/,,"[kind], right);
    }
    *text = hwt_arena_copy(&n->arena, out);
    return value;
}

static bool agree(double a, double b)
{
    return isfinite(a) ? a == b : !isfinite(b);
}

static void check_formula(const char *text)
{
    names n = {0};
    hwt_formula formula;
    hwtally_error err = {0};
    if (succeeded(hwt_formula_compile(&formula, text, &n.arena, resolve, &n, &err), &err)) {
        if (hwt_formula_is_one_name(text))
            CHECK(formula.count == 1 && is_same_text(n.seen.items[0], text));
        const char *printed;
        size_t end = formula.count;
        double expected = print_operand(&formula, &end, &n, &printed);
        CHECK(end == 0);
        CHECK(agree(expected, hwt_formula_value(&formula, value_of_name, &n)));
        int code = hwt_formula_compile(&formula, printed, &n.arena, resolve, &n, &err);
        CHECK(code == HWTALLY_OK || code == HWTALLY_ERR_LIMIT);
        CHECK(code || agree(expected, hwt_formula_value(&formula, value_of_name, &n)));
    }
    hwt_arena_free(&n.arena);
}

static void check_values(const hwtally_metrics *metrics, hwt_event_list *events)
{
    hwt_measurement m = {0};
    CHECK(hwt_measurement_set_events(&events->arena, &m, events));
    for (size_t i = 0; i < m.event_count; i++)
        hwt_tally_set(&m.events[i],
                      &(hwtally_value){.count = i, .coverage = 1, .status = HWTALLY_EXACT});
    for (size_t i = 0; i < metrics->count; i++) {
        hwtally_metric metric = hwt_metric_of(metrics, i, &m);
        CHECK((metric.status == HWTALLY_UNAVAILABLE) == !isfinite(metric.value));
        CHECK(metric.status == HWTALLY_EXACT || (metric.reason && metric.remedy));
    }
}

static void check_list(const char *list)
{
    hwtally_metrics *metrics;
    hwtally_error err = {0};
    if (!succeeded(hwtally_metrics_open(&metrics, list, NULL, &err), &err))
        return;
    hwt_event_list events = {0};
    CHECK(!hwt_event_list_parse(&events, hwtally_metrics_events(metrics), SIZE_MAX, NULL));
    CHECK(events.count == metrics->events.count && hwtally_metrics_count(metrics) > 0);
    check_values(metrics, &events);
    hwt_event_list_free(&events);
    hwtally_metrics_close(metrics);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_input(data, size);
    const char *equals = strchr(text, '=');
    check_formula(equals ? equals + 1 : text);
    check_list(text);
    free(text);
    return 0;
}
