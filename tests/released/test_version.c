#include "support/test.h"

#include <stdio.h>

TEST(the_text_the_number_and_the_shared_library_agree)
{
    char text[32];
    snprintf(text, sizeof text, "%d.%d.%d", HWTALLY_VERSION_NUMBER / 10000,
             HWTALLY_VERSION_NUMBER / 100 % 100, HWTALLY_VERSION_NUMBER % 100);
    assert_string_equal(HWTALLY_VERSION, text);
    assert_string_equal(hwtally_version(), text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_text_the_number_and_the_shared_library_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
