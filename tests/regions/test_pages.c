/* Regions on the real kernel, where each fresh page is one fault. */
#include "case.h"

#include "support/workloads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { THREADS = 16, ROUNDS = 3, SHARES = THREADS * (THREADS + 1) / 2 };

/* A sanitizer faults in memory of its own, and nobody has measured how a Mac's first use goes. */
#ifdef IS_MAC
enum { SLACK = 40 };
#else
enum { SLACK = IS_SANITIZED ? 40 : 0 };
#endif

static void assert_faults(const hwt_measurement *measurement, uint64_t total, uint64_t self)
{
    const hwt_tally *tally = tally_of(measurement, "page-faults");
    uint64_t slack = SLACK * measurement->calls;
    assert_int_equal(tally->status, HWTALLY_EXACT);
    assert_in_range((uint64_t)tally->sum, total, total + slack);
    assert_in_range((uint64_t)tally->self_sum, self, self + slack);
}

static void touch_in(const char *outer, const char *inner, size_t share)
{
    fresh_pages own = map_fresh_pages(10 * share), inside = map_fresh_pages(3 * share);
    hwtally_begin(outer);
    touch_pages(&own);
    hwtally_begin(inner);
    touch_pages(&inside);
    hwtally_end_items(inner, share);
    hwtally_end_items(outer, share);
    unmap_pages(&own);
    unmap_pages(&inside);
}

/* A forked child faults its code in afresh. */
static void warm_up(void)
{
    touch_in("warm", "up", 1);
}

static void probe(size_t number)
{
    for (int round = 0; round < ROUNDS; round++)
        touch_in("probe", "hash", number + 1);
}

CASE(sixteen_threads_give_their_own_pages)
{
#ifdef IS_MAC
    _exit(77); /* It keeps no thread's faults apart. */
#endif
    enable("page-faults");
    warm_up();
    in_threads(THREADS, probe);
    assert_int_equal(take_report()->warnings.count, 0);
    const hwt_measurement *outer = region("probe"), *inner = region("probe > hash");
    uint64_t all = (uint64_t)ROUNDS * SHARES;
    assert_int_equal(outer->items, all);
    assert_faults(outer, 13 * all, 10 * all);
    assert_faults(inner, 3 * all, 3 * all);
    assert_true(outer->threads.count == THREADS && inner->threads.count == THREADS);
    /* A row's items say which thread it is. */
    for (size_t i = 0; i < THREADS; i++) {
        const hwt_measurement *row = &outer->threads.items[i];
        assert_int_equal(row->calls, ROUNDS);
        assert_faults(row, 13 * row->items, 10 * row->items);
        row = &inner->threads.items[i];
        assert_faults(row, 3 * row->items, 3 * row->items);
    }
}

CASE(making_new_regions_adds_no_faults_to_the_one_around_them)
{
    enable("page-faults");
    warm_up();
    char name[16];
    snprintf(name, sizeof name, "%d", 0);
    hwtally_begin("outer");
    for (int i = 0; i < 500; i++) {
        snprintf(name, sizeof name, "%d", i);
        hwtally_begin(name);
        hwtally_end(name);
    }
    hwtally_end("outer");
    assert_int_equal(take_report()->measurements.count, 503);
    if (!IS_SANITIZED)
        assert_faults(region("outer"), 0, 0);
}

static int touch_in_child(void *unused)
{
    (void)unused;
    warm_up();
    touch_in("probe", "hash", 50);
    take_report();
    assert_int_equal(region("probe")->calls, 1);
    assert_faults(region("probe"), 650, 500);
    return 0;
}

CASE(a_child_and_its_parent_count_apart)
{
    enable("page-faults");
    warm_up();
    touch_in("probe", "hash", 2);
    assert_int_equal(in_child(touch_in_child, NULL), 0);
    warm_up();
    touch_in("later", "hash", 1);
    take_report();
    assert_faults(region("probe"), 26, 20);
    assert_faults(region("later > hash"), 3, 3);
}

static atomic_int working = 3;

static void mark_or_report(size_t number)
{
    for (int i = 0; number > 0 && i < 5000; i++) {
        hwtally_begin("busy");
        hwtally_end_items("busy", 2);
    }
    working -= number > 0;
    while (number == 0 && working > 0) {
        const hwt_measurements *all = &take_report()->measurements;
        if (all->count > 0)
            assert_int_equal(all->items[0].items, 2 * all->items[0].calls);
    }
}

CASE(a_report_may_be_taken_while_threads_mark)
{
    enable("page-faults,wall-time");
    in_threads(4, mark_or_report);
    take_report();
    assert_int_equal(region("busy")->calls, 15000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixteen_threads_give_their_own_pages),
        cmocka_unit_test(making_new_regions_adds_no_faults_to_the_one_around_them),
        cmocka_unit_test(a_child_and_its_parent_count_apart),
        cmocka_unit_test(a_report_may_be_taken_while_threads_mark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
