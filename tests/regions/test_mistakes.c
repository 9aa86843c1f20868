/* Marks that are out of order or past a limit are reported, and the program carries on. */
#include "model.h"
#include "regions/state.h"
#include "regions/suspend.h"

#include <pthread.h>
#include <string.h>

static void assert_partial(const char *path, uint64_t count)
{
    const hwt_tally *tally = tally_of(region(path), "instructions");
    assert_int_equal(tally->status, HWTALLY_PARTIAL);
    assert_int_equal((uint64_t)tally->sum, count);
}

CASE(an_end_with_no_begin_is_ignored)
{
    enable("instructions");
    hwtally_end("first");
    hwtally_begin("open");
    hwtally_end("opeN");
    hwtally_end(NULL);
    hwtally_region_end(NULL);
    work(5);
    hwtally_end("open");
    assert_int_equal(take_report()->warnings.count, 3);
    assert_true(has_warning("the end of 'first' matched no begin"));
    assert_true(has_warning("'opeN' matched no begin on its thread, where 'open' was open"));
    assert_region("open", 1, 5, 5);
}

CASE(an_outer_end_closes_what_is_inside)
{
    enable("instructions");
    hwtally_begin("outer");
    work(1);
    hwtally_begin("forgotten");
    work(20);
    hwtally_end("outer");
    marked_work("next", 300);
    take_report();
    assert_true(has_warning("'forgotten' was still open when 'outer' ended"));
    assert_region("outer", 1, 21, 1);
    assert_partial("outer > forgotten", 20);
    assert_region("next", 1, 300, 300);
}

static void exit_early(size_t number)
{
    marked_work("done", 10 + number);
    hwtally_begin("cut short");
    work(4);
    pthread_exit(NULL);
}

CASE(a_thread_may_exit_inside_a_region)
{
    enable("instructions");
    in_threads(2, exit_early);
    take_report();
    assert_true(has_warning("'cut short' was still open when its thread ended"));
    assert_region("done", 2, 21, 21);
    assert_partial("cut short", 8);
}

static pthread_key_t programs_key;

static void end_life(void *unused __attribute__((unused)))
{
    hwt_own_regions = NULL; /* as macOS has made it by now */
    hwtally_end_items("life", 3);
}

static void begin_life(size_t number __attribute__((unused)))
{
    pthread_setspecific(programs_key, &programs_key);
    hwtally_begin("life");
    work(7);
}

CASE(a_region_may_end_in_a_keys_destructor)
{
    assert_int_equal(pthread_key_create(&programs_key, end_life), 0);
    enable("instructions");
    in_threads(1, begin_life);
    assert_int_equal(take_report()->warnings.count, 0);
    assert_region("life", 1, 7, 7);
    assert_int_equal(region("life")->items, 3);
}

CASE(a_name_may_have_1024_bytes)
{
    static char name[HWTALLY_MAX_REGION_NAME + 2];
    enable("instructions");
    hwtally_begin("outer");
    marked_work(memset(name, 'n', HWTALLY_MAX_REGION_NAME), 1);
    assert_int_equal(take_report()->warnings.count, 0);
    hwtally_begin(memset(name, 'n', HWTALLY_MAX_REGION_NAME + 1));
    marked_work("inside", 20);
    hwtally_end(name);
    marked_work(NULL, 300);
    hwtally_end("outer");
    assert_int_equal(take_report()->measurements.count, 2);
    assert_int_equal(take_report()->warnings.count, 2);
    assert_true(has_warning("longer than 1,024 bytes") && has_warning("was NULL"));
    assert_region("outer", 1, 321, 320);
}

CASE(regions_nest_256_deep)
{
    enable("instructions");
    for (int i = 0; i < 300; i++) {
        hwtally_begin("r");
        work(1);
    }
    for (int i = 0; i < 300; i++)
        hwtally_end("r");
    marked_work("after", 9);
    const hwt_results *report = take_report();
    assert_int_equal(report->measurements.count, 257);
    assert_int_equal(report->warnings.count, 1);
    assert_true(has_warning("more than 256 deep"));
    assert_tally(&report->measurements.items[255], "instructions", 45, 45);
    assert_region("r", 1, 300, 1);
    assert_region("after", 1, 9, 9);
}

CASE(there_may_be_65536_regions)
{
    enable("wall-time");
    for (int i = 0; i < HWTALLY_MAX_REGIONS + 10; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        hwtally_begin(name);
        hwtally_end(name);
    }
    marked_work("0", 1);
    const hwt_results *report = take_report();
    assert_int_equal(report->measurements.count, HWTALLY_MAX_REGIONS);
    assert_int_equal(report->warnings.count, 1);
    assert_true(has_warning("more than 65,536 regions"));
    assert_int_equal(region("0")->calls, 2);
}

CASE(warnings_do_not_pile_up)
{
    enable("instructions");
    for (int i = 0; i < 200; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        hwtally_end(name);
    }
    assert_in_range(take_report()->warnings.count, 30, 34);
    assert_true(has_warning("not listed"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_end_with_no_begin_is_ignored),
        cmocka_unit_test(an_outer_end_closes_what_is_inside),
        cmocka_unit_test(a_thread_may_exit_inside_a_region),
        cmocka_unit_test(a_region_may_end_in_a_keys_destructor),
        cmocka_unit_test(a_name_may_have_1024_bytes),
        cmocka_unit_test(regions_nest_256_deep),
        cmocka_unit_test(there_may_be_65536_regions),
        cmocka_unit_test(warnings_do_not_pile_up),
    };
    return cmocka_run_group_tests(tests, boot_as_user, NULL) != 0;
}
