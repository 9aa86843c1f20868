/*
 * What one hwtally_read of cycles and instructions costs its caller, in instructions: passing the
 * arguments, the call, any PLT stub, the library and the kernel. The meter is a counter of the
 * test's own, so the library does not measure itself.
 */
#include "measure.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PAIR_BUDGET (strcmp(LINKAGE, "static") == 0 ? 85 : 100)
#define FOUR_BUDGET 165
#define MULTIPLEX_BUDGET 130
#define MEASUREMENT_BUDGET (strcmp(LINKAGE, "static") == 0 ? 280 : 292)
#define PAIR "cycles,instructions"
#define SAMPLES 101

typedef void reader(hwtally_counters *counters, hwtally_snapshot *snapshot);

/* These two differ by one call and nothing else. The empty asm rules out a tail call. */
static void read_twice(hwtally_counters *counters, hwtally_snapshot *snapshot)
{
    hwtally_read(counters, snapshot);
    hwtally_read(counters, snapshot);
    __asm__ volatile("");
}

static void read_thrice(hwtally_counters *counters, hwtally_snapshot *snapshot)
{
    hwtally_read(counters, snapshot);
    hwtally_read(counters, snapshot);
    hwtally_read(counters, snapshot);
    __asm__ volatile("");
}

/* So do these, by two reads and a delta. */
#define MEASURE(counters, snapshot)                                      \
    (hwtally_read(counters, &earlier), hwtally_read(counters, snapshot), \
     hwtally_delta(counters, &earlier, snapshot, measured, 2, NULL))
static hwtally_snapshot earlier;
static hwtally_value measured[2];

static void measure_twice(hwtally_counters *counters, hwtally_snapshot *snapshot)
{
    MEASURE(counters, snapshot);
    MEASURE(counters, snapshot);
    __asm__ volatile("");
}

static void measure_thrice(hwtally_counters *counters, hwtally_snapshot *snapshot)
{
    MEASURE(counters, snapshot);
    MEASURE(counters, snapshot);
    MEASURE(counters, snapshot);
    __asm__ volatile("");
}

/* The median leaves out timer interrupts. volatile keeps the readers from being inlined. */
__attribute__((noinline)) static uint64_t median_cost(reader *volatile run,
                                                      hwtally_counters *counters)
{
    hwtally_snapshot snapshot;
    uint64_t samples[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        uint64_t before = read_meter();
        run(counters, &snapshot);
        samples[i] = read_meter() - before;
    }

    /* A read that failed would be cheap too. */
    hwtally_value values[4];
    assert_int_equal(hwtally_totals(counters, &snapshot, values, 4, NULL), HWTALLY_OK);
    assert_int_equal(values[0].status, HWTALLY_EXACT);
    assert_int_equal(values[1].status, HWTALLY_EXACT);

    return median_of(samples, SAMPLES);
}

static uint64_t cost_of_one_read(const char *label, const char *events, uint32_t flags,
                                 uint32_t read_method)
{
    hwtally_counters *counters = start(events, flags, read_method);
    uint64_t cost = median_cost(read_thrice, counters) - median_cost(read_twice, counters);
    hwtally_close(counters);
    print_message("one read, %s library, %s: %" PRIu64 " instructions\n", LINKAGE, label, cost);
    return cost;
}

static void a_read_is_within_budget(void **state)
{
    (void)state;
    assert_in_range(cost_of_one_read("two events", PAIR, 0, HWTALLY_READ_AUTO), 1, PAIR_BUDGET);
    assert_in_range(
        cost_of_one_read("four events", PAIR ",cycles:u,instructions:u", 0, HWTALLY_READ_AUTO), 1,
        FOUR_BUDGET);
}

static void a_whole_measurement_is_within_budget(void **state)
{
    (void)state;
    hwtally_counters *counters = start(PAIR, 0, HWTALLY_READ_AUTO);
    uint64_t cost = median_cost(measure_thrice, counters) - median_cost(measure_twice, counters);
    hwtally_close(counters);
    print_message("two reads and a delta, %s library: %" PRIu64 " instructions\n", LINKAGE, cost);
    assert_int_equal(measured[1].status, HWTALLY_EXACT);
    assert_in_range(cost, 1, MEASUREMENT_BUDGET);
}

static void a_delta_after_system_calls_makes_none(void **state)
{
    (void)state;
    hwtally_counters *counters = start(PAIR, 0, HWTALLY_READ_SYSCALL);
    uint64_t read = median_cost(read_thrice, counters) - median_cost(read_twice, counters);
    uint64_t cost = median_cost(measure_thrice, counters) - median_cost(measure_twice, counters);
    hwtally_close(counters);
    assert_in_range(cost - 2 * read, 1, MEASUREMENT_BUDGET);
}

static void a_read_that_may_multiplex_is_within_budget(void **state)
{
    (void)state;
    assert_in_range(
        cost_of_one_read("multiplexing allowed", PAIR, HWTALLY_ALLOW_MULTIPLEX, HWTALLY_READ_AUTO),
        1, MULTIPLEX_BUDGET);
}

/* The kernel's part of a read() is well over a thousand instructions. */
static void the_meter_sees_the_kernel(void **state)
{
    (void)state;
    assert_in_range(cost_of_one_read("system call", PAIR, 0, HWTALLY_READ_SYSCALL), 1000, 10000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_is_within_budget),
        cmocka_unit_test(a_whole_measurement_is_within_budget),
        cmocka_unit_test(a_delta_after_system_calls_makes_none),
        cmocka_unit_test(a_read_that_may_multiplex_is_within_budget),
        cmocka_unit_test(the_meter_sees_the_kernel),
    };
    return cmocka_run_group_tests(tests, open_meter, NULL) != 0;
}
