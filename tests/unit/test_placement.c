#include "events/placement.h"
#include "support/test.h"

enum { MAX_DEMANDS = 9, COUNTERS = 8 };

static hwt_demand demand_for(uint32_t allowed, uint64_t key)
{
    return (hwt_demand){.key = key, .allowed = allowed, .counter = -1};
}

/* The oracle: tries every assignment. */
static bool any_assignment_exists(const hwt_demand *demands, size_t count, uint32_t taken)
{
    if (count == 0)
        return true;
    for (uint32_t counter = 1; counter < 1U << COUNTERS; counter <<= 1)
        if ((demands->allowed & counter & ~taken) &&
            any_assignment_exists(demands + 1, count - 1, taken | counter))
            return true;
    return false;
}

static void assert_legal(const hwt_demand *demands, size_t count)
{
    uint32_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        assert_in_range(demands[i].counter, 0, HWT_MAX_COUNTERS - 1);
        uint32_t counter = UINT32_C(1) << demands[i].counter;
        assert_true(demands[i].allowed & counter & ~taken);
        taken |= counter;
    }
}

static void assert_too_few(uint32_t contested, const hwt_demand *demands, size_t count)
{
    int confined = 0;
    for (size_t i = 0; i < count; i++)
        confined += !(demands[i].allowed & ~contested);
    assert_true(confined > __builtin_popcount(contested));
}

static void assert_same_in_reverse(const hwt_demand *demands, size_t count)
{
    hwt_demand reversed[MAX_DEMANDS];
    uint32_t contested;
    for (size_t i = 0; i < count; i++)
        reversed[count - 1 - i] = demand_for(demands[i].allowed, demands[i].key);
    assert_true(hwt_place(reversed, count, &contested));
    for (size_t i = 0; i < count; i++)
        assert_int_equal(reversed[count - 1 - i].counter, demands[i].counter);
}

TEST(placement_agrees_with_an_exhaustive_search)
{
    uint64_t seed = 1;
    unsigned outcomes[2] = {0};
    for (int round = 0; round < 20000; round++) {
        hwt_demand demands[MAX_DEMANDS];
        size_t count = 1 + next_random(&seed) % MAX_DEMANDS;
        for (size_t i = 0; i < count; i++) {
            uint32_t bits = next_random(&seed);
            demands[i] = demand_for(bits & bits >> COUNTERS & ((1U << COUNTERS) - 1), i);
        }
        uint32_t contested;
        bool fits = hwt_place(demands, count, &contested);
        assert_int_equal(fits, any_assignment_exists(demands, count, 0));
        outcomes[fits]++;
        if (fits) {
            assert_legal(demands, count);
            assert_same_in_reverse(demands, count);
        } else {
            assert_too_few(contested, demands, count);
        }
    }
    assert_true(outcomes[false] > 2000 && outcomes[true] > 2000);
}

TEST(copies_of_an_event_share_a_counter)
{
    hwt_demand demands[] = {demand_for(0x3, 7), demand_for(0x1, 8), demand_for(0x3, 7)};
    uint32_t contested;
    assert_true(hwt_place(demands, LENGTH(demands), &contested));
    assert_int_equal(demands[0].counter, 1);
    assert_int_equal(demands[1].counter, 0);
    assert_int_equal(demands[2].counter, 1);
}

TEST(all_32_counters_can_be_used)
{
    hwt_demand demands[HWT_MAX_COUNTERS + 1];
    uint32_t contested;
    for (size_t i = 0; i < LENGTH(demands); i++)
        demands[i] = demand_for(UINT32_MAX, i);
    assert_true(hwt_place(demands, HWT_MAX_COUNTERS, &contested));
    assert_legal(demands, HWT_MAX_COUNTERS);
    assert_false(hwt_place(demands, LENGTH(demands), &contested));
    assert_int_equal(contested, UINT32_MAX);
}

TEST(counters_are_written_as_ranges)
{
    char text[32];
    hwt_format_counters(text, sizeof text, 0x9c);
    assert_string_equal(text, "2-4,7");
    hwt_format_counters(text, sizeof text, 0xc0000001);
    assert_string_equal(text, "0,30-31");
    hwt_format_counters(text, sizeof text, 0);
    assert_string_equal(text, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(placement_agrees_with_an_exhaustive_search),
        cmocka_unit_test(copies_of_an_event_share_a_counter),
        cmocka_unit_test(all_32_counters_can_be_used),
        cmocka_unit_test(counters_are_written_as_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
