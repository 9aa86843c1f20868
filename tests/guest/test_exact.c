/*
 * test_exact direct|syscall: longer loops add exactly the instructions that they should. The
 * argument says how the library must read when it is asked for, or left to choose, a direct read.
 */
#include "measure.h"
#include "workloads.h"

#include <inttypes.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define MILLION UINT64_C(1000000)

static uint32_t fastest_method;

/* The handle counts instructions:u and cycles:u, in either order. */
static void assert_adds(hwtally_counters *counters, void (*work)(uint64_t), uint64_t turns,
                        uint64_t expected)
{
    int instructions = hwtally_event_index(counters, "instructions:u");
    int cycles = hwtally_event_index(counters, "cycles:u");
    hwtally_value base[2], longer[2];

    /* The first run also binds symbols and takes page faults. */
    measure(counters, work, 1000, base);
    measure(counters, work, 1000, base);
    measure(counters, work, 1000 + turns, longer);

    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(base[i].status, HWTALLY_EXACT);
        assert_int_equal(longer[i].status, HWTALLY_EXACT);
        assert_int_equal(longer[i].modes, HWTALLY_MODE_USER);
    }
    uint64_t added = longer[instructions].count - base[instructions].count;
    print_message("%" PRIu64 " more turns add %" PRIu64 " instructions\n", turns, added);
    assert_int_equal(added, expected);
    assert_int_equal(longer[cycles].count - base[cycles].count, expected * CYCLES_PER_INSTRUCTION);
}

static void assert_exact(const char *events, uint32_t flags, uint32_t asked, uint32_t used)
{
    hwtally_counters *counters = start(events, flags, asked);
    assert_read_method(counters, used);
    assert_adds(counters, spin, MILLION, MILLION * SPIN_LENGTH);
    hwtally_close(counters);
}

static void exact_when_asked_to_read_directly(void **state)
{
    (void)state;
    assert_exact("cycles:u,instructions:u", 0, HWTALLY_READ_DIRECT, fastest_method);
}

static void exact_when_asked_for_the_system_call(void **state)
{
    (void)state;
    assert_exact("cycles:u,instructions:u", 0, HWTALLY_READ_SYSCALL, HWTALLY_READ_SYSCALL);
}

static void exact_by_default_and_in_the_other_order(void **state)
{
    (void)state;
    assert_exact("instructions:u,cycles:u", 0, HWTALLY_READ_AUTO, fastest_method);
}

static void exact_when_multiplexing_is_allowed_but_not_needed(void **state)
{
    (void)state;
    assert_exact("cycles:u,instructions:u", HWTALLY_ALLOW_MULTIPLEX, HWTALLY_READ_AUTO,
                 fastest_method);
}

/* The instruction counter has 32 bits: four steps cross its wrap, and a fifth spans it all. */
static void exact_across_the_wrap(void **state)
{
    (void)state;
    const uint64_t range = UINT64_C(1) << 32, step = range / 16 * 5;
    hwtally_counters *counters = start("cycles:u,instructions:u", 0, HWTALLY_READ_DIRECT);
    assert_read_method(counters, fastest_method);

    for (int i = 0; i < 4; i++)
        assert_adds(counters, sprint, step / SPRINT_LENGTH, step);
    assert_adds(counters, sprint, (range + step) / SPRINT_LENGTH, range + step);
    hwtally_close(counters);
}

static void spin_with_a_gap(uint64_t turns)
{
    spin(turns);
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    spin(turns);
    prctl(PR_TASK_PERF_EVENTS_ENABLE);
}

static void spin_and_switch_off(uint64_t turns)
{
    spin(turns);
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    spin(turns);
}

static void partial_once_prctl_has_switched_them_off(void **state)
{
    (void)state;
    void (*const ways[])(uint64_t) = {spin_with_a_gap, spin_and_switch_off};
    const uint32_t methods[] = {HWTALLY_READ_DIRECT, HWTALLY_READ_SYSCALL};
    for (size_t i = 0; i < 8; i++) {
        hwtally_value values[2];
        hwtally_counters *counters = start("instructions:u,cycles:u", 0, methods[i / 2 % 2]);
        /* After a few deltas, the library no longer asks the kernel whether the events are on. */
        for (size_t earlier = 0; earlier < i / 4 * 3; earlier++) {
            measure(counters, spin, 1, values);
            assert_int_equal(values[0].status, HWTALLY_EXACT);
        }
        measure(counters, ways[i % 2], MILLION, values);
        assert_int_equal(values[0].status, HWTALLY_PARTIAL);
        assert_in_range(values[0].count, MILLION * SPIN_LENGTH, MILLION * SPIN_LENGTH + 10000);
        hwtally_close(counters);
    }
}

static void exact_after_the_descriptors_are_closed(void **state)
{
    (void)state;
    hwtally_counters *counters = start("cycles:u,instructions:u", 0, HWTALLY_READ_DIRECT);
    closefrom(3);
    if (fastest_method != HWTALLY_READ_DIRECT) {
        assert_int_equal(hwtally_stop(counters, NULL), HWTALLY_OK);
        assert_int_equal(hwtally_start(counters, NULL), HWTALLY_OK);
    }
    assert_adds(counters, spin, MILLION, MILLION * SPIN_LENGTH);
    hwtally_close(counters);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    fastest_method = strcmp(argv[1], "direct") == 0 ? HWTALLY_READ_DIRECT : HWTALLY_READ_SYSCALL;

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_when_asked_to_read_directly),
        cmocka_unit_test(exact_when_asked_for_the_system_call),
        cmocka_unit_test(exact_by_default_and_in_the_other_order),
        cmocka_unit_test(exact_when_multiplexing_is_allowed_but_not_needed),
        cmocka_unit_test(exact_across_the_wrap),
        cmocka_unit_test(partial_once_prctl_has_switched_them_off),
        cmocka_unit_test(exact_after_the_descriptors_are_closed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
