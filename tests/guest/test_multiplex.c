/* More events than counters. Only instructions and cycles count under QEMU, so lists repeat them.
 */
#include "measure.h"
#include "workloads.h"

#define TWICE_TOO_MANY ((size_t)2 * GENERAL_COUNTERS)

/* Two seconds of the guest's time, in which the kernel rotates the events hundreds of times. */
#define TURNS UINT64_C(4000000)
#define INSTRUCTIONS (TURNS * SPRINT_LENGTH)

static void assert_within_one_percent(uint64_t count, uint64_t expected)
{
    assert_in_range(count, expected - expected / 100, expected + expected / 100);
}

static void assert_twelve_are_estimated(uint32_t read_method)
{
    hwtally_value values[TWICE_TOO_MANY];
    hwtally_counters *counters = start(copies(TWICE_TOO_MANY, "", "instructions:u", ""),
                                       HWTALLY_ALLOW_MULTIPLEX, read_method);
    measure(counters, sprint, TURNS, values);

    uint64_t worst = 0;
    for (size_t i = 0; i < TWICE_TOO_MANY; i++) {
        uint64_t count = values[i].count;
        assert_int_equal(values[i].status, HWTALLY_ESTIMATED);
        assert_within_one_percent(count, INSTRUCTIONS);
        assert_true(values[i].coverage > 0.45 && values[i].coverage < 0.55);
        assert_non_null(values[i].reason);

        uint64_t error = count > INSTRUCTIONS ? count - INSTRUCTIONS : INSTRUCTIONS - count;
        worst = error > worst ? error : worst;
    }
    print_message("the worst of 12 estimates is out by %.3f%%\n",
                  100.0 * (double)worst / (double)INSTRUCTIONS);
    hwtally_close(counters);
}

static void twelve_events_are_estimated_by_direct_read(void **state)
{
    (void)state;
    assert_twelve_are_estimated(HWTALLY_READ_DIRECT);
}

static void twelve_events_are_estimated_by_system_call(void **state)
{
    (void)state;
    assert_twelve_are_estimated(HWTALLY_READ_SYSCALL);
}

static void events_take_turns_only_if_allowed(void **state)
{
    (void)state;
    assert_refused(copies(TWICE_TOO_MANY, "", "instructions:u", ""), 0, HWTALLY_ERR_TOO_MANY, "");
    assert_refused(copies(GENERAL_COUNTERS + 1, "", "instructions:u", ""), 0, HWTALLY_ERR_TOO_MANY,
                   "");
}

static void a_group_that_fills_every_counter_is_exact(void **state)
{
    (void)state;
    hwtally_value values[1 + GENERAL_COUNTERS];
    hwtally_counters *counters =
        start(copies(GENERAL_COUNTERS, "{cycles:u,", "instructions:u", "}"), 0, HWTALLY_READ_AUTO);
    measure(counters, sprint, TURNS, values);

    for (size_t i = 0; i < 1 + GENERAL_COUNTERS; i++) {
        assert_int_equal(values[i].status, HWTALLY_EXACT);
        assert_within_one_percent(values[i].count,
                                  INSTRUCTIONS * (i == 0 ? CYCLES_PER_INSTRUCTION : 1));
    }
    hwtally_close(counters);
}

/* This kernel lets such a group open, never schedules it, and reads it as zeros. */
static void a_group_one_too_large_never_reads_as_zeros(void **state)
{
    (void)state;
    const char *group = copies(GENERAL_COUNTERS + 1, "{", "instructions:u", "},page-faults");

    for (uint32_t flags = 0; flags <= (HWTALLY_ALLOW_MISSING | HWTALLY_ALLOW_MULTIPLEX); flags++) {
        hwtally_counters *counters;
        int code = try_start(&counters, group, flags, HWTALLY_READ_AUTO, NULL);
        if (code != HWTALLY_OK) {
            assert_int_equal(code, HWTALLY_ERR_TOO_MANY);
            continue;
        }

        hwtally_value values[GENERAL_COUNTERS + 2];
        measure(counters, sprint, TURNS, values);
        for (size_t i = 0; i < GENERAL_COUNTERS + 1; i++)
            assert_unavailable(&values[i]);
        hwtally_close(counters);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twelve_events_are_estimated_by_direct_read),
        cmocka_unit_test(twelve_events_are_estimated_by_system_call),
        cmocka_unit_test(events_take_turns_only_if_allowed),
        cmocka_unit_test(a_group_that_fills_every_counter_is_exact),
        cmocka_unit_test(a_group_one_too_large_never_reads_as_zeros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
