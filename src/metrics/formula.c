/*
 * sum     = product {("+" | "-") product}
 * product = factor {("*" | "/") factor}
 * factor  = "-" factor | number | name | "[" event "]" | "(" sum ")"
 *         | ("min" | "max") "(" sum "," sum ")" | "efficiency" "(" event ")"
 */
#include "metrics/formula.h"

#include "base/number.h"
#include "events/event.h"
#include "events/names.h"

#include <math.h>
#include <string.h>

/* Each level of nesting leaves at most three values waiting. */
enum { MAX_DEPTH = 32, STACK_SIZE = 3 * MAX_DEPTH + 4 };

typedef struct formula_parser {
    const char *at;
    hwt_formula *formula;
    hwt_arena *arena;
    hwt_name_resolver *resolve;
    void *context;
    hwtally_error *err;
    unsigned depth;
} formula_parser;

static char peek(formula_parser *p)
{
    while (hwt_is_space(*p->at))
        p->at++;
    return *p->at;
}

static bool take_character(formula_parser *p, char c)
{
    bool is_there = peek(p) == c;
    p->at += is_there;
    return is_there;
}

static int fail_expected(const formula_parser *p, const char *what)
{
    return hwt_fail(p->err, HWTALLY_ERR_SYNTAX,
                    "write a formula such as mpki=1000*l1d-misses/instructions",
                    *p->at ? "expected %s at '%.32s'" : "expected %s at the end%s", what, p->at);
}

static int emit(formula_parser *p, hwt_step step)
{
    hwt_formula *formula = p->formula;
    formula->steps = hwt_arena_grow(p->arena, formula->steps, formula->count, sizeof step);
    if (!formula->steps)
        return hwt_fail_no_memory(p->err);
    formula->steps[formula->count++] = step;
    return HWTALLY_OK;
}

static bool starts_name(char c)
{
    return hwt_is_letter(c) || c == '_' || c == '#';
}

/* A modifier holds no hyphen. If it could, the search below would branch at every one. */
static bool is_portable(const char *text, size_t length)
{
    char name[48];
    return hwt_copy_part(name, sizeof name, text, length) && hwt_portable_of_name(name) &&
           !strchr(name + strcspn(name, ":"), '-');
}

/* "branches-branch-misses" can only be a subtraction, since both sides are portable names. */
static size_t length_before_minus(const char *text, size_t length)
{
    for (size_t cut = 1; cut < length; cut++) {
        const char *rest = text + cut + 1;
        size_t rest_length = length - cut - 1;
        if (text[cut] == '-' && is_portable(text, cut) &&
            (hwt_is_digit(*rest) || is_portable(rest, length_before_minus(rest, rest_length))))
            return cut;
    }
    return length;
}

static size_t word_length(const char *text)
{
    if (!starts_name(*text))
        return 0;
    for (size_t length = 1;; length++) {
        char c = text[text[length] == '-' ? length + 1 : length];
        if (!hwt_is_letter(c) && !hwt_is_digit(c) && c != '_' && c != '.' && c != ':')
            return length;
    }
}

bool hwt_formula_is_one_name(const char *text)
{
    size_t length = strlen(text);
    return length > 0 && word_length(text) == length && length_before_minus(text, length) == length;
}

static int take_name(formula_parser *p, char name[HWT_MAX_EVENT_NAME + 1])
{
    bool in_brackets = take_character(p, '[');
    const char *start = p->at;
    size_t length = in_brackets ? strcspn(start, "]") : word_length(start);
    if (length == 0)
        return fail_expected(p, "a number, an event or '('");
    if (length > HWT_MAX_EVENT_NAME)
        return hwt_fail(p->err, HWTALLY_ERR_LIMIT, "put spaces around a minus sign",
                        "the name '%.32s...' is longer than %d bytes", start, HWT_MAX_EVENT_NAME);
    length = in_brackets ? length : length_before_minus(start, length);
    hwt_copy_part(name, HWT_MAX_EVENT_NAME + 1, start, length);
    p->at += length;
    return !in_brackets || take_character(p, ']') ? HWTALLY_OK : fail_expected(p, "']'");
}

static int parse_sum(formula_parser *p);

static int parse_efficiency(formula_parser *p)
{
    char name[HWT_MAX_EVENT_NAME + 1];
    hwt_step step = {0};
    int code = take_name(p, name);
    if (!code)
        code = p->resolve(p->context, name, &step, p->err);
    if (!code && step.operation != HWT_PUSH_EVENT)
        return hwt_fail(p->err, HWTALLY_ERR_SYNTAX, "write, for instance, efficiency(cycles)",
                        "efficiency takes an event, and '%s' is none", name);
    step.operation = HWT_PUSH_EFFICIENCY;
    return code ? code : emit(p, step);
}

static int parse_arguments(formula_parser *p, const char *function)
{
    if (hwt_equal_fold(function, "efficiency"))
        return parse_efficiency(p);
    bool is_minimum = hwt_equal_fold(function, "min");
    if (!is_minimum && !hwt_equal_fold(function, "max"))
        return hwt_fail(p->err, HWTALLY_ERR_SYNTAX, "use min, max or efficiency",
                        "unknown function '%s'", function);
    int code = parse_sum(p);
    if (!code)
        code = take_character(p, ',') ? parse_sum(p) : fail_expected(p, "','");
    return code ? code : emit(p, (hwt_step){.operation = is_minimum ? HWT_MINIMUM : HWT_MAXIMUM});
}

static int close_parenthesis(formula_parser *p, int code)
{
    return code || take_character(p, ')') ? code : fail_expected(p, "')'");
}

static int parse_operand(formula_parser *p)
{
    hwt_step step = {.operation = HWT_PUSH_NUMBER};
    if (take_character(p, '('))
        return close_parenthesis(p, parse_sum(p));
    const char *end = hwt_parse_double(p->at, &step.number);
    if (end) {
        p->at = end;
        return emit(p, step);
    }
    if (hwt_is_digit(*p->at))
        return hwt_fail(p->err, HWTALLY_ERR_LIMIT, "keep numbers below 1e308",
                        "the number at '%.32s' is too large", p->at);
    char name[HWT_MAX_EVENT_NAME + 1];
    int code = take_name(p, name);
    if (!code && take_character(p, '('))
        return close_parenthesis(p, parse_arguments(p, name));
    if (!code)
        code = p->resolve(p->context, name, &step, p->err);
    return code ? code : emit(p, step);
}

static int parse_factor(formula_parser *p)
{
    bool is_negated = false;
    while (take_character(p, '-'))
        is_negated = !is_negated;
    if (p->depth++ > MAX_DEPTH)
        return hwt_fail(p->err, HWTALLY_ERR_LIMIT, "split it into several metrics",
                        "the formula nests more than %d deep", MAX_DEPTH);
    int code = parse_operand(p);
    p->depth--;
    if (code || !is_negated)
        return code;
    code = emit(p, (hwt_step){.operation = HWT_PUSH_NUMBER, .number = -1});
    return code ? code : emit(p, (hwt_step){.operation = HWT_MULTIPLY});
}

static int parse_product(formula_parser *p)
{
    int code = parse_factor(p);
    while (!code && (peek(p) == '*' || peek(p) == '/')) {
        hwt_step step = {.operation = *p->at++ == '*' ? HWT_MULTIPLY : HWT_DIVIDE};
        code = parse_factor(p);
        code = code ? code : emit(p, step);
    }
    return code;
}

static int parse_sum(formula_parser *p)
{
    int code = parse_product(p);
    while (!code && (peek(p) == '+' || peek(p) == '-')) {
        hwt_step step = {.operation = *p->at++ == '+' ? HWT_ADD : HWT_SUBTRACT};
        code = parse_product(p);
        code = code ? code : emit(p, step);
    }
    return code;
}

int hwt_formula_compile(hwt_formula *formula, const char *text, hwt_arena *arena,
                        hwt_name_resolver *resolve, void *context, hwtally_error *err)
{
    *formula = (hwt_formula){0};
    if (strlen(text) > HWT_MAX_FORMULA)
        return hwt_fail(err, HWTALLY_ERR_LIMIT, "split it into several metrics",
                        "the formula is longer than %d bytes", HWT_MAX_FORMULA);
    formula_parser p = {text, formula, arena, resolve, context, err, 0};
    int code = parse_sum(&p);
    return code || !peek(&p) ? code : fail_expected(&p, "an operator");
}

static double apply(hwt_operation operation, double a, double b)
{
    if (isnan(a) || isnan(b))
        return NAN;
    /* An overflow must reach the result, although 1/x or min(x, 1) would hide it. */
    if (isinf(a) || isinf(b))
        return INFINITY;
    switch (operation) {
    case HWT_ADD:
        return a + b;
    case HWT_SUBTRACT:
        return a - b;
    case HWT_MULTIPLY:
        return a * b;
    case HWT_DIVIDE:
        return b == 0 ? NAN : a / b;
    case HWT_MINIMUM:
        return a < b ? a : b;
    default:
        return a > b ? a : b;
    }
}

double hwt_formula_value(const hwt_formula *formula, hwt_step_reader *read, void *context)
{
    double stack[STACK_SIZE] = {0};
    size_t height = 0;
    for (size_t i = 0; i < formula->count; i++) {
        const hwt_step *step = &formula->steps[i];
        if (step->operation < HWT_ADD) {
            stack[height++] =
                step->operation == HWT_PUSH_NUMBER ? step->number : read(context, step);
        } else if (height >= 2) {
            height--;
            stack[height - 1] = apply(step->operation, stack[height - 1], stack[height]);
        }
    }
    /* Adding 0 turns -0 into 0. */
    return stack[0] + 0.0;
}
