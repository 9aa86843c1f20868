/* The lease through a process's forks, signals, loss of root and death. */
#include "mac.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int measure(void *unused)
{
    (void)unused;
    assert_measures(BASIC_EVENTS);
    return 0;
}

static int find_parent_in_the_way(void *unused)
{
    char parent[32];
    (void)unused;
    snprintf(parent, sizeof parent, "process %d ", (int)getppid());
    assert_int_equal(hwtally_read(counters, &after), HWTALLY_ERR_FORKED);
    assert_fails(hwtally_stop(counters, &err), HWTALLY_ERR_FORKED, "forked");
    hwtally_restore();
    assert_fails(try_begin(BASIC_EVENTS, NULL), HWTALLY_ERR_BUSY, parent);
    close_handle();
    assert_measures("cycles");
    exit(0);
}

TEST(a_second_process_is_told_who_counts_and_disturbs_nothing)
{
    FOR_EACH (kernel, EACH_KERNEL) {
        boot("%s", *kernel);
        begin(BASIC_EVENTS, NULL);
        work(1);
        assert_int_equal(in_child(find_parent_in_the_way, NULL), 0);
        work(1);
        end();
        assert_rounds(counters, values, 2);
        assert_ok(hwtally_stop(counters, &err));
        assert_int_equal(in_child(measure, NULL), 0);
        assert_tidy();
    }
}

TEST(counting_goes_on_where_no_lock_file_can_be_made)
{
    boot("m1");
    assert_int_equal(rmdir(on_mac("run")), 0);
    assert_measures(BASIC_EVENTS);
    assert_tidy();
}

static int exit_while_counting(void *unused)
{
    (void)unused;
    begin(BASIC_EVENTS, NULL);
    assert_false(is_as_noted());
    exit(7);
}

TEST(exit_without_close_puts_the_machine_back)
{
    FOR_EACH (kernel, EACH_KERNEL, "m1,leftovers", "m4,gen=B,leftovers") {
        boot("%s", *kernel);
        assert_int_equal(in_child(exit_while_counting, NULL), 7);
        assert_tidy();
    }
}

static void restore(int signal_number)
{
    (void)signal_number;
    hwtally_restore();
}

TEST(restoring_from_a_handler_ends_the_lease_for_every_handle)
{
    boot("m4,gen=B,leftovers");
    hwtally_counters *second = started("branches", NULL);
    begin("branches", NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = restore}, NULL);
    raise(SIGUSR1);
    assert_tidy();
    hwtally_restore();
    assert_fails(try_end(), HWTALLY_ERR_DISTURBED, "");
    assert_fails(hwtally_stop(counters, &err), HWTALLY_ERR_DISTURBED, "hwtally_restore");
    assert_tidy();

    /* A handle of the old lease has no say in the new one. */
    assert_ok(hwtally_start(counters, &err));
    assert_fails(hwtally_stop(second, &err), HWTALLY_ERR_DISTURBED, "hwtally_restore");
    hwtally_close(second);
    assert_counts(counters);
    close_handle();
    assert_tidy();
}

enum { INTERRUPTED = 42 };

static void restore_and_die(int signal_number)
{
    restore(signal_number);
    _exit(INTERRUPTED);
}

static int measure_with_handler(void *unused)
{
    sigaction(SIGINT, &(struct sigaction){.sa_handler = restore_and_die}, NULL);
    return measure(unused);
}

TEST(an_interrupt_at_any_call_can_put_the_machine_back)
{
    FOR_EACH (kernel, "m1", "m4,gen=B,leftovers", "intel") {
        unsigned nth = 0;
        int status;
        boot("%s", *kernel);
        do {
            set("at=*:%u:signal=%d", ++nth, SIGINT);
            status = in_child(measure_with_handler, NULL);
            assert_tidy();
        } while (status == INTERRUPTED);
        assert_int_equal(status, 0);
        assert_true(nth > 30);
    }
}

TEST(after_a_kill_at_any_call_the_next_run_is_right)
{
    FOR_EACH (kernel, EACH_KERNEL) {
        unsigned nth = 0, left_dirty = 0;
        int status;
        do {
            boot("%s,at=*:%u:signal=%d", *kernel, ++nth, SIGKILL);
            status = in_child(measure, NULL);
            left_dirty += !is_as_noted();
            xnu_set("clear,other-work");
            assert_measures("l1i-misses,branch-misses,cycles");
            assert_int_equal(state_now().force_pid, 0);
            assert_int_equal(xnu_violations(NULL, 0), 0);
        } while (status == 128 + SIGKILL);
        assert_int_equal(status, 0);
        assert_true(left_dirty > 10);
    }
}

static void stop_without_root(void)
{
    begin(BASIC_EVENTS, NULL);
    xnu_set_root(false);
    assert_fails(try_end(), HWTALLY_ERR_PERMISSION, "keep root");
    assert_fails(hwtally_stop(counters, &err), HWTALLY_ERR_PERMISSION, "root");
    assert_false(hwtally_is_running(counters));
    assert_fails(hwtally_start(counters, &err), HWTALLY_ERR_PERMISSION, "root");
    assert_false(is_as_noted());
    xnu_set_root(true);
}

TEST(what_could_not_be_put_back_without_root_is_when_root_returns)
{
    FOR_EACH (kernel, EACH_KERNEL, "m1,leftovers") {
        boot("%s", *kernel);
        stop_without_root();
        assert_ok(hwtally_start(counters, &err));
        assert_counts(counters);
        assert_ok(hwtally_stop(counters, &err));
        assert_tidy();

        stop_without_root();
        hwtally_restore();
        assert_tidy();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_process_is_told_who_counts_and_disturbs_nothing),
        cmocka_unit_test(counting_goes_on_where_no_lock_file_can_be_made),
        cmocka_unit_test(exit_without_close_puts_the_machine_back),
        cmocka_unit_test(restoring_from_a_handler_ends_the_lease_for_every_handle),
        cmocka_unit_test(an_interrupt_at_any_call_can_put_the_machine_back),
        cmocka_unit_test(after_a_kill_at_any_call_the_next_run_is_right),
        cmocka_unit_test(what_could_not_be_put_back_without_root_is_when_root_returns),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
