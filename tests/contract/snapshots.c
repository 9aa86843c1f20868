/* From snapshots to values. */
#include "contract.h"

#include <stdio.h>
#include <string.h>

/* The values are good beforehand, so that leaving them alone would show. */
static void assert_refused(const hwtally_snapshot *first, const hwtally_snapshot *second, int code,
                           const char *text)
{
    for (size_t i = 0; i < event_count; i++)
        values[i] = (hwtally_value){.count = 1, .coverage = 1, .status = HWTALLY_EXACT};
    assert_fails(hwtally_delta(counters, first, second, values, event_count, &err), code, text);
    for (size_t i = 0; i < event_count; i++)
        assert_unavailable(values[i], "");
}

TEST(a_delta_covers_only_the_work_between_its_snapshots)
{
    begin(all_events, &rig.options);
    rig_work(1);
    hwtally_read(counters, &before);
    rig_work(2);
    hwtally_read(counters, &after);
    rig_work(1);
    assert_ok(hwtally_delta(counters, &before, &after, values, event_count, &err));
    assert_all_worth(values, 2);
    assert_ok(hwtally_totals(counters, &after, values, event_count, &err));
    assert_all_worth(values, 3);
}

TEST(values_come_in_the_order_requested)
{
    uint64_t seed = 1;
    for (size_t round = 0; round < 2 * event_count; round++) {
        size_t order[RIG_MAX_EVENTS] = {0};
        for (size_t i = 0; i < event_count; i++) {
            size_t place = next_random(&seed) % (i + 1);
            order[i] = order[place];
            order[place] = i;
        }
        /* It comes from another back end, whose turn is the last. */
        char list[512] = "wall-time";
        for (size_t i = 0; i < event_count; i++)
            snprintf(list + strlen(list), sizeof list - strlen(list), ",%s",
                     rig.events[order[i]].name);
        begin(list, &rig.options);
        rig_work(1);
        end();
        assert_between(values[0], clock_status(), 1, UINT64_MAX);
        for (size_t i = 0; i < event_count; i++)
            assert_worth(values[1 + i], &rig.events[order[i]], 1);
    }
}

TEST(counts_are_right_across_a_wrap)
{
    static const unsigned widths[] = {32, 47, 48, 64};
    for (size_t i = 0; i < LENGTH(widths); i++) {
        begin(all_events, &rig.options);
        if (!rig_approach_wrap(widths[i]))
            skip();
        assert_still_counts();
    }
}

TEST(a_snapshot_may_be_copied)
{
    begin(all_events, &rig.options);
    hwtally_snapshot copy = before;
    memset(&before, 0xff, sizeof before);
    rig_work(1);
    hwtally_read(counters, &after);
    assert_ok(hwtally_delta(counters, &copy, &after, values, event_count, &err));
    assert_all_worth(values, 1);
}

TEST(nothing_happens_between_a_snapshot_and_itself)
{
    begin(all_events, &rig.options);
    assert_ok(hwtally_delta(counters, &before, &before, values, event_count, &err));
    for (size_t i = 0; i < event_count; i++)
        assert_value(values[i], rig.status, 0);
}

TEST(snapshots_outlive_their_start)
{
    begin(all_events, &rig.options);
    rig_work(2);
    hwtally_read(counters, &after);
    assert_ok(hwtally_stop(counters, &err));
    assert_ok(hwtally_delta(counters, &before, &after, values, event_count, &err));
    assert_all_worth(values, 2);
    assert_ok(hwtally_totals(counters, &after, values, event_count, &err));
    assert_all_worth(values, 2);

    assert_ok(hwtally_start(counters, &err));
    assert_ok(hwtally_delta(counters, &before, &after, values, event_count, &err));
    assert_all_worth(values, 2);
}

TEST(a_read_of_a_stopped_handle_spoils_its_snapshot)
{
    begin(all_events, &rig.options);
    end();
    assert_ok(hwtally_stop(counters, &err));
    assert_int_equal(hwtally_read(counters, &after), HWTALLY_ERR_NOT_RUNNING);
    assert_refused(&before, &after, HWTALLY_ERR_NOT_RUNNING, "stopped");
    assert_refused(&after, &before, HWTALLY_ERR_NOT_RUNNING, "stopped");
}

TEST(a_failed_read_is_kept_in_its_snapshot)
{
    begin(all_events, &rig.options);
    end();
    if (!rig_fail_call(1))
        skip();
    int code = hwtally_read(counters, &after);
    assert_true(rig_call_failed());
    assert_int_equal(code, HWTALLY_ERR_SYSTEM);
    assert_refused(&before, &after, HWTALLY_ERR_SYSTEM, "could not be read");
    assert_int_not_equal(err.system_error, 0);
    assert_still_counts();
}

TEST(swapped_snapshots_are_refused_even_if_nothing_happened)
{
    begin(all_events, &rig.options);
    end();
    assert_refused(&after, &before, HWTALLY_ERR_WRONG_SNAPSHOT, "swapped");
}

TEST(a_snapshot_that_was_never_filled_is_refused)
{
    begin(all_events, &rig.options);
    for (int filler = 0; filler <= 0xff; filler += 0x55) {
        memset(&after, filler, sizeof after);
        assert_refused(&before, &after, HWTALLY_ERR_WRONG_SNAPSHOT, "never filled");
        assert_refused(&after, &before, HWTALLY_ERR_WRONG_SNAPSHOT, "never filled");
    }
}

/* The new handle is likely to have the old one's address. */
TEST(snapshots_of_another_handle_are_refused)
{
    begin(all_events, &rig.options);
    hwtally_snapshot foreign = before;
    begin(all_events, &rig.options);
    end();
    assert_refused(&foreign, &after, HWTALLY_ERR_WRONG_SNAPSHOT, "another handle");
    assert_refused(&foreign, &foreign, HWTALLY_ERR_WRONG_SNAPSHOT, "another handle");
    assert_fails(hwtally_totals(counters, &foreign, values, event_count, &err),
                 HWTALLY_ERR_WRONG_SNAPSHOT, "another handle");
}

TEST(snapshots_of_two_starts_are_refused)
{
    begin(all_events, &rig.options);
    assert_ok(hwtally_stop(counters, &err));
    assert_ok(hwtally_start(counters, &err));
    hwtally_read(counters, &after);
    assert_refused(&before, &after, HWTALLY_ERR_WRONG_SNAPSHOT, "started again");
    assert_fails(hwtally_totals(counters, &before, values, event_count, &err),
                 HWTALLY_ERR_WRONG_SNAPSHOT, "started again");
}

TEST(values_are_written_only_where_there_is_room)
{
    begin(all_events, &rig.options);
    end();
    values[event_count - 1].count = values[event_count].count = 12345;
    assert_fails(hwtally_delta(counters, &before, &after, values, event_count - 1, &err),
                 HWTALLY_ERR_ARGUMENT, "room");
    assert_int_equal(values[event_count - 1].count, 12345);
    assert_ok(hwtally_delta(counters, &before, &after, values, event_count, &err));
    assert_int_equal(values[event_count].count, 12345);
}

TEST(null_snapshots_and_values_are_errors)
{
    begin(all_events, &rig.options);
    end();
    assert_int_equal(hwtally_read(counters, NULL), HWTALLY_ERR_ARGUMENT);
    assert_refused(NULL, &after, HWTALLY_ERR_ARGUMENT, "NULL");
    assert_refused(&before, NULL, HWTALLY_ERR_ARGUMENT, "NULL");
    assert_fails(hwtally_totals(counters, NULL, values, event_count, &err), HWTALLY_ERR_ARGUMENT,
                 "NULL");
    assert_fails(hwtally_delta(counters, &before, &after, NULL, event_count, &err),
                 HWTALLY_ERR_ARGUMENT, "room");
}

int run_snapshot_tests(void)
{
    const struct CMUnitTest tests[] = {
        CONTRACT_TEST(a_delta_covers_only_the_work_between_its_snapshots),
        CONTRACT_TEST(values_come_in_the_order_requested),
        CONTRACT_TEST(counts_are_right_across_a_wrap),
        CONTRACT_TEST(a_snapshot_may_be_copied),
        CONTRACT_TEST(nothing_happens_between_a_snapshot_and_itself),
        CONTRACT_TEST(snapshots_outlive_their_start),
        CONTRACT_TEST(a_read_of_a_stopped_handle_spoils_its_snapshot),
        CONTRACT_TEST(a_failed_read_is_kept_in_its_snapshot),
        CONTRACT_TEST(swapped_snapshots_are_refused_even_if_nothing_happened),
        CONTRACT_TEST(a_snapshot_that_was_never_filled_is_refused),
        CONTRACT_TEST(snapshots_of_another_handle_are_refused),
        CONTRACT_TEST(snapshots_of_two_starts_are_refused),
        CONTRACT_TEST(values_are_written_only_where_there_is_room),
        CONTRACT_TEST(null_snapshots_and_values_are_errors),
    };
    return cmocka_run_group_tests_name(rig.name, tests, NULL, NULL);
}
