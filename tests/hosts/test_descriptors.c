/* The program closes the library's descriptors, and puts its own at their numbers. */
#include "host.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define EVENTS "task-clock,page-faults"

static int library_fds[16];
static size_t library_fd_count;

static void begin_case(void)
{
    need_perf_event();
    close_descriptors();
    alarm(60); /* a read of an empty pipe would never return */
}

static void note_library_descriptors(void)
{
    library_fd_count = list_descriptors(library_fds, LENGTH(library_fds));
    assert_in_range(library_fd_count, 2, LENGTH(library_fds));
}

static void mark_first(void)
{
    begin_case();
    enable("wall-time," EVENTS);
    mark_faults("first", 20);
    note_library_descriptors();
}

static int open_data(void)
{
    int fd = open("data", O_RDWR | O_CREAT, 0600);
    assert_int_equal(ftruncate(fd, 1 << 16), 0);
    return fd;
}

static void replace_library_descriptors(int fd)
{
    for (size_t i = 0; i < library_fd_count; i++)
        assert_int_equal(dup2(fd, library_fds[i]), library_fds[i]);
}

static void assert_replacements_are_open(void)
{
    for (size_t i = 0; i < library_fd_count; i++)
        assert_int_equal(fcntl(library_fds[i], F_GETFD), 0);
}

CASE(counts_go_on_after_all_descriptors_are_closed)
{
    mark_first();
    close_descriptors();
    int data = open_data(), pipe_ends[2], sockets[2];
    assert_int_equal(pipe(pipe_ends) || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    errno = EDOM;
    hwtally_begin("first");
    assert_int_equal(errno, EDOM);
    make_faults(30);
    hwtally_end("first");
    mark_faults("second", 200);
    assert_int_equal(lseek(data, 0, SEEK_CUR), 0);
    assert_faults(faults_in("first"), HWTALLY_EXACT, 50);
    assert_faults(faults_in("second"), HWTALLY_EXACT, 200);
}

CASE(a_file_at_the_same_number_keeps_its_place)
{
    mark_first();
    int data = open_data();
    assert_int_equal(lseek(data, 7, SEEK_SET), 7);
    replace_library_descriptors(data);
    mark_faults("second", 200);
    assert_int_equal(lseek(data, 0, SEEK_CUR), 7);
    assert_replacements_are_open();
    assert_faults(faults_in("second"), HWTALLY_EXACT, 200);
}

CASE(a_closed_member_of_a_group_is_noticed)
{
    mark_first();
    close(library_fds[1]);
    mark_faults("second", 200);
    assert_faults(faults_in("second"), HWTALLY_EXACT, 200);
}

CASE(a_region_that_spans_the_closing_is_partial)
{
    mark_first();
    hwtally_begin("outer");
    make_faults(500);
    close_descriptors();
    mark_faults("inner", 100);
    hwtally_end("outer");
    assert_faults(faults_in("outer > inner"), HWTALLY_EXACT, 100);
    hwtally_value outer = faults_in("outer");
    assert_int_equal(outer.status, HWTALLY_PARTIAL);
    assert_in_range(outer.count, 100, 499);
    assert_contains(outer.reason, "closed");
    assert_int_equal(tally_of(region("outer"), "wall-time")->status, HWTALLY_EXACT);

    hwtally_begin("last");
    close_descriptors();
    hwtally_end("last");
    assert_int_not_equal(faults_in("last").status, HWTALLY_EXACT);
}

static int replace_and_mark(void *unused)
{
    (void)unused;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    replace_library_descriptors(ends[0]);
    mark_faults("child", 200);
    assert_replacements_are_open();
    assert_faults(faults_in("child"), HWTALLY_EXACT, 200);
    return 0;
}

CASE(a_forked_childs_descriptors_are_neither_read_nor_closed)
{
    mark_first();
    assert_int_equal(in_child(replace_and_mark, NULL), 0);
}

CASE(a_handle_does_not_read_another_that_has_taken_its_numbers)
{
    begin_case();
    hwtally_value value;
    hwtally_counters *first = started(EVENTS, NULL);
    note_library_descriptors();
    close_descriptors();
    hwtally_counters *second = started(EVENTS, NULL);
    assert_int_equal(fcntl(library_fds[0], F_GETFD), FD_CLOEXEC);

    assert_fails(count_faults(first, 100, &value), HWTALLY_ERR_DISTURBED, "closed");
    hwtally_close(first);
    assert_ok(count_faults(second, 100, &value));
    assert_faults(value, HWTALLY_EXACT, 100);
    hwtally_close(second);
}

static void restart_after_closing(uint32_t scope)
{
    hwtally_value value;
    hwtally_options options = HWTALLY_OPTIONS_INIT;
    options.scope = scope;
    hwtally_counters *counters = started(EVENTS, &options);
    close_descriptors();
    assert_fails(count_faults(counters, 100, &value), HWTALLY_ERR_DISTURBED, "stop and start");
    assert_ok(hwtally_stop(counters, &err));
    assert_ok(hwtally_start(counters, &err));
    assert_ok(count_faults(counters, 100, &value));
    assert_faults(value, HWTALLY_EXACT, 100);
    hwtally_close(counters);
    assert_int_equal(list_descriptors(NULL, 0), 0);
}

CASE(a_handle_counts_again_once_it_is_restarted)
{
    begin_case();
    restart_after_closing(HWTALLY_SCOPE_THREAD);
    restart_after_closing(HWTALLY_SCOPE_PROCESS);
}

CASE(a_number_that_was_lost_is_never_read_again)
{
    begin_case();
    hwtally_value value;
    hwtally_counters *counters = started(EVENTS, NULL);
    note_library_descriptors();
    close_descriptors();
    assert_fails(count_faults(counters, 1, &value), HWTALLY_ERR_DISTURBED, "closed");
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    replace_library_descriptors(ends[0]);
    assert_fails(count_faults(counters, 1, &value), HWTALLY_ERR_DISTURBED, "closed");
    hwtally_close(counters);
    assert_replacements_are_open();
}

static void reopen_standard_streams(void)
{
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    mark_faults("first", 1);
    assert_int_equal(open("/dev/null", O_RDWR), STDIN_FILENO);
    assert_int_equal(open("/dev/null", O_RDWR), STDOUT_FILENO);
}

CASE(closed_standard_streams_stay_free)
{
    begin_case();
    setenv("HWTALLY_JSON", "out.json", 1);
    run_program(reopen_standard_streams);
    assert_contains(text_of("out.json"), "\"first\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_go_on_after_all_descriptors_are_closed),
        cmocka_unit_test(a_file_at_the_same_number_keeps_its_place),
        cmocka_unit_test(a_closed_member_of_a_group_is_noticed),
        cmocka_unit_test(a_region_that_spans_the_closing_is_partial),
        cmocka_unit_test(a_forked_childs_descriptors_are_neither_read_nor_closed),
        cmocka_unit_test(a_handle_does_not_read_another_that_has_taken_its_numbers),
        cmocka_unit_test(a_handle_counts_again_once_it_is_restarted),
        cmocka_unit_test(a_number_that_was_lost_is_never_read_again),
        cmocka_unit_test(closed_standard_streams_stay_free),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
