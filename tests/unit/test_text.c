#include "base/text.h"
#include "support/test.h"

#include <string.h>

TEST(only_ascii_letters_are_folded)
{
    assert_true(hwt_equal_fold("Inst_ALL", "iNST_all"));
    assert_false(hwt_equal_fold("a", "ab"));
    assert_false(hwt_equal_fold("@[", "`{"));
    assert_false(hwt_equal_fold("\xc4", "\xe4"));
    assert_true(hwt_compare_fold("a", "B") < 0);
    assert_true(hwt_compare_fold("ab", "A") > 0);
    assert_true(hwt_compare_fold("z", "\xe4") < 0);
}

TEST(parts_are_found_in_any_case)
{
    assert_true(hwt_contains_fold("aaAB", "aab"));
    assert_true(hwt_contains_fold("", ""));
    assert_false(hwt_contains_fold("ab", "abc"));
    assert_true(hwt_ends_with_fold("x.Scale", ".scale"));
    assert_false(hwt_ends_with_fold("scale", ".scale"));
    assert_string_equal(hwt_skip_prefix_fold("CONFIG1", "config"), "1");
    assert_null(hwt_skip_prefix_fold("con", "config"));
}

TEST(output_that_does_not_fit_is_cut_and_reported)
{
    char out[4];
    assert_true(hwt_format(out, sizeof out, "%d", 123));
    assert_false(hwt_format(out, sizeof out, "%s", "wxyz"));
    assert_string_equal(out, "wxy");
    assert_true(hwt_copy_part(out, sizeof out, "abcdef", 2));
    assert_true(hwt_append(out, sizeof out, "%c", 'c'));
    assert_false(hwt_append(out, sizeof out, "%c", 'd'));
    assert_string_equal(out, "abc");
    assert_true(hwt_copy(out, sizeof out, "xyz"));
    assert_false(hwt_copy(out, sizeof out, "1234"));
    assert_string_equal(out, "123");
}

TEST(a_copy_is_cut_between_characters)
{
    char out[6];
    for (size_t size = 2; size <= 5; size++) {
        assert_false(hwt_copy(out, size, "a\xf0\x9f\x90\xa2z"));
        assert_string_equal(out, "a");
    }
    assert_false(hwt_copy(out, 6, "a\xf0\x9f\x90\xa2z"));
    assert_string_equal(out, "a\xf0\x9f\x90\xa2");
}

TEST(utf8_has_its_published_forms)
{
    static const struct {
        uint32_t code_point;
        const char *bytes;
    } cases[] = {{0x7f, "\x7f"},
                 {0x80, "\xc2\x80"},
                 {0x7ff, "\xdf\xbf"},
                 {0x800, "\xe0\xa0\x80"},
                 {0xffff, "\xef\xbf\xbf"},
                 {0x10000, "\xf0\x90\x80\x80"},
                 {0x10ffff, "\xf4\x8f\xbf\xbf"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char bytes[5] = "";
        assert_int_equal(hwt_utf8_encode(bytes, cases[i].code_point), strlen(cases[i].bytes));
        assert_string_equal(bytes, cases[i].bytes);
    }
}

TEST(every_character_reads_back_and_no_surrogate_does)
{
    for (uint32_t code_point = 0; code_point <= 0x10ffff; code_point++) {
        char bytes[5] = "";
        uint32_t decoded = code_point;
        size_t length = hwt_utf8_encode(bytes, code_point);
        bool is_surrogate = code_point >= 0xd800 && code_point <= 0xdfff;
        assert_int_equal(hwt_utf8_decode(bytes, &decoded), is_surrogate ? 0 : length);
        assert_int_equal(decoded, code_point);
    }
}

TEST(overlong_cut_and_stray_bytes_are_not_utf8)
{
    static const char *const texts[] = {"\x80",
                                        "\xc0\x80",
                                        "\xc1\xbf",
                                        "\xe0\x9f\xbf",
                                        "\xf0\x8f\xbf\xbf",
                                        "\xf4\x90\x80\x80",
                                        "\xf5\x80\x80\x80",
                                        "\xe2\x82",
                                        "\xc2x",
                                        "\xff"};
    uint32_t code_point;
    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_int_equal(hwt_utf8_decode(texts[i], &code_point), 0);
}

TEST(what_could_steer_a_terminal_is_escaped)
{
    char out[64];
    hwt_printable(out, sizeof out, "\x1b[2J\xc2\x9b\xff\xe2\x82\xac");
    assert_string_equal(out, "\\x1b[2J\\xc2\\x9b\\xff\xe2\x82\xac");
    char right_to_left[5] = "";
    hwt_utf8_encode(right_to_left, 0x202e);
    hwt_printable(out, sizeof out, right_to_left);
    assert_string_equal(out, "\\xe2\\x80\\xae");
}

TEST(printable_text_is_never_cut_inside_a_character_or_an_escape)
{
    static const char *const by_size[] = {"",
                                          "x",
                                          "x",
                                          "x",
                                          "x\xe2\x82\xac",
                                          "x\xe2\x82\xac",
                                          "x\xe2\x82\xac",
                                          "x\xe2\x82\xac",
                                          "x\xe2\x82\xac\\x0a"};
    for (size_t i = 0; i < LENGTH(by_size); i++) {
        char out[16];
        hwt_printable(out, i + 1, "x\xe2\x82\xac\n");
        assert_string_equal(out, by_size[i]);
    }
}

TEST(nothing_is_appended_to_a_text_that_is_already_past_the_size)
{
    char text[16] = "abcdef";
    assert_false(hwt_append(text, 4, "%s", "gh"));
    assert_string_equal(text, "abcdef");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_ascii_letters_are_folded),
        cmocka_unit_test(parts_are_found_in_any_case),
        cmocka_unit_test(output_that_does_not_fit_is_cut_and_reported),
        cmocka_unit_test(a_copy_is_cut_between_characters),
        cmocka_unit_test(utf8_has_its_published_forms),
        cmocka_unit_test(every_character_reads_back_and_no_surrogate_does),
        cmocka_unit_test(overlong_cut_and_stray_bytes_are_not_utf8),
        cmocka_unit_test(what_could_steer_a_terminal_is_escaped),
        cmocka_unit_test(printable_text_is_never_cut_inside_a_character_or_an_escape),
        cmocka_unit_test(nothing_is_appended_to_a_text_that_is_already_past_the_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
