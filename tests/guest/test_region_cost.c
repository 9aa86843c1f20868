/*
 * What a begin and an end cost their caller, in instructions, when they count cycles and
 * instructions. The meter is a counter of the test's own, so the library does not measure itself.
 */
#include "measure.h"
#include "workloads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SAMPLES = 101, OFF_BUDGET = 25, OWN_BUDGET = 100 };

/* Each call into the shared library goes through a stub. */
#define STUBS (strcmp(LINKAGE, "static") == 0 ? 0 : 8)
#define HANDLE_BUDGET (220 + STUBS)
#define NAME_BUDGET (250 + STUBS)
#define UNFORESEEN_BUDGET (350 + STUBS)
#define LONG_NAME_BUDGET (380 + STUBS)

static const hwtally_region *handle;

/* The median leaves out timer interrupts and first calls. */
__attribute__((noinline)) static uint64_t median_cost(void (*volatile run)(void))
{
    uint64_t samples[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        uint64_t before = read_meter();
        run();
        samples[i] = read_meter() - before;
    }
    return median_of(samples, SAMPLES);
}

/* Two functions that differ by one round of marks. The empty asm rules out a tail call. */
#define DEFINE_COST(name, marks)                                                         \
    static void name##_once(void)                                                        \
    {                                                                                    \
        marks;                                                                           \
        __asm__ volatile("");                                                            \
    }                                                                                    \
    static void name##_twice(void)                                                       \
    {                                                                                    \
        marks;                                                                           \
        marks;                                                                           \
        __asm__ volatile("");                                                            \
    }                                                                                    \
    static uint64_t name(const char *state)                                              \
    {                                                                                    \
        uint64_t cost = median_cost(name##_twice) - median_cost(name##_once);            \
        print_message("%s library, %s, " #name ": %" PRIu64 "\n", LINKAGE, state, cost); \
        return cost;                                                                     \
    }

#define PAIR(name) (hwtally_begin(name), hwtally_end(name))
DEFINE_COST(by_name, PAIR("8 bytes."))
DEFINE_COST(by_long_name, PAIR("a name of thirty-two bytes, this"))
DEFINE_COST(by_handle, (hwtally_region_begin(handle), hwtally_region_end(handle)))

/* No region follows the same one twice running, so the library's guess is always wrong. */
DEFINE_COST(four_unforeseen,
            (PAIR("region a"), PAIR("region a"), PAIR("region b"), PAIR("region b")))

static void marks_that_are_off_are_within_budget(void **state)
{
    (void)state;
    assert_false(hwtally_regions_are_enabled());
    assert_in_range(by_name("off"), 1, OFF_BUDGET);
    assert_in_range(by_handle("off"), 1, OFF_BUDGET);
}

static void marks_are_within_budget(void **state)
{
    (void)state;
    assert_int_equal(hwtally_regions_enable("cycles,instructions", NULL, NULL), HWTALLY_OK);
    assert_in_range(by_name("on"), OFF_BUDGET, NAME_BUDGET);
    assert_in_range(by_long_name("on"), OFF_BUDGET, LONG_NAME_BUDGET);
    assert_in_range(by_handle("on"), OFF_BUDGET, HANDLE_BUDGET);
    assert_in_range(four_unforeseen("on"), OFF_BUDGET, 4 * UNFORESEEN_BUDGET);
}

static uint64_t instructions_per_call(const char *name, uint32_t too_short)
{
    hwtally_report *report;
    hwtally_value total;
    hwtally_region_info info = {.size = sizeof info};
    assert_int_equal(hwtally_report_open(&report, NULL), HWTALLY_OK);
    size_t index = (size_t)hwtally_report_find(report, name);
    assert_int_equal(hwtally_report_region(report, index, &info, NULL), HWTALLY_OK);
    assert_int_equal(hwtally_report_value(report, index, "instructions", &total, NULL, NULL),
                     HWTALLY_OK);
    hwtally_report_close(report);
    assert_int_equal(total.status, HWTALLY_EXACT);
    assert_int_equal(info.is_too_short, too_short);
    return total.count / info.calls;
}

/* A timer interrupt may fall in any one region, so this takes the least of several. */
static uint64_t least_count(const char *label, uint64_t turns)
{
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < 5; i++) {
        char name[16];
        snprintf(name, sizeof name, "%s %d", label, i);
        for (int call = 0; call < 10; call++) {
            hwtally_begin(name);
            spin(turns);
            hwtally_end(name);
        }
        uint64_t count = instructions_per_call(name, turns == 1);
        least = count < least ? count : least;
    }
    return least;
}

/* Each call is a region of its own, so that the report gives every count. */
static void an_empty_region_nearly_always_counts_the_same(void **state)
{
    (void)state;
    enum { CALLS = 5000 };
    hwtally_report *report;
    assert_int_equal(hwtally_report_open(&report, NULL), HWTALLY_OK);
    size_t first = hwtally_report_count(report), times_seen[OWN_BUDGET + 1] = {0}, most = 0;
    hwtally_report_close(report);
    for (int i = 0; i < CALLS; i++) {
        char name[16];
        snprintf(name, sizeof name, "empty %d", i);
        const hwtally_region *empty = hwtally_region_get(name);
        hwtally_region_begin(empty);
        hwtally_region_end(empty);
    }
    assert_int_equal(hwtally_report_open(&report, NULL), HWTALLY_OK);
    for (size_t i = first; i < first + CALLS; i++) {
        hwtally_value total;
        assert_int_equal(hwtally_report_value(report, i, "instructions", &total, NULL, NULL),
                         HWTALLY_OK);
        if (total.count > 0 && total.count <= OWN_BUDGET && ++times_seen[total.count] > most)
            most = times_seen[total.count];
    }
    hwtally_report_close(report);
    print_message("%s library, empty regions with one count: %zu of %d\n", LINKAGE, most, CALLS);
    assert_in_range(most, CALLS - CALLS / 1000, CALLS);
}

static void a_region_counts_its_work_and_little_else(void **state)
{
    (void)state;
    uint64_t added = least_count("short", 1) - 2;
    print_message("%s library, added to a region's own count: %" PRIu64 "\n", LINKAGE, added);
    assert_in_range(added, 1, OWN_BUDGET);
    assert_in_range(least_count("long", 5000) - added, 10000 - 5, 10000 + 5);
}

int main(void)
{
    /* In this order, since regions cannot be switched off again. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marks_that_are_off_are_within_budget),
        cmocka_unit_test(marks_are_within_budget),
        cmocka_unit_test(a_region_counts_its_work_and_little_else),
        cmocka_unit_test(an_empty_region_nearly_always_counts_the_same),
    };
    handle = hwtally_region_get("handle");
    return cmocka_run_group_tests(tests, open_meter, NULL) != 0;
}
