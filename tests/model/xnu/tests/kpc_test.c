/* The rules of kpc. On an M1, 0x8d is INST_BRANCH, which counters 5 to 7 alone can count. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include "support.h"

TEST(users_get_only_the_public_nodes)
{
    uint64_t values[32];
    xnu_boot("m1,user");
    assert_int_equal(read_number("kpc.classes"), 0xb);
    assert_int_equal(read_count("kpc.counter_count", 3), 7);
    assert_int_equal(write_number("kpc.counting", 3), XNU_EPERM);
    assert_int_equal(read_thread(values), XNU_EPERM);
    xnu_boot("guest,user");
    assert_int_equal(write_number("kpc.counting", 3), XNU_ENOENT);
    xnu_boot("intel-guest,user");
    assert_int_equal(write_number("kpc.counting", 3), XNU_ENOTSUP);
}

TEST(buffers_and_payloads_are_checked)
{
    uint64_t values[32];
    uint32_t thread_id = 0;
    xnu_boot("m1");
    start_counting(WORDS(0));
    size_t size = sizeof values;
    assert_int_equal(sysctlbyname("kpc.thread_counters", values, &size, &thread_id, 4), 0);
    assert_int_equal(size, 80);
    size = 72;
    assert_int_equal(sysctlbyname("kpc.thread_counters", values, &size, &thread_id, 4), -1);
    assert_int_equal(errno, XNU_ENOMEM);
    assert_int_equal(write_array("kpc.config", 2, WORDS(0), 7), XNU_EINVAL);
    assert_int_equal(write_array("kpc.config", 1, WORDS(0), 8), XNU_EINVAL);
    assert_int_equal(write_array("kpc.config", 6, WORDS(0), 8), XNU_EPERM);
}

TEST(forcing_changes_the_packing)
{
    xnu_boot("m1");
    assert_int_equal(read_count("kpc.config_count", 2), 5);
    assert_int_equal(write_array("kpc.config", 2, WORDS(0, 0, 0, 0xa3), 5), 0);
    assert_int_equal(state_now().config[6], 0x200a3);
    assert_int_equal(write_number("kpc.force_all_ctrs", 1), 0);
    assert_int_equal(read_count("kpc.config_count", 2), 8);
}

TEST(only_a_legal_counter_moves)
{
    xnu_boot("m1,migrate,noise");
    start_counting(WORDS(0x8d, 0, 0, 0x8d, 0xcb));
    assert_int_equal(gain(5, "INST_BRANCH", 1000), 1000);
    assert_int_equal(gain(6, "INST_BRANCH", 1000), 0);
    assert_int_equal(gain(0, "cycles", 7), 7);
    assert_int_equal(gain(1, "instructions", 9), 9);
    assert_int_equal(xnu_violations(NULL, 0), 1);
    xnu_set("noise=0");
    assert_int_equal(gain(2, "INST_BRANCH", 1000), 0);
}

TEST(intel_has_its_own_order_and_words)
{
    xnu_boot("intel");
    start_counting(WORDS(0x4300c4, 0x4200c4, 0x14300c4));
    assert_int_equal(gain(0, "instructions", 5), 5);
    assert_int_equal(gain(1, "cycles", 6), 6);
    assert_int_equal(gain(3, "INST_BRANCH", 7), 7);
    assert_int_equal(gain(4, "INST_BRANCH", 7), 0);
    assert_int_equal(gain(5, "INST_BRANCH", 7), 0);
}

TEST(unlisted_selectors_change_nothing)
{
    xnu_boot("m4");
    start_counting(WORDS(0x21));
    assert_int_equal(write_array("kpc.config", 2, WORDS(0x22, 0x02), 8), XNU_EPERM);
    assert_int_equal(state_now().config[0], 0x20021);
    xnu_boot("m1");
    start_counting(WORDS(0x5a3, 0, 0, 0x94));
    assert_int_equal(gain(2, "L1D_CACHE_MISS_LD", 3), 3);
    xnu_boot("m1,gen=B");
    start_counting(WORDS(0));
    assert_int_equal(write_array("kpc.config", 2, WORDS(0x5a3), 8), XNU_EPERM);
    assert_int_equal(write_array("kpc.config", 2, WORDS(0, 0, 0, 0x94), 8), XNU_EPERM);
}

TEST(kernel_work_reaches_fixed_counters_only)
{
    uint64_t before[32];
    uint64_t after[32];
    xnu_boot("m1");
    start_counting(WORDS(0x40002));
    assert_int_equal(read_thread(before), 0);
    xnu_do("cycles", 10);
    xnu_do_in_kernel("cycles", 500);
    assert_int_equal(read_thread(after), 0);
    assert_int_equal(after[0] - before[0], 510);
    assert_int_equal(after[2] - before[2], 10);
}

TEST(a_contested_force_flag_differs_by_generation)
{
    xnu_boot("m1,other-force");
    assert_int_equal(write_number("kpc.force_all_ctrs", 0), XNU_EACCES);
    xnu_boot("m5,other-force");
    assert_int_equal(write_number("kpc.force_all_ctrs", 1), 0);
    assert_int_equal(state_now().force_pid, XNU_OTHER_PID);
    assert_int_equal(write_number("kpc.counting", 3), 0);
    assert_int_equal(xnu_violations(NULL, 0), 1);
}

TEST(generation_b_stages_words_and_forgets_sums)
{
    uint64_t before[32];
    uint64_t after[32];
    xnu_boot("m5");
    start_counting(WORDS(0x21));
    assert_int_equal(write_array("kpc.config", 2, WORDS(0x22), 8), 0);
    assert_int_equal(read_array("kpc.config", 2, after), 0);
    assert_int_equal(after[0], 0x20021);
    assert_int_equal(gain(2, "INST_BRANCH", 40), 40);
    assert_int_equal(read_thread(before), 0);
    assert_int_equal(write_number("kpc.counting", 3), 0);
    assert_int_equal(read_thread(after), 0);
    assert_true(after[2] - before[2] > UINT64_C(1) << 63);
    assert_int_equal(gain(2, "BRANCH_MISPRED_NONSPEC", 4), 4);
}

TEST(generation_b_fills_an_unforced_config_with_junk)
{
    xnu_boot("m5");
    assert_int_equal(write_array("kpc.config", 2, WORDS(0x21), 5), XNU_EPERM);
    assert_int_equal(state_now().force_pid, getpid());
    assert_int_equal(xnu_violations(NULL, 0), 1);
}

static pthread_barrier_t counting_started;

static void *read_before_and_after_blocking(void *errors)
{
    uint64_t values[32];
    pthread_barrier_wait(&counting_started);
    ((int *)errors)[0] = read_thread(values);
    usleep(2000);
    ((int *)errors)[1] = read_thread(values);
    return NULL;
}

static void *work_and_read(void *values)
{
    xnu_do("cycles", 42);
    read_thread(values);
    return NULL;
}

TEST(threads_get_buffers_at_the_right_moments)
{
    pthread_t thread;
    int errors[2];
    uint64_t values[32] = {0};
    pthread_barrier_init(&counting_started, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, read_before_and_after_blocking, errors), 0);
    xnu_boot("m1");
    start_counting(WORDS(0));
    pthread_barrier_wait(&counting_started);
    pthread_join(thread, NULL);
    assert_int_equal(errors[0], XNU_EINVAL);
    assert_int_equal(errors[1], 0);

    assert_int_equal(pthread_create(&thread, NULL, work_and_read, values), 0);
    pthread_join(thread, NULL);
    assert_int_equal(values[0], 42);
    assert_int_equal(read_thread(values), 0);
    assert_true(values[0] > UINT64_C(1) << 32); /* an old snapshot, charged to this thread */
}

TEST(reads_take_in_foreign_work_once_thread_counting_is_off)
{
    uint64_t before[32];
    uint64_t after[32];
    xnu_boot("m1");
    start_counting(WORDS(0));
    assert_int_equal(read_thread(before), 0);
    xnu_set("other-work=50,other-thread-counting=0,other-work=7");
    assert_int_equal(read_thread(after), 0);
    assert_int_equal(after[0] - before[0], 7);
}

TEST(totals_pass_powers_of_two)
{
    uint64_t values[32];
    xnu_boot("m1,migrate");
    start_counting(WORDS(0));
    xnu_set("near=64");
    assert_int_equal(gain(0, "cycles", 5000), 5000);
    assert_int_equal(read_thread(values), 0);
    assert_int_equal(values[0], 4000);
}

static int start_and_be_killed(void)
{
    xnu_set("at=kpc.thread_counting/w:1:signal=9");
    start_counting(WORDS(0xa3));
    return 0;
}

static int force_and_exec(void)
{
    write_number("kpc.force_all_ctrs", 1);
    execlp("sh", "sh", "-c", "exec " XNU_TOOL " state | grep -q '\"forced\": 0'", NULL);
    return 127;
}

TEST(death_and_exec_release_only_the_force_flag)
{
    xnu_boot("m1");
    pid_t child = start_child(start_and_be_killed);
    wait_for_death(child);
    struct xnu_state state = state_now();
    assert_int_equal(state.forced, 0);
    assert_int_equal(state.thread_counting, 3);
    assert_int_equal(state.config[0], 0x200a3);
    assert_int_equal(reap(child), 128 + SIGKILL);
    assert_int_equal(reap(start_child(force_and_exec)), 0);
}

TEST(a_kill_inside_the_kernel_leaves_it_usable)
{
    xnu_boot("m1");
    for (unsigned round = 0; round < 10; round++) {
        pid_t child = start_work("threads=2 repeat=100000000 cycles=1");
        usleep(20000);
        kill(child, SIGKILL);
        assert_int_equal(reap(child), 128 + SIGKILL);
        assert_int_equal(read_number("kpc.counting"), 0);
    }
}

static int drop_root_and_write(void)
{
    return setuid(65534) == 0 ? write_number("kpc.counting", 3) : 99;
}

TEST(really_dropping_root_counts)
{
    if (geteuid() != 0)
        skip();
    xnu_boot("m1");
    assert_int_equal(reap(start_child(drop_root_and_write)), XNU_EPERM);
}

TEST(faults_hit_the_chosen_calls)
{
    char log[256];
    xnu_boot("m1,fail=kpc.counting/w:EBUSY:2");
    assert_int_equal(write_number("kpc.counting", 1), 0);
    assert_int_equal(read_number("kpc.counting"), 1);
    assert_int_equal(write_number("kpc.counting", 3), XNU_EBUSY);
    assert_int_equal(read_number("kpc.counting"), 1);
    xnu_call_log(2, log, sizeof log);
    assert_string_equal(log, "kpc.counting/w\nkpc.counting/r\n");
    xnu_fail("kpc.*", XNU_ENOENT, 1, XNU_ALWAYS);
    assert_int_equal(write_number("kpc.counting", 0), XNU_ENOENT);
    assert_int_equal(write_number("kpc.force_all_ctrs", 1), XNU_ENOENT);
    assert_int_equal(xnu_faults_fired(), 3);
}

static void stop_counting(int signal_number)
{
    (void)signal_number;
    write_number("kpc.counting", 0);
}

static void count_call(const char *call, void *count)
{
    (void)call;
    ++*(int *)count;
}

TEST(a_signal_arrives_after_the_call_and_its_handler_may_make_more)
{
    int calls = 0;
    xnu_boot("m1,at=*:1:signal=10");
    xnu_on_call(count_call, &calls);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stop_counting}, NULL);
    assert_int_equal(write_number("kpc.counting", 3), 0);
    assert_int_equal(state_now().counting, 0);
    assert_int_equal(calls, 2);
}

TEST(the_framework_wraps_the_sysctls)
{
    int (*set_config)(uint32_t, uint64_t *);
    uint32_t (*get_thread_counting)(void);
    uint64_t words[8] = {0xa3};
    xnu_boot("m1");
    void *kperf = open_framework("kperf");
    *(void **)&set_config = dlsym(kperf, "kpc_set_config");
    *(void **)&get_thread_counting = dlsym(kperf, "kpc_get_thread_counting");
    assert_int_equal(set_config(2, words), 0);
    assert_int_equal(state_now().config[0], 0x200a3);
    errno = 0;
    assert_int_equal(set_config(1, words), -1);
    assert_int_equal(errno, 0);

    xnu_boot("m1,user,kperf=no-required,kperfdata=absent");
    assert_int_equal(get_thread_counting(), UINT32_MAX);
    assert_non_null(dlsym(open_framework("kperf"), "kpc_set_config"));
    assert_null(dlsym(open_framework("kperf"), "kpc_get_thread_counters"));
    assert_null(open_framework("kperfdata"));
}

TEST(a_word_for_32_bit_user_mode_alone_counts_nothing)
{
    xnu_boot("m1");
    start_counting(WORDS(0, 0, 0, 0x1008d, 0x3008d));
    assert_int_equal(gain(5, "INST_BRANCH", 9), 0);
    assert_int_equal(gain(6, "INST_BRANCH", 9), 9);
}

TEST(a_new_value_of_no_length_makes_a_read)
{
    uint32_t value = 7, ignored = 3;
    size_t size = sizeof value;
    xnu_boot("m1");
    assert_int_equal(sysctlbyname("kpc.counting", &value, &size, &ignored, 0), 0);
    assert_int_equal(value, 0);
    assert_int_equal(state_now().counting, 0);
}

static uint64_t total_on_all_cpus(size_t counter)
{
    uint64_t values[1 + 8 * 10], total = 0;
    uint32_t classes = 0x80000003;
    size_t size = sizeof values;
    assert_int_equal(sysctlbyname("kpc.counters", values, &size, &classes, sizeof classes), 0);
    for (size_t cpu = 0; cpu < 8; cpu++)
        total += values[1 + cpu * 10 + counter];
    return total;
}

TEST(an_unforced_period_write_counts_the_power_managers_counters_twice)
{
    xnu_boot("m1");
    start_counting(WORDS(0xa3, 0, 0, 0xa3));
    const uint64_t before[] = {total_on_all_cpus(2), total_on_all_cpus(5)};
    xnu_do("L1D_CACHE_MISS_LD", 100);
    assert_int_equal(write_number("kpc.force_all_ctrs", 0), 0);
    assert_int_equal(write_array("kpc.period", 2, WORDS(0), 5), 0);
    assert_int_equal(write_number("kpc.force_all_ctrs", 1), 0);
    assert_int_equal(total_on_all_cpus(2) - before[0], 100);
    assert_int_equal(total_on_all_cpus(5) - before[1], 200);
}

TEST(generation_b_cannot_clear_its_last_selector)
{
    xnu_boot("m1,gen=B");
    start_counting(WORDS(0xa3, 0xa2));
    start_counting(WORDS(0xa3));
    assert_int_equal(state_now().live_config[1], 0);
    start_counting(WORDS(0));
    assert_int_equal(state_now().live_config[0], 0xa3);
    assert_int_equal(gain(2, "L1D_CACHE_MISS_LD", 9), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(users_get_only_the_public_nodes),
        cmocka_unit_test(buffers_and_payloads_are_checked),
        cmocka_unit_test(forcing_changes_the_packing),
        cmocka_unit_test(only_a_legal_counter_moves),
        cmocka_unit_test(intel_has_its_own_order_and_words),
        cmocka_unit_test(unlisted_selectors_change_nothing),
        cmocka_unit_test(kernel_work_reaches_fixed_counters_only),
        cmocka_unit_test(a_contested_force_flag_differs_by_generation),
        cmocka_unit_test(generation_b_stages_words_and_forgets_sums),
        cmocka_unit_test(generation_b_fills_an_unforced_config_with_junk),
        cmocka_unit_test(threads_get_buffers_at_the_right_moments),
        cmocka_unit_test(reads_take_in_foreign_work_once_thread_counting_is_off),
        cmocka_unit_test(totals_pass_powers_of_two),
        cmocka_unit_test(death_and_exec_release_only_the_force_flag),
        cmocka_unit_test(a_kill_inside_the_kernel_leaves_it_usable),
        cmocka_unit_test(really_dropping_root_counts),
        cmocka_unit_test(faults_hit_the_chosen_calls),
        cmocka_unit_test(a_signal_arrives_after_the_call_and_its_handler_may_make_more),
        cmocka_unit_test(the_framework_wraps_the_sysctls),
        cmocka_unit_test(a_word_for_32_bit_user_mode_alone_counts_nothing),
        cmocka_unit_test(a_new_value_of_no_length_makes_a_read),
        cmocka_unit_test(an_unforced_period_write_counts_the_power_managers_counters_twice),
        cmocka_unit_test(generation_b_cannot_clear_its_last_selector),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
