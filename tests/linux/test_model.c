/* The scripted kernel sets the traps that Linux does. Without them the other tests prove little. */
#include "os/linux.h"
#include "os/registers.h"
#include "scripted.h"

#include <errno.h>

enum { ARM_PMU = 8, FIRESTORM_PMU = 9 };

typedef struct group_reading {
    uint64_t count, enabled, running, values[8];
} group_reading;

static int descriptors[16];
static size_t descriptor_count;

static int open_event(struct perf_event_attr attr, int leader)
{
    attr.size = sizeof attr;
    attr.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    int fd = hwt_os_perf_open(&attr, 0, -1, leader);
    if (fd >= 0)
        descriptors[descriptor_count++] = fd;
    return fd;
}

#define OPEN(leader, ...) open_event((struct perf_event_attr){__VA_ARGS__}, leader)

static int close_events(void **state)
{
    while (descriptor_count > 0)
        hwt_os_perf_close(descriptors[--descriptor_count]);
    return close_and_check_for_leaks(state);
}

static group_reading read_group(int leader)
{
    group_reading reading = {0};
    assert_true(hwt_os_perf_read(leader, &reading, sizeof reading) > 0);
    return reading;
}

TEST(a_disabled_leader_takes_a_member_too_many_and_never_runs)
{
    boot("arm-server");
    int leader = OPEN(-1, .type = ARM_PMU, .config = 0x08, .disabled = 1);
    for (int member = 0; member < 6; member++)
        assert_true(OPEN(leader, .type = ARM_PMU, .config = 0x08) >= 0);
    assert_int_equal(OPEN(leader, .type = ARM_PMU, .config = 0x08), -EINVAL);

    assert_int_equal(hwt_os_perf_enable(leader), 0);
    perf_model_do("instructions", 100);
    group_reading reading = read_group(leader);
    assert_int_equal(reading.count, 7);
    assert_true(reading.enabled >= 1000);
    assert_int_equal(reading.running, 0);
    assert_int_equal(reading.values[0], 0);
}

TEST(apple_events_go_to_the_first_free_counter)
{
    boot("asahi-m1");
    assert_int_equal(OPEN(-1, .type = FIRESTORM_PMU, .config = 0x10), -EOPNOTSUPP);
    int leader = OPEN(-1, .type = FIRESTORM_PMU, .config = 0x10, .exclude_guest = 1);
    for (int member = 0; member < 5; member++)
        assert_true(OPEN(leader, .type = FIRESTORM_PMU, .config = 0x10, .exclude_guest = 1) >= 0);
    assert_int_equal(OPEN(leader, .type = FIRESTORM_PMU, .config = 0x8d, .exclude_guest = 1),
                     -EINVAL);
}

TEST(three_rivals_each_run_a_third_of_the_time)
{
    boot("intel-server");
    perf_model_set(PERF_MODEL_ROTATION_NS, 100);
    int fd = -1;
    for (int rival = 0; rival < 3; rival++)
        fd = OPEN(-1, .type = PERF_TYPE_RAW, .config = 0x148);
    group_reading first = read_group(fd);
    PERF_MODEL_RUN(.ns = 300, .does = {{"r148", 3000}});
    group_reading second = read_group(fd);
    assert_int_equal(second.values[0] - first.values[0], 1000);
    assert_int_equal(second.enabled - first.enabled, 300);
    assert_int_equal(second.running - first.running, 100);
}

TEST(a_pinned_group_that_does_not_fit_reads_no_bytes)
{
    boot("intel-server");
    int fd = OPEN(-1, .type = PERF_TYPE_RAW, .config = 0xc4, .pinned = 1);
    group_reading reading;
    assert_int_equal(hwt_os_perf_read(fd, &reading, 24), -ENOSPC);
    perf_model_set(PERF_MODEL_TAKEN_COUNTERS, 4);
    perf_model_set(PERF_MODEL_TAKEN_COUNTERS, 0);
    assert_int_equal(hwt_os_perf_read(fd, &reading, sizeof reading), 0);
    assert_int_equal(hwt_os_perf_enable(fd), 0);
    assert_int_equal(hwt_os_perf_read(fd, &reading, sizeof reading), 32);
}

#define OPEN_RAW(leader, ...) OPEN(leader, .type = PERF_TYPE_RAW, .config = __VA_ARGS__)

TEST(a_group_that_needs_the_watchdogs_counter_opens_and_never_runs)
{
    boot("skylake");
    perf_model_set(PERF_MODEL_WATCHDOG, 1);
    int leader = OPEN_RAW(-1, 0x3c, .disabled = 1);
    for (int member = 0; member < 4; member++)
        assert_true(OPEN_RAW(leader, 0xc4) >= 0);
    assert_int_equal(OPEN_RAW(leader, 0xc4), -EINVAL);
    assert_int_equal(hwt_os_perf_enable(leader), 0);
    perf_model_do("cycles", 100);
    assert_int_equal(read_group(leader).running, 0);
}

TEST(intel_refuses_each_mistake_with_its_own_errno)
{
    enum { L1D_STORE_MISSES = 0x10100, L1I_STORES = 0x101 };
    boot("icelake");
    assert_int_equal(OPEN(-1, .type = PERF_TYPE_HW_CACHE, .config = L1D_STORE_MISSES), -ENOENT);
    assert_int_equal(OPEN(-1, .type = PERF_TYPE_HW_CACHE, .config = L1I_STORES), -EINVAL);
    assert_int_equal(OPEN_RAW(-1, 0x01b7, .config1 = 0x4000), -EINVAL);
    assert_int_equal(OPEN_RAW(-1, 0x8000), -EINVAL);
    int cycles = OPEN_RAW(-1, 0x3c), slots = OPEN_RAW(-1, 0x400);
    assert_int_equal(OPEN_RAW(cycles, 0x8000), -EINVAL);
    assert_true(OPEN_RAW(slots, 0x8000) >= 0);
    assert_int_equal(OPEN_RAW(slots, 0x8000), -EINVAL);
    assert_int_equal(OPEN_RAW(slots, 0x01008100), -EINVAL);
}

TEST(a_share_of_the_slots_counts_in_its_leaders_modes)
{
    boot("icelake");
    int slots = OPEN_RAW(-1, 0x400);
    assert_true(OPEN_RAW(slots, 0x8000, .exclude_kernel = 1) >= 0);
    PERF_MODEL_RUN(.ns = 100, .in_kernel = true, .does = {{"topdown-retiring", 40}});
    assert_int_equal(read_group(slots).values[1], 40);
}

TEST(context_switches_open_for_a_user_and_read_zero)
{
    boot_as_user("vm", 2);
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_CONTEXT_SWITCHES};
    assert_int_equal(open_event(attr, -1), -EACCES);
    attr.exclude_kernel = 1;
    int fd = open_event(attr, -1);
    perf_model_do("context-switches", 100);
    assert_int_equal(read_group(fd).values[0], 0);
}

TEST(a_register_wraps_below_its_junk)
{
    if (!perf_model_emulates_rdpmc())
        skip();
    boot("intel-server");
    perf_model_set(PERF_MODEL_WRAP_AFTER, 500);
    struct perf_event_mmap_page *page;
    assert_int_equal(hwt_os_perf_map(OPEN(-1, .type = PERF_TYPE_RAW, .config = 0xc4), &page), 0);
    uint64_t first = hwt_os_read_counter(page->index);
    perf_model_do("branches", 820);
    uint64_t second = hwt_os_read_counter(page->index);
    int64_t offset = page->offset;
    hwt_os_perf_unmap(page);

    uint64_t range = UINT64_C(1) << 48;
    assert_int_equal(first % range, range - 500);
    assert_int_equal(second % range, 320);
    assert_int_not_equal(second / range, 0);
    assert_int_equal(offset, 500);
}

#define MODEL_TEST(test) cmocka_unit_test_teardown(test, close_events)

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODEL_TEST(a_disabled_leader_takes_a_member_too_many_and_never_runs),
        MODEL_TEST(apple_events_go_to_the_first_free_counter),
        MODEL_TEST(three_rivals_each_run_a_third_of_the_time),
        MODEL_TEST(a_pinned_group_that_does_not_fit_reads_no_bytes),
        MODEL_TEST(a_group_that_needs_the_watchdogs_counter_opens_and_never_runs),
        MODEL_TEST(intel_refuses_each_mistake_with_its_own_errno),
        MODEL_TEST(a_share_of_the_slots_counts_in_its_leaders_modes),
        MODEL_TEST(context_switches_open_for_a_user_and_read_zero),
        MODEL_TEST(a_register_wraps_below_its_junk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
