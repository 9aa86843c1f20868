#include "base/number.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

TEST(scaling_rounds_and_saturates)
{
    assert_int_equal(hwt_scale(1000, 300, 100), 3000);
    assert_int_equal(hwt_scale(1, 1, 3), 0);
    assert_int_equal(hwt_scale(2, 1, 3), 1);
    assert_int_equal(hwt_scale(UINT64_MAX - 1, UINT64_MAX, UINT64_MAX), UINT64_MAX - 1);
    assert_int_equal(hwt_scale(UINT64_C(1) << 63, 2, 1), UINT64_MAX);
}

TEST(integers_are_read_in_their_base)
{
    static const struct {
        const char *text;
        unsigned base;
        uint64_t value;
        const char *rest;
    } cases[] = {{"010", 0, 10, ""},
                 {"0X3c,", 0, 0x3c, ","},
                 {"3c", 0, 3, "c"},
                 {"3C", 16, 0x3c, ""},
                 {"0x10", 10, 0, "x10"},
                 {"18446744073709551615", 10, UINT64_MAX, ""},
                 {"0x0ffffffffffffffff", 0, UINT64_MAX, ""}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        uint64_t value = 7;
        assert_int_equal(hwt_is_u64(cases[i].text, cases[i].base, &value), !*cases[i].rest);
        assert_int_equal(value, *cases[i].rest ? 7 : cases[i].value);
        assert_string_equal(hwt_parse_u64(cases[i].text, cases[i].base, &value), cases[i].rest);
        assert_int_equal(value, cases[i].value);
    }
}

TEST(signs_spaces_and_overflows_are_not_integers)
{
    static const char *const texts[] = {
        "", "-1", "+1", " 1", "0x", "x", "18446744073709551616", "0x10000000000000000"};
    uint64_t value;
    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_null(hwt_parse_u64(texts[i], 0, &value));
}

static void assert_reads_like_strtod(const char *text)
{
    char *expected_end;
    double value, expected = strtod(text, &expected_end);
    assert_ptr_equal(hwt_parse_double(text, &value), expected_end);
    assert_true(value == expected);
}

TEST(fractions_are_read_as_the_c_locale_reads_them)
{
    static const char *const texts[] = {
        "0",
        "0.000",
        ".5",
        "5.",
        "1.2.3",
        "1e",
        "1e+",
        "1E+3x",
        "007.50",
        "4.9e-324",
        "1e-10000",
        "1e-99999999999999999999",
        "0e99999",
        "2.3283064365386962890625e-10",
        "123456789012345678901234567890123456789012345678901234567890.5",
        "0.000000000000000000000000000000000000000000000000000000000125"};
    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_reads_like_strtod(texts[i]);
}

TEST(words_signs_and_overflows_are_not_fractions)
{
    static const char *const texts[] = {
        "", ".", "e5", "-1", "nan", "inf", "1e309", "1e10000", "1e99999999999999999999"};
    double value;
    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_null(hwt_parse_double(texts[i], &value));
}

TEST(every_double_reads_back_from_its_text)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        uint64_t bits = 0;
        for (int part = 0; part < 3; part++)
            bits = bits << 22 ^ next_random(&seed);
        double value;
        memcpy(&value, &bits, sizeof value);
        if (!isfinite(value))
            continue;
        char text[HWT_NUMBER_SIZE];
        hwt_format_double(text, value);
        assert_true(strtod(text, NULL) == value);
        assert_reads_like_strtod(text + (*text == '-'));
    }
}

TEST(no_more_digits_are_written_than_needed)
{
    char text[HWT_NUMBER_SIZE];
    hwt_format_double(text, 0.1);
    assert_string_equal(text, "0.1");
    hwt_format_fixed(text, -2.718, 2);
    assert_string_equal(text, "-2.72");
    hwt_format_fixed(text, 1058, 0);
    assert_string_equal(text, "1058");
    hwt_format_fixed(text, 1e300, 2);
    assert_string_equal(text, "1e+300");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scaling_rounds_and_saturates),
        cmocka_unit_test(integers_are_read_in_their_base),
        cmocka_unit_test(signs_spaces_and_overflows_are_not_integers),
        cmocka_unit_test(fractions_are_read_as_the_c_locale_reads_them),
        cmocka_unit_test(words_signs_and_overflows_are_not_fractions),
        cmocka_unit_test(every_double_reads_back_from_its_text),
        cmocka_unit_test(no_more_digits_are_written_than_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
