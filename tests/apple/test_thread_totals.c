/* The ledger, on record streams written by hand. */
#include "measure/darwin/thread_totals.h"
#include "support/test.h"

/* Spelt out, so that a wrong constant in the product cannot pass. */
enum { BIRTH = 0x07000004, EXEC = 0x07000008, EXIT = 0x07000010, COUNTERS = 0x25060020 };
enum { LOST = 0x07020008, OUT_OF_ORDER = 0x07020014, START = 1, END = 2 };

/* A process's unique id is its pid plus this, unless a test says otherwise. */
enum { UNIQUE = 1000, COMMAND = 50, CHILD = 51, STRANGER = 52 };
enum { OUTSIDER = 1, LAUNCHER = 10, MAIN = 11 };

static thread_totals totals;

static void put(uint64_t thread, uint32_t id, uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    kdebug_record record = {.arguments = {a, b, c, d}, .thread = thread, .id = id};
    thread_totals_add(&record, 1, &totals);
}

static void birth(uint64_t creator, uint64_t thread, uint64_t pid)
{
    put(creator, BIRTH, thread, pid, 0, pid ? pid + UNIQUE : 0);
}

static void exec(uint64_t caller, uint64_t thread, uint64_t pid, bool succeeds)
{
    put(caller, BIRTH, thread, pid, 1, pid + UNIQUE);
    if (succeeds)
        put(thread, EXEC, pid, 0, 0, 0);
}

/* One of the three records of ten counters, in which counter i has counted n * (i + 1). */
static void piece(uint64_t thread, size_t index, uint64_t n)
{
    static const uint32_t ids[] = {COUNTERS | START, COUNTERS, COUNTERS | END};
    uint64_t first = n * (4 * index + 1), junk = index == 2 ? UINT64_MAX : 0;
    put(thread, ids[index], first, first + n, (first + 2 * n) | junk, (first + 3 * n) | junk);
}

static void sample(uint64_t thread, uint64_t n)
{
    for (size_t i = 0; i < 3; i++)
        piece(thread, i, n);
}

static void exit_record(uint64_t thread, uint64_t pid)
{
    put(thread, EXIT, pid, pid ? pid + UNIQUE : 0, 0, 0);
}

static void finish(uint64_t thread, uint64_t pid, uint64_t n)
{
    exit_record(thread, pid);
    sample(thread, n);
}

static void begin(bool is_attached)
{
    thread_totals_free(&totals);
    totals = (thread_totals){.pid = COMMAND, .counter_count = 10, .is_attached = is_attached};
}

static void launch(void)
{
    begin(false);
    birth(OUTSIDER, LAUNCHER, COMMAND);
    exec(LAUNCHER, MAIN, COMMAND, true);
    finish(LAUNCHER, COMMAND, 7000000);
}

#define assert_books(n, expected_unsampled, expected_running)                             \
    do {                                                                                  \
        for (uint64_t i = 0; i < HWTALLY_KPC_MAX_COUNTERS; i++)                           \
            assert_int_equal(totals.total[i], i < 10 ? (uint64_t)(n) * (i + 1) : 0);      \
        assert_int_equal(thread_totals_find_gaps(&totals).unsampled, expected_unsampled); \
        assert_int_equal(thread_totals_find_gaps(&totals).running, expected_running);     \
    } while (0)

TEST(descendants_count_and_nobody_else_does)
{
    launch();
    birth(MAIN, 12, CHILD);
    birth(OUTSIDER, 13, STRANGER);
    birth(MAIN, 14, 0);
    birth(14, 15, CHILD);      /* a kernel thread makes one of ours */
    birth(MAIN, 16, STRANGER); /* and ours make threads for others, young and old */
    birth(MAIN, 17, COMMAND - 1);
    finish(12, CHILD, 20);
    finish(15, CHILD, 300);
    finish(13, STRANGER, 9000);
    finish(14, 0, 9000);
    finish(16, STRANGER, 9000);
    finish(17, COMMAND - 1, 9000);
    finish(MAIN, COMMAND, 1);
    assert_books(321, 0, 0);
    assert_int_equal(totals.first_process_fixed, 3 * 7000001);
}

TEST(a_reused_pid_is_another_process)
{
    launch();
    birth(MAIN, 12, CHILD);
    finish(12, CHILD, 20);
    put(OUTSIDER, BIRTH, 13, CHILD, 0, 2000);
    put(13, EXIT, CHILD, 2000, 0, 0);
    sample(13, 9000);
    finish(MAIN, COMMAND, 1);
    assert_books(21, 0, 0);
}

TEST(only_a_failed_exec_may_lack_a_sample)
{
    launch();
    exec(MAIN, 12, COMMAND, false);
    exec(MAIN, 13, COMMAND, true);
    birth(13, 14, CHILD);
    birth(13, 15, CHILD);
    finish(13, COMMAND, 1);
    exit_record(15, CHILD);
    assert_books(1, 2, 1);
    finish(MAIN, COMMAND, 20);
    sample(15, 300);
    assert_books(321, 0, 1);
}

TEST(the_launchers_late_sample_is_awaited_but_not_counted)
{
    begin(false);
    birth(OUTSIDER, LAUNCHER, COMMAND);
    exec(LAUNCHER, MAIN, COMMAND, true);
    finish(MAIN, COMMAND, 1);
    assert_true(thread_totals_find_gaps(&totals).lacks_launcher);
    finish(LAUNCHER, COMMAND, 9000);
    assert_false(thread_totals_find_gaps(&totals).lacks_launcher);
    assert_books(1, 0, 0);
}

TEST(interleaved_samples_are_sorted_by_thread)
{
    launch();
    birth(MAIN, 12, COMMAND);
    exit_record(MAIN, COMMAND);
    exit_record(12, COMMAND);
    for (size_t i = 0; i < 3; i++) {
        piece(MAIN, i, 1);
        piece(12, i, 20);
    }
    assert_books(21, 0, 0);
}

TEST(timer_samples_are_not_added_twice)
{
    launch();
    sample(MAIN, 10);
    sample(MAIN, 30);
    assert_books(30, 1, 0);
    finish(MAIN, COMMAND, 35);
    sample(MAIN, 99);
    assert_books(35, 0, 0);
}

TEST(a_sample_with_any_record_missing_is_no_sample)
{
    for (size_t missing = 0; missing < 3; missing++) {
        launch();
        exit_record(MAIN, COMMAND);
        for (size_t i = 0; i < 3; i++)
            if (i != missing)
                piece(MAIN, i, 1);
        assert_books(0, 1, 0);
    }
}

TEST(zeros_and_falling_counts_are_refused)
{
    launch();
    finish(MAIN, COMMAND, 0);
    assert_books(0, 1, 0);
    assert_false(totals.has_counts);
    launch();
    sample(MAIN, 10);
    finish(MAIN, COMMAND, 9);
    assert_books(10, 1, 0);
    assert_true(totals.has_bad_sample);
}

TEST(halves_of_two_samples_are_not_joined_across_a_loss)
{
    static const uint32_t markers[] = {LOST, OUT_OF_ORDER};
    for (size_t m = 0; m < LENGTH(markers); m++) {
        launch();
        piece(MAIN, 0, 1);
        put(0, markers[m], 0, 0, 0, 0);
        piece(MAIN, 1, 50);
        piece(MAIN, 2, 50);
        assert_true(totals.lost_records);
        assert_books(0, 1, 0);
    }
}

TEST(after_a_loss_the_total_is_still_a_lower_bound)
{
    begin(false);
    put(0, LOST, 0, 0, 0, 0);
    exec(LAUNCHER, MAIN, COMMAND, true);
    finish(LAUNCHER, COMMAND, 9000);
    finish(12, COMMAND, 20);
    finish(13, STRANGER, 9000);
    finish(MAIN, COMMAND, 1);
    assert_books(21, 0, 0);
}

TEST(an_older_thread_starts_from_its_first_sample)
{
    hwt_kpc_counts counts;
    bool is_whole_life;
    begin(true);
    totals.keeps_threads = true;
    sample(MAIN, 9000);
    assert_false(thread_totals_of(&totals, MAIN, counts, &is_whole_life));
    finish(MAIN, COMMAND, 9001);
    sample(12, 0); /* it had no buffer yet, and gets an empty one */
    finish(12, COMMAND, 20);
    birth(12, 13, COMMAND);
    birth(12, 14, CHILD);
    finish(13, COMMAND, 300);
    assert_books(321, 0, 0);
    assert_true(thread_totals_of(&totals, 12, counts, &is_whole_life));
    assert_true(counts[0] == 20 && !is_whole_life);
    assert_true(thread_totals_of(&totals, 13, counts, &is_whole_life));
    assert_true(counts[9] == 3000 && is_whole_life);
}

TEST(a_lone_record_has_only_the_start_bit)
{
    begin(false);
    totals.counter_count = 3;
    birth(OUTSIDER, LAUNCHER, COMMAND);
    exec(LAUNCHER, MAIN, COMMAND, true);
    exit_record(MAIN, COMMAND);
    put(MAIN, COUNTERS | START, 1, 2, 3, UINT64_MAX);
    assert_memory_equal(totals.total, ((uint64_t[]){1, 2, 3, 0}), 4 * sizeof(uint64_t));
}

/* Mostly known ids and small arguments, so that the records meet each other. */
static void put_garbage(uint64_t *seed, uint64_t lowest)
{
    static const uint32_t ids[] = {BIRTH, EXEC, EXIT, COUNTERS, COUNTERS, COUNTERS, 0x01400000};
    uint64_t words[5];
    for (size_t i = 0; i < LENGTH(words); i++) {
        uint64_t number = next_random(seed);
        words[i] = lowest + (number % 16 ? number / 16 % 60 : number << 31);
    }
    uint32_t id = ids[next_random(seed) % LENGTH(ids)] | next_random(seed) % 4;
    put(words[4], id, words[0], words[1], words[2], words[3]);
}

TEST(garbage_from_other_threads_changes_nothing)
{
    uint64_t seed = 1;
    launch();
    exit_record(MAIN, COMMAND);
    for (size_t i = 0; i < 3; i++) {
        for (int n = 0; n < 10000; n++)
            put_garbage(&seed, 2000);
        piece(MAIN, i, 5);
    }
    assert_books(5, 0, 0);
}

TEST(any_garbage_leaves_the_total_equal_to_its_threads)
{
    size_t streams_with_counts = 0;
    for (uint64_t stream = 0; stream < 660; stream++) {
        uint64_t seed = stream + 1;
        begin(stream % 2);
        totals.counter_count = (uint32_t)(stream / 2 % (HWTALLY_KPC_MAX_COUNTERS + 1));
        totals.keeps_threads = true;
        for (int n = 0; n < 3000; n++)
            put_garbage(&seed, 0);
        hwt_kpc_counts sum = {0}, counts;
        bool is_whole_life;
        for (const traced_thread *t = totals.threads; t && t < totals.threads + totals.thread_count;
             t++)
            if (!t->is_launchers && thread_totals_of(&totals, t->id, counts, &is_whole_life))
                for (size_t i = 0; i < LENGTH(sum); i++)
                    sum[i] += counts[i];
        assert_memory_equal(sum, totals.total, sizeof sum);
        streams_with_counts += totals.has_counts;
    }
    assert_true(streams_with_counts > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(descendants_count_and_nobody_else_does),
        cmocka_unit_test(a_reused_pid_is_another_process),
        cmocka_unit_test(only_a_failed_exec_may_lack_a_sample),
        cmocka_unit_test(the_launchers_late_sample_is_awaited_but_not_counted),
        cmocka_unit_test(interleaved_samples_are_sorted_by_thread),
        cmocka_unit_test(timer_samples_are_not_added_twice),
        cmocka_unit_test(a_sample_with_any_record_missing_is_no_sample),
        cmocka_unit_test(zeros_and_falling_counts_are_refused),
        cmocka_unit_test(halves_of_two_samples_are_not_joined_across_a_loss),
        cmocka_unit_test(after_a_loss_the_total_is_still_a_lower_bound),
        cmocka_unit_test(an_older_thread_starts_from_its_first_sample),
        cmocka_unit_test(a_lone_record_has_only_the_start_bit),
        cmocka_unit_test(garbage_from_other_threads_changes_nothing),
        cmocka_unit_test(any_garbage_leaves_the_total_equal_to_its_threads),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    thread_totals_free(&totals);
    return failed != 0;
}
