/* A CPU with no PMU, as in most virtual machines. */
#include "measure.h"
#include "workloads.h"

static void hardware_events_are_refused(void **state)
{
    (void)state;
    assert_refused("cycles", 0, HWTALLY_ERR_NO_PMU, "");
    assert_refused("task-clock,instructions", 0, HWTALLY_ERR_NO_PMU, "");
    assert_refused("cycles,instructions", HWTALLY_ALLOW_MISSING, HWTALLY_ERR_NO_PMU, "");
}

static void other_events_still_count(void **state)
{
    (void)state;
    hwtally_value values[2];
    hwtally_counters *counters =
        start("cycles,task-clock", HWTALLY_ALLOW_MISSING, HWTALLY_READ_AUTO);
    measure(counters, spin, 1000000, values);

    assert_unavailable(&values[0]);
    /* The emulated clock runs at 1 GHz, so a cycle is a nanosecond. */
    uint64_t nanoseconds = 1000000 * SPIN_LENGTH * CYCLES_PER_INSTRUCTION;
    assert_int_equal(values[1].status, HWTALLY_EXACT);
    assert_in_range(values[1].count, nanoseconds, nanoseconds + nanoseconds / 10);
    hwtally_close(counters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hardware_events_are_refused),
        cmocka_unit_test(other_events_still_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
