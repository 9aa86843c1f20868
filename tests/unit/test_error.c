#include "base/error.h"
#include "support/test.h"

#include <errno.h>
#include <string.h>

TEST(a_cause_is_one_printable_line)
{
    hwt_set_error(&err, HWTALLY_ERR_SYSTEM, ENOENT, "try\tagain", "no %s", "a\nb\xff");
    hwt_prefix_cause(&err, "file");
    assert_int_equal(err.code, HWTALLY_ERR_SYSTEM);
    assert_int_equal(err.system_error, ENOENT);
    assert_contains(err.cause, "file: no a\\x0ab\\xff: ");
    assert_contains(err.cause, strerror(ENOENT));
    assert_string_equal(err.remedy, "try\\x09again");
}

TEST(a_long_text_is_cut_between_characters)
{
    char euros[3 * 400 + 1] = "";
    for (size_t i = 0; i < 400; i++)
        memcpy(euros + 3 * i, "\xe2\x82\xac", 4);
    for (int indent = 0; indent < 3; indent++) {
        hwt_set_error(&err, HWTALLY_ERR_SYNTAX, 0, "", "%*s%s", indent, "", euros);
        hwt_set_remedy(&err, "%*s%s", indent, "", euros);
        assert_int_equal(strlen(err.cause + indent),
                         (sizeof err.cause - 1 - (size_t)indent) / 3 * 3);
        assert_int_equal(strlen(err.remedy + indent),
                         (sizeof err.remedy - 1 - (size_t)indent) / 3 * 3);
    }
}

TEST(every_code_has_a_name_of_its_own)
{
    for (int code = HWTALLY_OK; code <= HWTALLY_ERR_DISTURBED; code++)
        for (int other = -1; other < code; other++)
            assert_string_not_equal(hwtally_error_name(code), hwtally_error_name(other));
    assert_string_equal(hwtally_error_name(HWTALLY_ERR_NO_PMU), "no-pmu");
    assert_string_equal(hwtally_error_name(1000), "unknown");
}

TEST(statuses_and_back_ends_have_their_documented_names)
{
    assert_string_equal(hwtally_status_name(HWTALLY_UNAVAILABLE), "unavailable");
    assert_string_equal(hwtally_status_name(HWTALLY_EXACT), "exact");
    assert_string_equal(hwtally_status_name(HWTALLY_ESTIMATED), "estimated");
    assert_string_equal(hwtally_status_name(HWTALLY_SIMULATED), "simulated");
    assert_string_equal(hwtally_status_name(HWTALLY_PARTIAL), "partial");
    assert_string_equal(hwtally_status_name(UINT32_MAX), "unknown");
    assert_string_equal(hwtally_backend_name(HWTALLY_BACKEND_PERF_EVENT), "perf_event");
    assert_string_equal(hwtally_backend_name(HWTALLY_BACKEND_SYSTEM), "system");
    assert_string_equal(hwtally_backend_name(UINT32_MAX), "unknown");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cause_is_one_printable_line),
        cmocka_unit_test(a_long_text_is_cut_between_characters),
        cmocka_unit_test(every_code_has_a_name_of_its_own),
        cmocka_unit_test(statuses_and_back_ends_have_their_documented_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
