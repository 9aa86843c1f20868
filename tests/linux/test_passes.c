/* Planning passes by trying events on the kernel. */
#include "events/chip.h"
#include "scripted.h"

#include <stdio.h>

static hwt_event_list events;
static hwt_pass_plan plan;

static int close_all(void **state)
{
    hwt_event_list_free(&events);
    return close_and_check_for_leaks(state);
}

static int try_plan(const char *list)
{
    hwt_event_list_free(&events);
    assert_ok(hwt_event_list_parse(&events, list, 4096, &err));
    plan = (hwt_pass_plan){.events = &events};
    hwt_chip chip;
    assert_ok(hwt_chip_open(&chip, OPTIONS(.flags = 0), &err));
    int code = chip.plan(&chip, &plan, &err);
    hwt_chip_close(&chip);
    return code;
}

static size_t pass_of(size_t event)
{
    for (size_t p = 0; p < plan.pass_count; p++)
        for (size_t i = 0; i < plan.passes[p].count; i++)
            if (plan.passes[p].entries[i].event == event)
                return p;
    return HWT_NO_PASS;
}

/* Every event has a pass, and every pass counts throughout as a handle of its own. */
static void assert_passes(const char *list, size_t count)
{
    assert_ok(try_plan(list));
    assert_int_equal(plan.pass_count, count);
    for (size_t i = 0; i < events.count; i++)
        assert_int_not_equal(pass_of(i), HWT_NO_PASS);
    for (size_t p = 0; p < count; p++) {
        const hwt_pass *pass = &plan.passes[p];
        char names[1024] = "";
        for (size_t i = 0; i < pass->count; i++)
            hwt_append(names, sizeof names, "%s%s", i ? "," : "",
                       events.items[pass->entries[i].event].name);
        begin(names, NULL);
        perf_model_do("cycles", 1);
        end();
        for (size_t i = 0; i < pass->count; i++)
            assert_int_equal(values[i].status, HWTALLY_EXACT);
        close_handle();
    }
}

TEST(passes_are_as_full_as_the_free_counters_allow)
{
    static const struct {
        const char *name;
        unsigned general;
    } machines[] = {
        {"intel-server", 4}, {"amd-server", 6}, {"arm-server", 6}, {"arm-big-little", 6}};
    for (size_t m = 0; m < LENGTH(machines); m++) {
        for (unsigned taken = 0; taken < 2; taken++) {
            boot(machines[m].name);
            perf_model_set(PERF_MODEL_TAKEN_COUNTERS, taken);
            unsigned room = machines[m].general - taken;
            for (unsigned count = 1; count <= 20; count++)
                assert_passes(raw_events(count), (count + room - 1) / room);
        }
    }
}

TEST(fixed_and_software_events_take_no_general_counter)
{
    boot("intel-server");
    assert_passes("r1001,r1002,r1003,r1004,cycles,instructions,page-faults", 1);
}

TEST(events_that_want_one_counter_are_parted_in_either_order)
{
    boot("intel-server");
    assert_passes("r148,r2a3,branches", 2);
    assert_passes("branches,r2a3,r148", 2);
    boot("asahi-m1");
    assert_passes("r8d,r97,rcb", 1);
    assert_passes("r97,r9a", 2);
}

TEST(braces_stay_together_or_are_refused)
{
    boot("intel-server");
    assert_passes("r1001,r1002,{r1003,r1004,r1005},r1006", 2);
    assert_true(pass_of(2) == pass_of(3) && pass_of(3) == pass_of(4));
    assert_fails(try_plan("{r1001,r1002,r1003,r1004,r1005}"), HWTALLY_ERR_TOO_MANY, "group");
}

TEST(shares_of_slots_stay_with_slots)
{
    boot("icelake");
    assert_passes("topdown-retiring,r124,r224,r424,r824,r1024,slots,topdown-bad-spec", 2);
    assert_true(pass_of(0) == pass_of(6) && pass_of(6) == pass_of(7));
}

TEST(instructions_are_offered_only_where_a_counter_is_free)
{
    boot("amd-server");
    assert_passes(raw_events(7), 2);
    for (size_t p = 0; p < plan.pass_count; p++)
        assert_int_equal(plan.passes[p].can_add_instructions, plan.passes[p].count < 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(passes_are_as_full_as_the_free_counters_allow, close_all),
        cmocka_unit_test_teardown(fixed_and_software_events_take_no_general_counter, close_all),
        cmocka_unit_test_teardown(events_that_want_one_counter_are_parted_in_either_order,
                                  close_all),
        cmocka_unit_test_teardown(braces_stay_together_or_are_refused, close_all),
        cmocka_unit_test_teardown(shares_of_slots_stay_with_slots, close_all),
        cmocka_unit_test_teardown(instructions_are_offered_only_where_a_counter_is_free, close_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
