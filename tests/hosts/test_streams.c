/* Where the report at exit goes, after the program has done things to its standard streams. */
#include "host.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

static char self[PATH_MAX];

static void close_stderr(void)
{
    fclose(stderr);
}

static void put_data_file_at(int fd)
{
    close(fd);
    if (open("data", O_WRONLY | O_CREAT, 0600) != fd || write(fd, "data", 4) != 4)
        _exit(1);
}

/* As a new program, which takes each letter as a step. */
static int take_steps(const char *steps)
{
    for (; *steps; steps++) {
        if (*steps == 'm')
            mark_faults("job", 1);
        else if ((*steps == 'w' && fwprintf(stderr, L"wide\n") < 0) ||
                 (*steps == 'p' && hwtally_regions_print(stderr, NULL) != HWTALLY_OK))
            return 1;
        else if (*steps == 'x')
            atexit(close_stderr);
        else if (*steps == 'c')
            close_stderr();
        else if (*steps == 'i')
            getchar();
        else if (*steps == '1' || *steps == '2')
            put_data_file_at(*steps - '0');
    }
    return 0;
}

static const char *chosen_steps;

static void run_steps(void)
{
    execl(self, self, chosen_steps, (char *)NULL);
    _exit(1);
}

static const char *printed_to_file(const char *steps)
{
    setenv("HWTALLY_EVENTS", "wall-time", 0);
    chosen_steps = steps;
    return run_program(run_steps);
}

/* Reads to the end of the pipe before it closes the program's standard input. */
static const char *printed_to_pipe(const char *steps)
{
    static char text[8192];
    int input[2], output[2], status = -1;
    setenv("HWTALLY_EVENTS", "wall-time", 0);
    chosen_steps = steps;
    assert_int_equal(pipe(input) | pipe(output), 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(input[0], STDIN_FILENO);
        dup2(output[1], STDERR_FILENO);
        close_descriptors();
        run_steps();
    }
    alarm(60);
    close(output[1]);
    FILE *reader = fdopen(output[0], "r");
    text[fread(text, 1, sizeof text - 1, reader)] = '\0';
    fclose(reader);
    close(input[1]);
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    return text;
}

CASE(a_wide_stream_gets_the_report)
{
    assert_contains(printed_to_file("wm"), "  job ");
    setenv("HWTALLY_JSON", "out.json", 1);
    assert_contains(printed_to_file("wmp"), "  job ");
}

CASE(a_complaint_does_not_keep_the_stream_from_becoming_wide)
{
    setenv("HWTALLY_EVENTS", "cylces", 1);
    assert_contains(printed_to_file("mw"), "unknown event");
    assert_contains(text_of("stderr"), "wide\n");
}

CASE(closing_the_stream_at_exit_does_not_lose_the_report)
{
    assert_contains(printed_to_file("xm"), "  job ");
    assert_contains(printed_to_file("mx"), "  job ");
    assert_contains(printed_to_pipe("xm"), "  job ");
}

CASE(a_pipe_is_not_held_open_once_the_program_has_closed_it)
{
    assert_string_equal(printed_to_pipe("mci"), "");
}

CASE(a_data_file_at_descriptor_2_is_left_alone)
{
    assert_contains(printed_to_file("m2"), "  job ");
    assert_string_equal(text_of("data"), "data");
    assert_string_equal(printed_to_file("2m"), "");
    assert_string_equal(text_of("data"), "data");
    setenv("HWTALLY_JSON", "no/folder.json", 1);
    printed_to_pipe("2m");
    assert_string_equal(text_of("data"), "data");
}

CASE(so_is_one_at_the_descriptor_that_the_json_was_meant_for)
{
    setenv("HWTALLY_JSON", "-", 1);
    assert_contains(printed_to_file("m1"), "replaced descriptor 1");
    assert_string_equal(text_of("data"), "data");
    setenv("HWTALLY_JSON", "/dev/stderr", 1);
    printed_to_file("2m");
    assert_string_equal(text_of("data"), "data");
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return take_steps(argv[1]);
    if (!realpath(argv[0], self))
        return 77;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wide_stream_gets_the_report),
        cmocka_unit_test(a_complaint_does_not_keep_the_stream_from_becoming_wide),
        cmocka_unit_test(closing_the_stream_at_exit_does_not_lose_the_report),
        cmocka_unit_test(a_pipe_is_not_held_open_once_the_program_has_closed_it),
        cmocka_unit_test(a_data_file_at_descriptor_2_is_left_alone),
        cmocka_unit_test(so_is_one_at_the_descriptor_that_the_json_was_meant_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
