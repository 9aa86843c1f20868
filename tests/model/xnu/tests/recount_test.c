/* The calls that need no root. */
#include <errno.h>
#include <libproc.h>
#include <mach/mach_time.h>
#include <pthread/qos.h>
#include <sys/event.h>
#include <unistd.h>

#include "support.h"

int thread_selfcounts(uint32_t kind, void *buffer, size_t size);

enum { INSTRUCTIONS = 248 / 8, CYCLES = 256 / 8, P_CYCLES = 328 / 8, EXIT = 88 / 8 };
enum { CHILD_ELAPSED = 136 / 8, RUSAGE_FIELDS = 464 / 8 };

static int rusage(pid_t pid, int flavor, uint64_t fields[RUSAGE_FIELDS])
{
    return proc_pid_rusage(pid, flavor, (rusage_info_t *)fields) == 0 ? 0 : errno;
}

TEST(thread_counts_are_split_by_level_and_in_ticks)
{
    uint64_t levels[2][5];
    struct mach_timebase_info timebase;
    xnu_boot("m1,user");
    xnu_do("instructions", 30);
    xnu_do_in_kernel("cycles", 20);
    xnu_do("time", 1250);
    xnu_do("energy", 9);
    assert_int_equal(pthread_set_qos_class_self_np(QOS_CLASS_BACKGROUND, 0), 0);
    xnu_do("cycles", 5);
    assert_int_equal(thread_selfcounts(6, levels, sizeof levels), 0);
    const uint64_t expected[2][5] = {{30, 20, 30, 0, 9}, {0, 5, 0, 0, 0}};
    assert_memory_equal(levels, expected, sizeof expected);
    mach_timebase_info(&timebase);
    assert_int_equal(levels[0][2] * timebase.numer / timebase.denom, 1250);

    uint64_t id;
    uint64_t reply[11];
    assert_int_equal(pthread_threadid_np(NULL, &id), 0);
    assert_int_equal(proc_pidinfo(getpid(), 34, id, reply, sizeof reply), sizeof reply);
    assert_memory_equal(reply + 1, expected, sizeof expected);
}

TEST(nobody_reads_zero_cycles_of_itself)
{
    uint64_t fields[RUSAGE_FIELDS];
    xnu_boot("m1");
    for (int read = 0; read < 2; read++) {
        assert_int_equal(thread_selfcounts(1, fields, 16), 0);
        assert_int_equal(fields[1], 1);
    }
    xnu_boot("m1");
    assert_int_equal(rusage(getpid(), 6, fields), 0);
    assert_int_equal(fields[CYCLES], 1);
}

TEST(old_kernels_and_guests_give_less)
{
    uint64_t fields[RUSAGE_FIELDS];
    xnu_boot("m1,macos=12");
    assert_int_equal(thread_selfcounts(1, fields, 16), 0);
    assert_int_equal(thread_selfcounts(3, fields, 32), -1);
    assert_int_equal(errno, XNU_EINVAL);
    assert_int_equal(rusage(getpid(), 6, fields), XNU_EINVAL);
    xnu_boot("guest");
    xnu_do("cycles", 5);
    assert_int_equal(thread_selfcounts(1, fields, 16), -1);
    assert_int_equal(errno, XNU_ENOTSUP);
    assert_int_equal(rusage(getpid(), 6, fields), 0);
    assert_int_equal(fields[CYCLES], 0);
}

TEST(a_zombie_has_its_own_threads_but_not_its_children)
{
    uint64_t fields[RUSAGE_FIELDS];
    xnu_boot("m1,user");
    pid_t child = start_work("cycles=1 threads=3 cycles=10 end migrate=1 cycles=100 exec "
                             "fork cycles=1000 end instructions=7 signal=9");
    wait_for_death(child);
    assert_int_equal(rusage(child, 6, fields), 0);
    assert_int_equal(fields[CYCLES], 131);
    assert_int_equal(fields[P_CYCLES], 31);
    assert_int_equal(fields[INSTRUCTIONS], 7);
    assert_int_not_equal(fields[EXIT], 0);
    assert_int_not_equal(fields[CHILD_ELAPSED], 0);
    reap(child);
    assert_int_equal(rusage(child, 6, fields), XNU_ESRCH);
}

TEST(exec_forgets_children_and_may_leave_the_model)
{
    uint64_t fields[RUSAGE_FIELDS];
    xnu_boot("m1");
    pid_t child = start_work("cycles=8 fork end run true");
    wait_for_death(child);
    assert_int_equal(rusage(child, 4, fields), 0);
    assert_int_equal(fields[CYCLES], 8);
    assert_int_equal(fields[CHILD_ELAPSED], 0);
    xnu_set_root(false);
    assert_int_equal(rusage(child, 4, fields), XNU_EPERM);
    assert_int_equal(reap(child), 0);
}

static int gate[2];

static int wait_then_fork(void)
{
    char byte;
    if (read(gate[0], &byte, 1) == 1)
        execl(XNU_TOOL, "xnu", "work", "spawn", NULL);
    return 127;
}

TEST(a_kqueue_sees_forks_and_the_exit)
{
    struct kevent event;
    xnu_boot("m1,user");
    assert_int_equal(pipe(gate), 0);
    pid_t child = start_child(wait_then_fork);
    int queue = kqueue();
    EV_SET(&event, (uintptr_t)child, EVFILT_PROC, EV_ADD, NOTE_FORK | NOTE_EXIT, 0, NULL);
    assert_int_equal(kevent(queue, &event, 1, &event, 1, &(struct timespec){0, 0}), 0);
    assert_int_equal(write(gate[1], "", 1), 1);
    uint32_t seen = 0;
    while (!(seen & NOTE_EXIT)) {
        assert_int_equal(kevent(queue, NULL, 0, &event, 1, NULL), 1);
        seen |= event.fflags;
    }
    assert_int_equal(seen, NOTE_FORK | NOTE_EXIT);
    assert_int_equal(reap(child), 0);
    assert_int_equal(close(queue), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thread_counts_are_split_by_level_and_in_ticks),
        cmocka_unit_test(nobody_reads_zero_cycles_of_itself),
        cmocka_unit_test(old_kernels_and_guests_give_less),
        cmocka_unit_test(a_zombie_has_its_own_threads_but_not_its_children),
        cmocka_unit_test(exec_forgets_children_and_may_leave_the_model),
        cmocka_unit_test(a_kqueue_sees_forks_and_the_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
