/* ktrace, kperf and kdebug, up to counting a whole command from its threads' exit samples. */
#include <sys/sysctl.h>
#include <unistd.h>

#include "support.h"

enum { BIRTH = 0x07000004, EXEC = 0x07000008, EXIT = 0x07000010, LOST = 0x07020008 };
enum { COUNTERS = 0x25060020, START = 1, END = 2 };

struct record {
    uint64_t timestamp;
    uint64_t arg[4];
    uint64_t thread;
    uint32_t id;
    uint32_t cpu;
    uint64_t unused;
};

static struct record records[32768];
static size_t record_count;

/* Counts INST_BRANCH in slot 5 of an M1, and samples threads at `trigger`. */
static void start_tracing(uint8_t trigger)
{
    uint8_t filter[20] = {4, [16] = trigger, [19] = 7};
    uint32_t selection[] = {0x200000, BIRTH, EXEC, EXIT, COUNTERS};
    size_t size = sizeof selection;
    assert_int_equal(write_number("kperf.reset", 1), 0);
    assert_int_equal(kdebug(KERN_KDREMOVE, 0, NULL, NULL), 0);
    assert_int_equal(write_number("kperf.action.count", 32), 0);
    assert_int_equal(write_pair("kperf.action.samplers", 1, 0x10), 0);
    assert_int_equal(sysctlbyname("kperf.kdebug.filter", NULL, NULL, filter, sizeof filter), 0);
    assert_int_equal(write_number("kperf.kdebug.action", 1), 0);
    start_counting(WORDS(0, 0, 0, 0x8d));
    assert_int_equal(kdebug(KERN_KDSETBUF, 1000, NULL, NULL), 0);
    assert_int_equal(kdebug(KERN_KDSETUP, 0, NULL, NULL), 0);
    assert_int_equal(kdebug(KERN_KDSETREG, 0, selection, &size), 0);
    assert_int_equal(kdebug(KERN_KDENABLE, 1, NULL, NULL), 0);
}

static void stop_and_drain(void)
{
    assert_int_equal(kdebug(KERN_KDENABLE, 0, NULL, NULL), 0);
    record_count = 0;
    for (size_t size = 1; size; record_count += size) {
        size = (LENGTH(records) - record_count) * sizeof *records;
        assert_int_equal(kdebug(KERN_KDREADTR, 0, records + record_count, &size), 0);
    }
}

static const struct record *find(uint32_t id, uint64_t thread)
{
    for (size_t i = 0; i < record_count; i++)
        if (records[i].id == id && records[i].thread == thread)
            return &records[i];
    return NULL;
}

struct totals {
    uint64_t branches;
    unsigned sampled;
    unsigned unsampled;
    unsigned failed_execs;
};

static bool contains(const uint64_t *ids, size_t count, uint64_t id)
{
    while (count && ids[count - 1] != id)
        count--;
    return count > 0;
}

static void add_thread(struct totals *totals, const struct record *birth)
{
    /* Slots 4 to 7 are in the middle record, which has neither function bit. */
    const struct record *middle = find(COUNTERS, birth->arg[0]);
    if (middle && find(COUNTERS | START, birth->arg[0]) && find(COUNTERS | END, birth->arg[0])) {
        totals->branches += middle->arg[1];
        totals->sampled++;
    } else if (birth->arg[2] && !find(EXEC, birth->arg[0])) {
        totals->failed_execs++;
    } else {
        totals->unsampled++;
    }
}

static struct totals sum_tree(pid_t command)
{
    static uint64_t threads[4096];
    uint64_t processes[64];
    size_t thread_count = 0;
    size_t process_count = 0;
    struct totals totals = {0};
    for (const struct record *birth = records; birth < records + record_count; birth++) {
        if (birth->id != BIRTH || birth->arg[1] == 0)
            continue;
        if (!contains(processes, process_count, birth->arg[3])) {
            if (process_count ? !contains(threads, thread_count, birth->thread)
                              : birth->arg[1] != (uint64_t)command)
                continue;
            processes[process_count++] = birth->arg[3];
        }
        threads[thread_count++] = birth->arg[0];
        add_thread(&totals, birth);
    }
    return totals;
}

static struct totals measure(const char *spec, const char *steps)
{
    xnu_boot(spec);
    start_tracing(EXIT & 0xff);
    pid_t command = start_work(steps);
    reap(command);
    stop_and_drain();
    return sum_tree(command);
}

TEST(exit_samples_add_up_to_the_whole_command)
{
    static const char *const specs[] = {"m1", "m1,gen=B,leftovers",
                                        "m1,noise,migrate,reuse-pids,trace-read-limit=7"};
    for (size_t i = 0; i < LENGTH(specs); i++) {
        struct totals totals =
            measure(specs[i], "INST_BRANCH=1 threads=1500 INST_BRANCH=10 end kernel-thread "
                              "fork=2 INST_BRANCH=100000 exec INST_BRANCH=100000 end failed-exec "
                              "spawn INST_BRANCH=2 end exec INST_BRANCH=4 signal=9");
        assert_int_equal(totals.branches, 415007);
        assert_int_equal(totals.sampled, 3 + 1500 + 4 + 1);
        assert_int_equal(totals.unsampled, 0);
        assert_int_equal(totals.failed_execs, 1);
        assert_int_equal(xnu_violations(NULL, 0), 0);
    }
}

TEST(the_tree_goes_on_through_a_shell)
{
    struct totals totals =
        measure("m1", "run sh -c " XNU_TOOL "\twork\tcycles=1;exec\t" XNU_TOOL "\twork\t0x8d=6");
    assert_int_equal(totals.branches, 6);
    assert_int_equal(totals.sampled, 5);
    assert_int_equal(totals.unsampled, 0);
}

TEST(samples_can_be_missing)
{
    assert_int_equal(measure("m1,drop-exit-sample=2", "INST_BRANCH=5").unsampled, 1);
    assert_int_equal(measure("m1,zero-exit-sample=2", "INST_BRANCH=5").branches, 0);
    assert_int_equal(measure("m1", "daemon sleep=3000").unsampled, 1);
}

TEST(noise_interleaves_samples)
{
    measure("m1,noise", "cycles=1");
    bool interleaved = false;
    for (size_t i = 0; i + 1 < record_count; i++) {
        assert_true(records[i].timestamp <= records[i + 1].timestamp);
        interleaved |= records[i].id == (COUNTERS | START) && records[i + 1].cpu != records[i].cpu;
    }
    assert_true(interleaved);
}

TEST(a_full_buffer_wraps_and_says_so)
{
    measure("m1,trace-capacity=64", "threads=100");
    assert_int_equal(record_count, 65);
    assert_int_equal(records[0].id, LOST);
}

TEST(a_wait_ends_at_half_full_or_on_time)
{
    size_t timeout_ms = 5;
    xnu_boot("m1,trace-capacity=64");
    start_tracing(EXIT & 0xff);
    assert_int_equal(kdebug(KERN_KDBUFWAIT, 0, NULL, &timeout_ms), 0);
    assert_int_equal(timeout_ms, 0);
    pid_t command = start_work("threads=10");
    assert_int_equal(kdebug(KERN_KDBUFWAIT, 0, NULL, &timeout_ms), 0);
    assert_int_equal(timeout_ms, 1);
    reap(command);
}

TEST(filling_during_a_read_stops_generation_a)
{
    size_t size = sizeof records;
    xnu_boot("m1,trace-stop");
    start_tracing(EXIT & 0xff);
    assert_int_equal(kdebug(KERN_KDREADTR, 0, records, &size), 0);
    reap(start_work("cycles=1"));
    stop_and_drain();
    assert_int_equal(record_count, 1);
    assert_int_equal(records[0].id, LOST);
}

TEST(triggers_obey_both_filters)
{
    xnu_boot("m1");
    start_tracing(0x0c); /* a record that the trace filter hides */
    pid_t command = start_work("cycles=1");
    reap(command);
    stop_and_drain();
    assert_int_equal(sum_tree(command).sampled, 0);

    start_tracing(EXIT & 0xff);
    assert_int_equal(write_pair("kperf.action.filter_by_pid", 1, (uint64_t)getpid()), 0);
    command = start_work("cycles=1");
    reap(command);
    stop_and_drain();
    assert_int_equal(sum_tree(command).unsampled, 2);
}

TEST(ownership_lasts_until_everything_is_reset)
{
    xnu_boot("m1,other-ktrace");
    assert_int_equal(write_number("kperf.reset", 1), XNU_EBUSY);
    assert_int_equal(write_number("kpc.counting", 1), 0);
    xnu_set("other-exit");
    assert_int_equal(read_number("ktrace.owning_pid"), XNU_OTHER_PID);
    assert_int_equal(write_number("kperf.reset", 1), 0);
    assert_int_equal(state_now().ktrace_pid, getpid());
    assert_int_equal(state_now().trace_enabled, 1);
    assert_int_equal(kdebug(KERN_KDREMOVE, 0, NULL, NULL), 0);
    assert_int_equal(state_now().ktrace_pid, 0);
}

static int gate[2];

static int use_kpc(void)
{
    return write_number("kpc.counting", 1);
}

static int use_kpc_and_fork(void)
{
    char byte;
    xnu_set_root(false);
    if (read(gate[0], &byte, 1) != 1 || use_kpc() != 0)
        return 99;
    return reap(start_child(use_kpc));
}

TEST(a_blessing_reaches_one_process_and_must_be_ended)
{
    xnu_boot("m1");
    assert_int_equal(pipe(gate), 0);
    pid_t child = start_child(use_kpc_and_fork);
    assert_int_equal(write_number("kperf.blessed_pid", (uint32_t)child), 0);
    assert_int_equal(write_number("kperf.reset", 1), XNU_EBUSY);
    assert_int_equal(write(gate[1], "", 1), 1);
    assert_int_equal(reap(child), XNU_EPERM);
    assert_int_equal(write_number("kperf.reset", 1), 0);
    assert_int_equal(state_now().ktrace_pid, getpid());
    assert_int_equal(write_number("kperf.blessed_pid", UINT32_MAX), 0);
    assert_int_equal(state_now().ktrace_pid, 0);
}

TEST(actions_and_timers_have_limits)
{
    uint64_t pair[2] = {0};
    size_t size = sizeof pair;
    xnu_boot("m1");
    assert_int_equal(write_number("kperf.sampling", 1), XNU_ECANCELED);
    assert_int_equal(write_number("kperf.action.count", 2), 0);
    assert_int_equal(write_number("kperf.action.count", 1), XNU_EINVAL);
    assert_int_equal(write_number("kperf.timer.count", 1), 0);
    assert_int_equal(write_pair("kperf.timer.period", 0, 1), 0);
    assert_int_equal(sysctlbyname("kperf.timer.period", pair, &size, pair, sizeof pair), 0);
    assert_int_equal(pair[1], 1200);
    assert_int_equal(write_number("kperf.sampling", 1), 0);
    assert_int_equal(write_pair("kperf.timer.action", 0, 1), XNU_EBUSY);
}

TEST(a_tidy_run_leaves_the_state_text_alone)
{
    static const char *const specs[] = {"m1", "m1,gen=B", "intel"};
    char before[XNU_STATE_TEXT_SIZE];
    char after[XNU_STATE_TEXT_SIZE];
    for (size_t i = 0; i < LENGTH(specs); i++) {
        xnu_boot(specs[i]);
        xnu_state_text(before, sizeof before);
        start_tracing(EXIT & 0xff);
        write_number("kperf.reset", 1);
        kdebug(KERN_KDREMOVE, 0, NULL, NULL);
        write_number("kpc.thread_counting", 0);
        write_number("kpc.counting", 0);
        write_array("kpc.config", 2, WORDS(0), 8);
        xnu_state_text(after, sizeof after);
        assert_string_not_equal(before, after);
        write_number("kpc.force_all_ctrs", 0);
        xnu_state_text(after, sizeof after);
        assert_string_equal(before, after);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exit_samples_add_up_to_the_whole_command),
        cmocka_unit_test(the_tree_goes_on_through_a_shell),
        cmocka_unit_test(samples_can_be_missing),
        cmocka_unit_test(noise_interleaves_samples),
        cmocka_unit_test(a_full_buffer_wraps_and_says_so),
        cmocka_unit_test(a_wait_ends_at_half_full_or_on_time),
        cmocka_unit_test(filling_during_a_read_stops_generation_a),
        cmocka_unit_test(triggers_obey_both_filters),
        cmocka_unit_test(ownership_lasts_until_everything_is_reset),
        cmocka_unit_test(a_blessing_reaches_one_process_and_must_be_ended),
        cmocka_unit_test(actions_and_timers_have_limits),
        cmocka_unit_test(a_tidy_run_leaves_the_state_text_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
