/* The machine-wide read. */
#include "mac.h"

enum { CPUS = 8 };

static hwtally_snapshot first[CPUS + 1], second[CPUS + 1];

static int delta(const hwtally_snapshot *from, const hwtally_snapshot *to)
{
    return hwtally_delta(counters, from, to, values, LENGTH(values), &err);
}

TEST(each_cpu_counts_every_process_on_it)
{
    FOR_EACH (kernel, EACH_KERNEL) {
        size_t count = 0, cpus_with_our_work = 0;
        boot("%s", *kernel);
        begin("cycles,branches,task-clock", NULL);
        assert_ok(hwtally_read_cpus(counters, first, LENGTH(first), &count, &err));
        assert_int_equal(count, CPUS);
        xnu_set("other-work=500");
        work(1);
        assert_ok(hwtally_read_cpus(counters, second, CPUS, NULL, &err));
        for (size_t cpu = 0; cpu < CPUS; cpu++) {
            assert_ok(delta(&first[cpu], &second[cpu]));
            uint64_t rounds = values[0].count != 500;
            assert_exact(values[0], 500 + rounds * per_round("cycles"));
            assert_exact(values[1], 500 + rounds * per_round("branches"));
            assert_unavailable(values[2], "whole CPU");
            cpus_with_our_work += rounds;
        }
        assert_int_equal(cpus_with_our_work, 1);
        end();
        assert_rounds(counters, values, 1);
    }
}

TEST(only_snapshots_of_one_cpu_make_a_pair)
{
    boot("m1");
    begin("branches", NULL);
    assert_ok(hwtally_read_cpus(counters, first, LENGTH(first), NULL, &err));
    assert_ok(hwtally_read_cpus(counters, second, LENGTH(second), NULL, &err));
    assert_fails(delta(&first[0], &second[1]), HWTALLY_ERR_WRONG_SNAPSHOT, "different CPUs");
    assert_fails(delta(&before, &second[0]), HWTALLY_ERR_WRONG_SNAPSHOT, "a thread");
    assert_fails(delta(&second[0], &first[0]), HWTALLY_ERR_WRONG_SNAPSHOT, "swapped");
    assert_fails(delta(&first[CPUS], &second[CPUS]), HWTALLY_ERR_WRONG_SNAPSHOT, "never filled");
}

TEST(a_failed_read_leaves_no_usable_snapshot)
{
    size_t count = 0;
    boot("m1");
    begin("branches", NULL);
    assert_ok(hwtally_read_cpus(counters, first, CPUS, NULL, &err));
    assert_fails(hwtally_read_cpus(counters, second, CPUS - 1, &count, &err), HWTALLY_ERR_ARGUMENT,
                 "8 CPUs");
    assert_int_equal(count, CPUS);
    FOR_EACH (call, "hw.ncpu", "kpc.counter_count", "kpc.counters") {
        assert_ok(hwtally_read_cpus(counters, second, CPUS, NULL, &err));
        xnu_fail(*call, XNU_EINVAL, 1, 1);
        assert_fails(hwtally_read_cpus(counters, second, CPUS, NULL, &err),
                     **call == 'k' ? HWTALLY_ERR_DISTURBED : HWTALLY_ERR_SYSTEM, "");
        assert_fails(delta(&first[0], &second[0]), HWTALLY_ERR_WRONG_SNAPSHOT, "never filled");
    }
}

TEST(it_needs_a_running_kpc_handle)
{
    boot("m1");
    begin("cycles", NULL);
    assert_fails(hwtally_read_cpus(counters, first, CPUS, NULL, &err), HWTALLY_ERR_UNSUPPORTED,
                 "HWTALLY_BACKEND_KPC");
    begin("branches", NULL);
    assert_ok(hwtally_stop(counters, &err));
    assert_fails(hwtally_read_cpus(counters, first, CPUS, NULL, &err), HWTALLY_ERR_NOT_RUNNING, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cpu_counts_every_process_on_it),
        cmocka_unit_test(only_snapshots_of_one_cpu_make_a_pair),
        cmocka_unit_test(a_failed_read_leaves_no_usable_snapshot),
        cmocka_unit_test(it_needs_a_running_kpc_handle),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
