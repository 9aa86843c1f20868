/* Whichever kernel call or allocation fails, nothing is left behind and no wrong number comes out.
 */
#include "scripted.h"
#include "support/failing_alloc.h"

#include <errno.h>

typedef struct scenario {
    const char *machine;
    const char *events;          /* the first is instructions */
    perf_model_core second_core; /* where the thread does the last part of its work */
    uint32_t scope;
    uint32_t flags;
    uint32_t read_method;
} scenario;

static const scenario scenarios[] = {
    {"intel-server", "instructions,cycles,page-faults", .read_method = HWTALLY_READ_SYSCALL},
    {"intel-server", "instructions,mem-loads,sched:sched_switch",
     .read_method = HWTALLY_READ_DIRECT},
    {"intel-server", "instructions,{r148,branches},r2a3", .flags = HWTALLY_ALLOW_MULTIPLEX},
    {"intel-server", "instructions,cycles,page-faults", .scope = HWTALLY_SCOPE_PROCESS},
    {"intel-hybrid", "instructions,cycles,page-faults", .second_core = PERF_MODEL_E_CORE},
    {"intel-hybrid", "instructions,cpu-migrations", PERF_MODEL_E_CORE,
     .flags = HWTALLY_ALLOW_MISSING},
    {"asahi-m1", "instructions,r8d", .second_core = PERF_MODEL_E_CORE},
    {"arm-big-little", "instructions,branches", .second_core = PERF_MODEL_E_CORE},
};

/* A count may be missing or marked, but one that claims to be exact must be. */
static void assert_honest_count(const scenario *setup)
{
    hwtally_read(counters, &before);
    PERF_MODEL_RUN(.ns = 820000, .does = {{"instructions", 820}});
    PERF_MODEL_RUN(.ns = 180000, .does = {{"instructions", 90}}, .core = setup->second_core);
    int result = try_end();
    assert_explained(result);
    if (values[0].status == HWTALLY_EXACT)
        assert_exact(values[0], 910);
}

static int open_scenario(const scenario *setup)
{
    return hwtally_open(
        &counters, setup->events,
        OPTIONS(.scope = setup->scope, .flags = setup->flags, .read_method = setup->read_method),
        &err);
}

static void live_through(const scenario *setup)
{
    int result = open_scenario(setup);
    assert_explained(result);
    if (result != HWTALLY_OK) {
        assert_null(counters);
        return;
    }

    result = hwtally_start(counters, &err);
    assert_explained(result);
    if (result != HWTALLY_OK) {
        assert_false(hwtally_is_running(counters));
        assert_int_equal(perf_model_used().enabled_events, 0);
        assert_ok(hwtally_start(counters, &err));
    }
    assert_honest_count(setup);

    result = hwtally_stop(counters, &err);
    assert_explained(result);
    assert_false(hwtally_is_running(counters));
    if (result == HWTALLY_OK)
        assert_int_equal(perf_model_used().enabled_events, 0);
}

static void fail_each_call_in_turn(const scenario *setup, unsigned calls, int error)
{
    for (unsigned nth = 1;; nth++) {
        boot(setup->machine);
        perf_model_fail(calls, nth, error);
        live_through(setup);
        if (perf_model_used().failures == 0) {
            assert_true(nth > 1);
            assert_exact(values[0], 910);
            return;
        }
    }
}

static void fail_in_every_scenario(unsigned calls)
{
    static const int errors[] = {EIO, ENOMEM, EMFILE, EACCES, EINVAL};
    for (size_t i = 0; i < LENGTH(scenarios); i++)
        for (size_t error = 0; error < LENGTH(errors); error++)
            fail_each_call_in_turn(&scenarios[i], calls, errors[error]);
}

TEST(any_perf_event_call_may_fail)
{
    fail_in_every_scenario(PERF_MODEL_ANY_CALL & ~(unsigned)PERF_MODEL_FILES);
}

TEST(any_file_may_be_unreadable)
{
    fail_in_every_scenario(PERF_MODEL_FILES);
}

/* Without sysfs nothing shows that there is a second PMU, except the time that goes missing. */
TEST(time_on_an_unknown_kind_of_core_is_noticed)
{
    boot("intel-hybrid");
    perf_model_write_file("/sys", NULL);
    begin("instructions", NULL);
    assert_honest_count(&(scenario){.second_core = PERF_MODEL_E_CORE});
    assert_value(values[0], HWTALLY_PARTIAL, 820);
}

TEST(stop_carries_on_after_a_failure)
{
    for (unsigned nth = 1; nth <= 3; nth++) {
        boot("intel-hybrid");
        begin("cycles,page-faults", NULL); /* one event for each PMU, and one in software */
        assert_int_equal(perf_model_used().enabled_events, 3);
        perf_model_fail(PERF_MODEL_DISABLE, nth, EIO);
        assert_fails(hwtally_stop(counters, &err), HWTALLY_ERR_SYSTEM, NULL);
        assert_int_equal(err.system_error, EIO);
        assert_in_range(perf_model_used().enabled_events, 0, 1);
    }
}

TEST(a_failed_read_is_kept_in_its_snapshot)
{
    boot("intel-server");
    begin("cycles", OPTIONS(.read_method = HWTALLY_READ_SYSCALL));
    perf_model_do("cycles", 820);
    end();

    perf_model_fail(PERF_MODEL_READ, 1, EIO);
    assert_fails(try_end(), HWTALLY_ERR_SYSTEM, NULL);
    assert_int_equal(err.system_error, EIO);
    assert_int_equal(values[0].status, HWTALLY_UNAVAILABLE);

    end();
    assert_exact(values[0], 820);
}

TEST(the_descriptor_limit_is_named)
{
    for (int limit = 1; limit < 4; limit++) {
        boot("intel-server");
        perf_model_set(PERF_MODEL_DESCRIPTOR_LIMIT, limit);
        assert_fails(try_begin(raw_events(4), NULL), HWTALLY_ERR_LIMIT, "ulimit");
        assert_int_equal(err.system_error, EMFILE);
    }
}

TEST(a_pmu_in_exclusive_use_is_busy)
{
    boot("intel-server");
    perf_model_fail(PERF_MODEL_OPEN, PERF_MODEL_EVERY_TIME, EBUSY);
    assert_fails(try_begin("cycles", NULL), HWTALLY_ERR_BUSY, NULL);
}

/* Returns whether an allocation failed. */
static bool live_short_of_memory(const scenario *setup, void (*arm)(unsigned), unsigned nth)
{
    boot(setup->machine);
    long blocks = failing_alloc_live();
    arm(nth);
    live_through(setup);
    bool failed = failing_alloc_disarm();
    if (counters)
        assert_exact(values[0], 910);
    else
        assert_int_equal(err.code, HWTALLY_ERR_NO_MEMORY);
    assert_true(counters || failed);
    close_handle();
    assert_int_equal(failing_alloc_live(), blocks);
    return failed;
}

TEST(any_allocation_may_fail)
{
    for (size_t i = 0; i < LENGTH(scenarios); i++) {
        unsigned nth = 1;
        while (live_short_of_memory(&scenarios[i], failing_alloc_arm, nth))
            live_short_of_memory(&scenarios[i], failing_alloc_arm_from, nth++);
        assert_true(nth > 5);
    }
}

static int open_catalog(void)
{
    hwtally_catalog *catalog;
    int code = hwtally_catalog_open(&catalog, NULL, &err);
    assert_int_equal(catalog != NULL, code == HWTALLY_OK);
    hwtally_catalog_close(catalog);
    return code;
}

static int open_misspelt(void)
{
    return try_begin("{cycles,mem-lods}:u", NULL);
}

static int open_misspelt_without_counters(void)
{
    return try_begin("wall-time,mem-lods", OPTIONS(.backend = HWTALLY_BACKEND_SYSTEM));
}

TEST(any_allocation_may_fail_while_names_are_listed)
{
    static const struct {
        int (*attempt)(void);
        int code;
    } cases[] = {{open_catalog, HWTALLY_OK},
                 {open_misspelt, HWTALLY_ERR_UNKNOWN_EVENT},
                 {open_misspelt_without_counters, HWTALLY_ERR_UNKNOWN_EVENT}};
    boot("intel-hybrid");
    long blocks = failing_alloc_live();
    for (size_t i = 0; i < LENGTH(cases); i++) {
        bool failed = true;
        for (unsigned nth = 1; failed; nth++) {
            failing_alloc_arm(nth);
            int code = cases[i].attempt();
            failed = failing_alloc_disarm();
            assert_explained(code);
            assert_true(code == cases[i].code || (failed && code == HWTALLY_ERR_NO_MEMORY));
            assert_int_equal(failing_alloc_live(), blocks);
        }
    }
}

TEST(nothing_is_allocated_after_the_open)
{
    for (size_t i = 0; i < LENGTH(scenarios); i++) {
        boot(scenarios[i].machine);
        assert_ok(open_scenario(&scenarios[i]));
        unsigned long calls = failing_alloc_calls();
        assert_ok(hwtally_start(counters, &err));
        assert_honest_count(&scenarios[i]);
        assert_ok(hwtally_stop(counters, &err));
        assert_int_equal(failing_alloc_calls(), calls);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(any_perf_event_call_may_fail),
        SCRIPTED_TEST(any_file_may_be_unreadable),
        SCRIPTED_TEST(time_on_an_unknown_kind_of_core_is_noticed),
        SCRIPTED_TEST(stop_carries_on_after_a_failure),
        SCRIPTED_TEST(a_failed_read_is_kept_in_its_snapshot),
        SCRIPTED_TEST(the_descriptor_limit_is_named),
        SCRIPTED_TEST(a_pmu_in_exclusive_use_is_busy),
        SCRIPTED_TEST(any_allocation_may_fail),
        SCRIPTED_TEST(any_allocation_may_fail_while_names_are_listed),
        SCRIPTED_TEST(nothing_is_allocated_after_the_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
