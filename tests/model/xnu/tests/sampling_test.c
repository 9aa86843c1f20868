/* Timers, overflows and user stacks, record by record. */
#include <sys/sysctl.h>
#include <unistd.h>

#include "support.h"

enum { OPEN = 0x25000001, CLOSE = 0x25000002, INFO = 0x25010004, COUNTERS = 0x25060021 };
enum { HEADER = 0x25020018, FRAMES = 0x25020010 };
enum { FIRE = 0x25030000, HANDLER = 0x25030009, OVERFLOW = 0x25060001, WAIT = 0x25090004 };
enum { THREAD_INFO = 1, USER_STACK = 8, THREAD_COUNTERS = 0x10 };
enum { MS = 1000000, TICKS_PER_MS = 24000 };

static struct record {
    uint64_t timestamp;
    uint64_t arg[4];
    uint64_t thread;
    uint32_t id;
    uint32_t cpu;
    uint64_t unused;
} records[1024];
static size_t record_count;

static void set_up(const char *spec, uint32_t samplers)
{
    uint32_t only_kperf[] = {0x10000, 0x25, 0x26, 0, 0};
    size_t size = sizeof only_kperf;
    xnu_boot(spec);
    assert_int_equal(write_number("kperf.action.count", 32), 0);
    assert_int_equal(write_pair("kperf.action.samplers", 1, samplers), 0);
    assert_int_equal(kdebug(KERN_KDSETUP, 0, NULL, NULL), 0);
    assert_int_equal(kdebug(KERN_KDSETREG, 0, only_kperf, &size), 0);
    assert_int_equal(kdebug(KERN_KDENABLE, 1, NULL, NULL), 0);
}

static void start_timer(void)
{
    assert_int_equal(write_number("kperf.timer.count", 1), 0);
    assert_int_equal(write_pair("kperf.timer.period", 0, TICKS_PER_MS), 0);
    assert_int_equal(write_pair("kperf.timer.action", 0, 1), 0);
    assert_int_equal(write_number("kperf.sampling", 1), 0);
}

/* For config word 3, which is counter 5. */
static void set_period(uint64_t period)
{
    const struct {
        uint64_t classes;
        uint32_t ids[8];
    } actions = {2, {[3] = 1}};
    assert_int_equal(write_array("kpc.period", 2, WORDS(0, 0, 0, period), 8), 0);
    assert_int_equal(sysctlbyname("kpc.actionid", NULL, NULL, (void *)&actions, sizeof actions), 0);
}

static void drain(void)
{
    record_count = sizeof records;
    assert_int_equal(kdebug(KERN_KDREADTR, 0, records, &record_count), 0);
}

static size_t count_of(uint32_t id)
{
    size_t count = 0;
    for (size_t i = 0; i < record_count; i++)
        count += records[i].id == id;
    return count;
}

#define assert_record(index, expected_id, ...)                                          \
    do {                                                                                \
        assert_int_equal(records[index].id, expected_id);                               \
        assert_memory_equal(records[index].arg, ((uint64_t[4]){__VA_ARGS__}), 4 * 8UL); \
    } while (0)

TEST(a_timer_writes_a_sample_and_then_the_stack)
{
    set_up("m1", THREAD_INFO | USER_STACK);
    start_timer();
    xnu_set_stack((uint64_t[]){0x10, 0x20, 0x30, 0x40}, 4, 0x99);
    xnu_do("time", MS);
    drain();
    uint64_t pid = (uint64_t)getpid();
    assert_int_equal(record_count, 11);
    assert_record(0, FIRE, 0, 0, TICKS_PER_MS, 1);
    assert_record(1, HANDLER, 0);
    assert_record(2, OPEN, 9, 1, 0, 0x21);
    assert_record(3, INFO, pid, records[3].thread, 0, 0xfffc0003);
    assert_record(4, CLOSE, 9, 2);
    assert_record(5, OPEN, 9, 1);
    assert_record(6, HEADER, 0x45, 5);
    assert_record(7, FRAMES, 0x10, 0x20, 0x30, 0x40);
    assert_record(8, FRAMES, 0x99);
    assert_record(9, INFO, pid, records[3].thread, 0, 0xfffc0003);
    assert_record(10, CLOSE, 9);
}

TEST(timers_follow_each_cpus_time_while_sampling_is_on)
{
    set_up("m1", THREAD_INFO);
    start_timer();
    xnu_do("time", 3 * MS - 1);
    xnu_migrate(1);
    xnu_do("time", MS - 1);
    drain();
    assert_int_equal(count_of(INFO), 2);
    xnu_do("time", 1);
    assert_int_equal(write_number("kperf.sampling", 0), 0);
    xnu_do("time", 5UL * MS);
    drain();
    assert_int_equal(count_of(INFO), 1);
}

TEST(the_pid_filter_hides_samples_but_not_their_causes)
{
    set_up("m1", THREAD_INFO | USER_STACK);
    assert_int_equal(write_pair("kperf.action.filter_by_pid", 1, XNU_OTHER_PID), 0);
    start_counting(WORDS(0, 0, 0, 0x8d));
    set_period(10);
    start_timer();
    xnu_do("time", MS);
    xnu_do("INST_BRANCH", 10);
    drain();
    assert_int_equal(record_count, 3);
    assert_int_equal(count_of(FIRE) + count_of(HANDLER) + count_of(OVERFLOW), 3);
}

TEST(samples_in_the_kernel_share_one_stack)
{
    set_up("m1", THREAD_INFO | USER_STACK);
    start_timer();
    xnu_do_in_kernel("time", 3UL * MS);
    drain();
    assert_int_equal(count_of(FIRE), 3);
    assert_int_equal(count_of(HEADER), 1);
    assert_record(4, CLOSE, 9, 2);
    assert_record(9, CLOSE, 9, 0);
    assert_record(16, HEADER, 0x45, 2);
}

static void sample_deep_stack(const char *spec, size_t count)
{
    uint64_t frames[300];
    for (size_t i = 0; i < LENGTH(frames); i++)
        frames[i] = i + 1;
    set_up(spec, USER_STACK);
    assert_int_equal(write_pair("kperf.action.ucallstack_depth", 1, 4), 0);
    start_timer();
    xnu_set_stack(frames, count, 0x999);
    xnu_do("time", MS);
    drain();
    assert_int_equal(count_of(OPEN), 1);
}

TEST(deep_stacks_are_cut)
{
    sample_deep_stack("m1", 254);
    assert_record(3, HEADER, 0x45, 255);
    sample_deep_stack("m1", 300);
    assert_record(3, HEADER, 0x55, 256);
    assert_record(3 + 64, FRAMES, 253, 254, 255, 0x999);
    sample_deep_stack("m1,keep-stack-depth", 300);
    assert_record(3, HEADER, 0x55, 4);
    assert_record(4, FRAMES, 1, 2, 3, 0x999);
}

TEST(an_overflow_shows_the_counts_of_its_moment)
{
    uint64_t before[32];
    set_up("m1", THREAD_COUNTERS);
    start_counting(WORDS(0, 0, 0, 0x8d));
    set_period(1000);
    assert_int_equal(read_thread(before), 0);
    xnu_set_stack((uint64_t[]){0x1234}, 1, 0);
    assert_int_equal(gain(5, "INST_BRANCH", 2999), 2999);
    drain();
    assert_int_equal(record_count, 12);
    uint64_t description = 0x8d | UINT64_C(5) << 32 | UINT64_C(4) << 48;
    assert_record(6, OVERFLOW, description, records[0].arg[1] + 1000, 0x1234);
    assert_record(7, OPEN, THREAD_COUNTERS, 1, 0, 1);
    assert_int_equal(records[2].id, COUNTERS);
    assert_int_equal(records[3].arg[1] - before[5], 1000);
    assert_int_equal(records[9].arg[1] - before[5], 2000);
}

TEST(generation_b_applies_a_period_at_the_next_start)
{
    set_up("m1,gen=B", THREAD_INFO);
    start_counting(WORDS(0, 0, 0, 0x8d));
    set_period(10);
    xnu_do("INST_BRANCH", 50);
    assert_int_equal(write_number("kpc.counting", 3), 0);
    xnu_do("INST_BRANCH", 30);
    drain();
    assert_int_equal(count_of(OVERFLOW), 3);
}

TEST(a_workload_can_script_its_stack)
{
    set_up("m1", USER_STACK);
    start_timer();
    assert_int_equal(reap(start_work("stack=0x10:32/0x7 time=1000000")), 0);
    drain();
    assert_record(4, FRAMES, 0x10, 32, 7);
}

TEST(a_capturing_counter_gives_the_cause_and_the_stack_does_not)
{
    set_up("m1", USER_STACK);
    start_counting(WORDS(0, 0, 0, 0xbf));
    set_period(10);
    xnu_set_stack((uint64_t[]){0x10}, 1, 0);
    xnu_set_cause(0x77);
    xnu_do("L1D_CACHE_MISS_LD_NONSPEC", 10);
    drain();
    assert_record(0, OVERFLOW, 0xbf | UINT64_C(5) << 32 | UINT64_C(0xc) << 48, records[0].arg[1],
                  0x77);
    assert_record(3, FRAMES, 0x10);
}

static void wait_for(uint64_t ns)
{
    xnu_begin_wait();
    xnu_end_wait(ns);
}

TEST(a_long_wait_is_sampled_as_it_ends)
{
    uint64_t threshold = TICKS_PER_MS;
    set_up("m1", USER_STACK);
    assert_int_equal(
        sysctlbyname("kperf.lazy.wait_time_threshold", NULL, NULL, &threshold, sizeof threshold),
        0);
    assert_int_equal(write_number("kperf.lazy.wait_action", 1), 0);
    xnu_set_stack((uint64_t[]){0x10}, 1, 0);
    wait_for(MS);
    wait_for(2UL * MS);
    drain();
    assert_int_equal(record_count, 6);
    assert_record(0, WAIT, 2UL * TICKS_PER_MS);
    assert_record(3, FRAMES, 0x10);
    assert_int_equal(reap(start_work("block")), 0);
    drain();
    assert_true(records[0].id == WAIT && records[0].arg[0] > 1000UL * TICKS_PER_MS);
}

/* Returns how many stacks with the leaf 0x55 another thread wrote in one round. */
static size_t stacks_in_round(void)
{
    usleep(2000);
    drain();
    size_t count = 0;
    for (size_t i = 0; i + 1 < record_count; i++)
        count += records[i].id == FRAMES && records[i].arg[0] == 0x55 &&
                 records[i + 1].arg[1] != records[i].thread && records[i + 1].arg[3] & 4;
    return count;
}

TEST(pet_gives_a_blocked_threads_stack_and_then_rarely)
{
    set_up("m1", THREAD_INFO | USER_STACK);
    assert_int_equal(write_number("kperf.timer.pet_timer", 0), 0);
    assert_int_equal(write_number("kperf.pet_idle_rate", 3), 0);
    start_timer();
    xnu_set_stack((uint64_t[]){0x55}, 1, 0);
    xnu_begin_wait();
    for (int round = 0; round < 4; round++)
        assert_int_equal(stacks_in_round(), round % 3 == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timer_writes_a_sample_and_then_the_stack),
        cmocka_unit_test(timers_follow_each_cpus_time_while_sampling_is_on),
        cmocka_unit_test(the_pid_filter_hides_samples_but_not_their_causes),
        cmocka_unit_test(samples_in_the_kernel_share_one_stack),
        cmocka_unit_test(deep_stacks_are_cut),
        cmocka_unit_test(an_overflow_shows_the_counts_of_its_moment),
        cmocka_unit_test(generation_b_applies_a_period_at_the_next_start),
        cmocka_unit_test(a_workload_can_script_its_stack),
        cmocka_unit_test(a_capturing_counter_gives_the_cause_and_the_stack_does_not),
        cmocka_unit_test(a_long_wait_is_sampled_as_it_ends),
        cmocka_unit_test(pet_gives_a_blocked_threads_stack_and_then_rarely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
