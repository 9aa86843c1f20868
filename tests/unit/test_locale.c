/* A Turkish locale has decimal commas, and a lower-case I that is not i. */
#include "base/json.h"
#include "base/number.h"
#include "support/test.h"

#include <locale.h>
#include <string.h>

enum { SKIPPED = 77 };

TEST(numbers_are_written_with_a_dot)
{
    char text[HWT_NUMBER_SIZE];
    hwt_format_double(text, -1234.5);
    assert_string_equal(text, "-1234.5");
    hwt_format_double(text, 0.1 + 0.2);
    assert_string_equal(text, "0.30000000000000004");
    hwt_format_fixed(text, 1234567.125, 3);
    assert_string_equal(text, "1234567.125");

    hwt_json json = {.out = fmemopen(text, sizeof text, "w")};
    hwt_json_double(&json, "ipc", 2.5e-7);
    fclose(json.out);
    assert_string_equal(text, "\"ipc\": 2.5e-07");
}

TEST(numbers_are_read_with_a_dot)
{
    double value;
    assert_string_equal(hwt_parse_double("1.5,25", &value), ",25");
    assert_true(value == 1.5);
}

TEST(names_match_in_any_case_and_the_locale_is_left_alone)
{
    hwtally_counters *counters = started("WALL-TIME", NULL);
    assert_int_equal(hwtally_event_index(counters, "wall-time"), 0);
    hwtally_close(counters);
    assert_string_equal(localeconv()->decimal_point, ",");
}

int main(void)
{
    static const char *const locales[] = {"tr_TR.ISO8859-9", "tr_TR.UTF-8", "de_DE.UTF-8",
                                          "fr_FR.UTF-8"};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_written_with_a_dot),
        cmocka_unit_test(numbers_are_read_with_a_dot),
        cmocka_unit_test(names_match_in_any_case_and_the_locale_is_left_alone),
    };
    for (size_t i = 0; i < LENGTH(locales); i++)
        if (setlocale(LC_ALL, locales[i]) && strcmp(localeconv()->decimal_point, ",") == 0)
            return cmocka_run_group_tests(tests, NULL, NULL);
    print_message("SKIPPED: no locale with decimal commas is installed\n");
    return SKIPPED;
}
