#include "base/json.h"
#include "support/test.h"

#include <math.h>

static char output[1024];

static hwt_json new_writer(void)
{
    hwt_json json = {.out = fmemopen(output, sizeof output, "w")};
    assert_non_null(json.out);
    return json;
}

static void assert_wrote(hwt_json *json, const char *expected)
{
    assert_int_equal(fclose(json->out), 0);
    assert_string_equal(output, expected);
}

TEST(nested_values_are_laid_out)
{
    hwt_json json = new_writer();
    hwt_json_open(&json, NULL, '{');
    hwt_json_optional(&json, "absent", NULL);
    hwt_json_open(&json, "empty", '[');
    hwt_json_close(&json, ']');
    hwt_json_open(&json, "rows", '[');
    hwt_json_open_one_line(&json, NULL, '{');
    hwt_json_open_one_line(&json, "runs", '[');
    hwt_json_bool(&json, NULL, true);
    hwt_json_string(&json, NULL, NULL);
    hwt_json_close(&json, ']');
    hwt_json_optional(&json, "a\"b", "c");
    hwt_json_close(&json, '}');
    hwt_json_bool(&json, NULL, false);
    hwt_json_close(&json, ']');
    hwt_json_close(&json, '}');
    assert_wrote(&json, "{\n"
                        "  \"empty\": [],\n"
                        "  \"rows\": [\n"
                        "    {\"runs\": [true, null], \"a\\\"b\": \"c\"},\n"
                        "    false\n"
                        "  ]\n"
                        "}\n");
}

TEST(numbers_keep_every_digit_or_are_null)
{
    hwt_json json = new_writer();
    hwt_json_open_one_line(&json, NULL, '[');
    hwt_json_u64(&json, NULL, UINT64_MAX);
    hwt_json_double(&json, NULL, 12766912345678.0);
    hwt_json_double(&json, NULL, -0.25);
    hwt_json_double(&json, NULL, NAN);
    hwt_json_double(&json, NULL, -INFINITY);
    hwt_json_close(&json, ']');
    assert_wrote(&json, "[18446744073709551615, 12766912345678, -0.25, null, null]\n");
}

TEST(any_bytes_become_a_valid_string)
{
    static const char *const cases[][2] = {
        {"", "\"\""},
        {"\"\\/", "\"\\\"\\\\/\""},
        {"\n\x1b\x7f", "\"\\u000a\\u001b\\u007f\""},
        {"\xe2\x82\xac\xf0\x9f\x98\x80", "\"\xe2\x82\xac\xf0\x9f\x98\x80\""},
        {"\xe2\x80\xa8", "\"\\u2028\""},
        {"x\xffy", "\"x\\ufffdy\""},
        {"\xe2\x82", "\"\\ufffd\\ufffd\""},
        {"\xed\xa0\x80", "\"\\ufffd\\ufffd\\ufffd\""}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        hwt_json json = new_writer();
        hwt_json_quote(json.out, cases[i][0]);
        assert_wrote(&json, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_values_are_laid_out),
        cmocka_unit_test(numbers_keep_every_digit_or_are_null),
        cmocka_unit_test(any_bytes_become_a_valid_string),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
