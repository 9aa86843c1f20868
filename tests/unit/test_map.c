#include "base/map.h"
#include "support/test.h"

TEST(zero_is_a_key_and_a_value_like_any_other)
{
    hwt_map map = {0};
    assert_int_equal(hwt_map_get(&map, 0), HWT_ABSENT);
    assert_true(hwt_map_put(&map, UINT64_MAX, 0));
    assert_int_equal(hwt_map_get(&map, 0), HWT_ABSENT);
    assert_true(hwt_map_put(&map, 0, 7));
    assert_int_equal(hwt_map_get(&map, 0), 7);
    assert_int_equal(hwt_map_get(&map, UINT64_MAX), 0);
    hwt_map_free(&map);
    assert_int_equal(hwt_map_get(&map, 0), HWT_ABSENT);
}

TEST(it_agrees_with_an_array_wherever_the_keys_differ)
{
    for (unsigned shift = 0; shift <= 52; shift += 13) {
        size_t expected[4096], count = 0;
        for (size_t i = 0; i < LENGTH(expected); i++)
            expected[i] = HWT_ABSENT;
        hwt_map map = {0};
        uint64_t seed = shift + 1;
        for (size_t value = 0; value < 5000; value++) {
            uint64_t key = next_random(&seed) % LENGTH(expected);
            count += expected[key] == HWT_ABSENT;
            expected[key] = value;
            assert_true(hwt_map_put(&map, key << shift, value));
        }
        assert_int_equal(map.count, count);
        for (uint64_t key = 0; key < LENGTH(expected); key++)
            assert_int_equal(hwt_map_get(&map, key << shift), expected[key]);
        hwt_map_free(&map);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zero_is_a_key_and_a_value_like_any_other),
        cmocka_unit_test(it_agrees_with_an_array_wherever_the_keys_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
