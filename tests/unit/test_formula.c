#include "metrics/formula.h"
#include "support/test.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    double value;
} known[] = {{"a", 6},         {"zero", 0},          {"cycles", 1000}, {"cycles:u", 700},
             {"branches", 50}, {"branch-misses", 5}, {"A.B_c-d", 11},  {"cpu/e=1,u=2/", 13}};

static int resolve(void *context, const char *name, hwt_step *step, hwtally_error *error)
{
    (void)context;
    for (size_t i = 0; i < LENGTH(known); i++) {
        if (strcmp(known[i].name, name) == 0) {
            *step = (hwt_step){.operation = HWT_PUSH_EVENT, .index = i};
            return HWTALLY_OK;
        }
    }
    return hwt_fail(error, HWTALLY_ERR_UNKNOWN_EVENT, "use another", "unknown '%s'", name);
}

static double read_step(void *context, const hwt_step *step)
{
    (void)context;
    return step->operation == HWT_PUSH_EFFICIENCY ? 0.25 : known[step->index].value;
}

static double result;

static int evaluate(const char *text)
{
    hwt_arena arena = {0};
    hwt_formula formula;
    int code = hwt_formula_compile(&formula, text, &arena, resolve, NULL, &err);
    result = code ? NAN : hwt_formula_value(&formula, read_step, NULL);
    hwt_arena_free(&arena);
    return code;
}

static void assert_gives(const char *text, double expected)
{
    assert_ok(evaluate(text));
    if (result != expected && !(isnan(result) && isnan(expected)))
        fail_msg("%s gives %.17g, not %.17g", text, result, expected);
}

TEST(operators_bind_as_in_arithmetic)
{
    assert_gives("2+3*4", 14);
    assert_gives("(2+3)*4", 20);
    assert_gives("10 - 3 - 2", 5);
    assert_gives("24/4/2", 3);
    assert_gives("2*-a - --1", -13);
    assert_gives("\tMIN ( a , 2 ) + max(a,.5e1)\n", 8);
    assert_gives("a*efficiency(cycles)", 1.5);
    assert_gives("-zero", 0);
    assert_false(signbit(result));
}

TEST(a_hyphen_is_a_minus_only_where_it_can_be_nothing_else)
{
    assert_gives("branches-branch-misses", 45);
    assert_gives("cycles-cycles:u-branches-1", 249);
    assert_gives("cycles:u-(a)", 694);
    assert_gives("A.B_c-d - [cpu/e=1,u=2/]", -2);
    assert_fails(evaluate("a-1"), HWTALLY_ERR_UNKNOWN_EVENT, "'a-1'");
}

/* If a modifier could swallow hyphens, there would be billions of ways to split this. */
TEST(a_chain_of_broken_modifiers_is_one_unknown_name)
{
    char text[256] = "";
    for (int i = 0; i < 50; i++)
        hwt_append(text, sizeof text, "cs:-");
    hwt_append(text, sizeof text, "%048d", 0);
    text[200] = 'x';
    assert_fails(evaluate(text), HWTALLY_ERR_UNKNOWN_EVENT, "'cs:-cs:-");
}

TEST(no_operator_hides_a_division_by_zero_or_an_overflow)
{
    static const char *const around[][2] = {{"", ""},        {"0*", ""},       {"1/", ""},
                                            {"min(", ",1)"}, {"max(1,-", ")"}, {"min(1,", ")"}};
    for (size_t i = 0; i < LENGTH(around); i++) {
        char text[64];
        hwt_format(text, sizeof text, "%s(a/zero)%s", around[i][0], around[i][1]);
        assert_gives(text, NAN);
        hwt_format(text, sizeof text, "%s(1e300*1e300)%s", around[i][0], around[i][1]);
        assert_gives(text, INFINITY);
    }
}

TEST(mistakes_say_what_was_expected_and_where)
{
    static const char *const cases[][2] = {
        {"", "at the end"},           {"a +", "at the end"},
        {"(a", "')' at the end"},     {"a)", "an operator at ')'"},
        {"2a", "an operator at 'a'"}, {"a**2", "at '*2'"},
        {"min(a)", "',' at ')'"},     {"max(a,1,2)", "')' at ',2)'"},
        {"[a", "']' at the end"},     {"[]", "at ']'"},
        {"sqrt(a)", "'sqrt'"},        {"efficiency(2)", "at '2)'"},
        {"a \033[2J", "\\x1b"},       {"a %n", "at '%n'"}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_fails(evaluate(cases[i][0]), HWTALLY_ERR_SYNTAX, cases[i][1]);
    assert_fails(evaluate("1e999"), HWTALLY_ERR_LIMIT, "too large");
}

static const char *nested(const char *opening, const char *core, const char *closing, int count)
{
    static char text[2 * HWT_MAX_FORMULA];
    text[0] = '\0';
    for (int i = 0; i <= 2 * count; i++)
        hwt_append(text, sizeof text, "%s", i < count ? opening : i == count ? core : closing);
    return text;
}

TEST(limits_are_exact)
{
    /* This shape keeps the most values waiting, and adds 1 at each level. */
    assert_gives(nested("1+1*max(0,", "1+1*-1", ")", 32), 32);
    assert_fails(evaluate(nested("(", "1", ")", 33)), HWTALLY_ERR_LIMIT, "32 deep");
    assert_gives(nested("1+", "10", "", 511), 521);
    assert_fails(evaluate(nested("1+", "100", "", 511)), HWTALLY_ERR_LIMIT, "1024 bytes");
    assert_gives(nested("-", "1", "", 1023), -1);
    assert_fails(evaluate(nested("x", "", "", 255)), HWTALLY_ERR_UNKNOWN_EVENT, "xxx");
    assert_fails(evaluate(nested("x", "", "", 256)), HWTALLY_ERR_LIMIT, "255 bytes");
}

enum { SUM, PRODUCT, FACTOR };

/* The oracle parses nothing: it grows a tree, works it out, and writes it with few parentheses. */
static double grow(uint64_t *seed, int depth, int binding, char text[HWT_MAX_FORMULA + 1])
{
    const size_t size = HWT_MAX_FORMULA + 1;
    uint32_t kind = next_random(seed) % (depth ? 9 : 2), pick = next_random(seed);
    if (kind == 0) {
        hwt_append(text, size, "%u.5", pick % 100);
        return pick % 100 + 0.5;
    }
    if (kind == 1) {
        const char *name = known[pick % LENGTH(known)].name;
        hwt_append(text, size, strchr(name, '/') ? "[%s]" : "%s", name);
        return known[pick % LENGTH(known)].value;
    }
    if (kind == 2) {
        hwt_append(text, size, "-");
        return -grow(seed, depth - 1, FACTOR, text);
    }
    static const struct {
        const char *opening, *sign;
        int binding;
    } forms[] = {{"", "+", SUM},     {"", " - ", SUM},   {"", "*", PRODUCT},
                 {"", "/", PRODUCT}, {"min(", ",", SUM}, {"max(", ", ", SUM}};
    size_t form = kind - 3;
    bool is_call = *forms[form].opening, is_enclosed = !is_call && forms[form].binding < binding;
    hwt_append(text, size, "%s", is_enclosed ? "(" : forms[form].opening);
    double left = grow(seed, depth - 1, forms[form].binding, text);
    hwt_append(text, size, "%s", forms[form].sign);
    double right = grow(seed, depth - 1, forms[form].binding + !is_call, text);
    hwt_append(text, size, "%s", is_call || is_enclosed ? ")" : "");
    double values[] = {left + right,      left - right,
                       left * right,      right == 0 ? NAN : left / right,
                       fmin(left, right), fmax(left, right)};
    return isnan(left) || isnan(right) ? NAN : values[form];
}

TEST(random_formulas_agree_with_their_trees)
{
    for (uint64_t i = 1; i <= 20000; i++) {
        char text[HWT_MAX_FORMULA + 1] = "";
        uint64_t seed = i;
        double expected = grow(&seed, 5, SUM, text);
        assert_gives(text, expected);
    }
}

TEST(damaged_formulas_compile_or_are_explained)
{
    static const char damage[] = "()[],-+*/.:e1a \xff";
    for (uint64_t i = 1; i <= 20000; i++) {
        char text[HWT_MAX_FORMULA + 1] = "";
        uint64_t seed = i;
        grow(&seed, 3, SUM, text);
        size_t place = next_random(&seed) % strlen(text);
        text[place] = damage[next_random(&seed) % sizeof damage];
        err = (hwtally_error){0};
        int code = evaluate(text);
        assert_int_equal(err.code, code);
        assert_true(!code || (*err.cause && *err.remedy));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_arithmetic),
        cmocka_unit_test(a_hyphen_is_a_minus_only_where_it_can_be_nothing_else),
        cmocka_unit_test(a_chain_of_broken_modifiers_is_one_unknown_name),
        cmocka_unit_test(no_operator_hides_a_division_by_zero_or_an_overflow),
        cmocka_unit_test(mistakes_say_what_was_expected_and_where),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(random_formulas_agree_with_their_trees),
        cmocka_unit_test(damaged_formulas_compile_or_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
