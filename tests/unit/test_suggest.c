#include "base/suggest.h"
#include "events/portable.h"
#include "support/test.h"

#include <string.h>

/* The result is "" if nothing is near, and lasts until the next call. */
static const char *text_of(const hwt_suggestions *suggestions)
{
    static char text[256];
    return hwt_suggestions_text(suggestions, text, sizeof text) ? text : "";
}

static const char *suggested(const char *wanted, const char *const *candidates)
{
    hwt_suggestions suggestions = {.wanted = wanted};
    while (*candidates)
        hwt_suggest(&suggestions, *candidates++);
    return text_of(&suggestions);
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

TEST(each_kind_of_slip_costs_one)
{
    static const struct {
        const char *wanted;
        size_t distance;
    } cases[] = {{"PAGE_FAULTS", 0}, {"page-fault", 1},  {"page-faaults", 1},
                 {"page-faulks", 1}, {"apge-faults", 1}, {"pgae-fualt", 3}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        hwt_suggestions suggestions = {.wanted = cases[i].wanted};
        hwt_suggest(&suggestions, "page-faults");
        assert_int_equal(suggestions.count, 1);
        assert_int_equal(suggestions.nearest[0].distance, cases[i].distance);
    }
}

TEST(the_three_nearest_are_offered_once_each)
{
    assert_string_equal(suggested("abcdefghi", NAMES("abcdefxxx", "abcdefgxx", "abcdefghx",
                                                     "ABCDEFGHX", "abcdefgyy", "abcdefyyy")),
                        "did you mean abcdefghx, abcdefgxx or abcdefgyy?");
}

TEST(part_of_a_name_is_enough)
{
    assert_string_equal(suggested("tlb", NAMES("cycles", "L2_TLB_MISS_DATA")),
                        "did you mean L2_TLB_MISS_DATA?");
}

TEST(distant_and_overlong_names_are_not_offered)
{
    char overlong[HWT_SUGGESTION_SIZE + 1] = "";
    memset(overlong, 'x', HWT_SUGGESTION_SIZE);
    assert_string_equal(suggested("bananas", NAMES("cycles", "instructions")), "");
    assert_string_equal(suggested("", NAMES("cs")), "");
    assert_string_equal(suggested(overlong, NAMES(overlong + 1)), "");
    assert_string_equal(suggested(overlong + 1, NAMES(overlong)), "");
}

TEST(other_spellings_do_not_crowd_the_portable_name)
{
    hwt_suggestions suggestions = {.wanted = "cycels"};
    hwt_portable_suggest(&suggestions);
    assert_string_equal(text_of(&suggestions), "did you mean cycles?");
    suggestions = (hwt_suggestions){.wanted = "duration_tim"};
    hwt_portable_suggest(&suggestions);
    assert_string_equal(text_of(&suggestions), "did you mean duration_time?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_slip_costs_one),
        cmocka_unit_test(the_three_nearest_are_offered_once_each),
        cmocka_unit_test(part_of_a_name_is_enough),
        cmocka_unit_test(distant_and_overlong_names_are_not_offered),
        cmocka_unit_test(other_spellings_do_not_crowd_the_portable_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
