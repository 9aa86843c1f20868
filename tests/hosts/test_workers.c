/* `hwtally stat --regions` of a program whose worker changes its user, its root or its folder. */
#include "host.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static char self[PATH_MAX];
static const char *chosen_steps;

static bool take_step(char step)
{
    int status = 0;
    char path[PATH_MAX];
    switch (step) {
    case 'm':
        mark_faults("work", 100);
        return true;
    case 'w':
        mark_faults("work", 1000);
        return true;
    case 'p':
        return dlclose(mark_in_plugin(PLUGIN, "work")) == 0;
    case 'c':
        close_descriptors();
        return true;
    case 'd':
        return chdir("/") == 0;
    case 'r':
        return chroot(".") == 0;
    case 'u':
        return setgid(NOBODY) == 0 && setuid(NOBODY) == 0;
    case 'n':
        while (open("/dev/null", O_RDONLY) >= 0)
            continue;
        return true;
    case 'N':
        return setrlimit(RLIMIT_NOFILE, &(struct rlimit){0}) == 0;
    case 'S':
        return setrlimit(RLIMIT_FSIZE, &(struct rlimit){0}) == 0;
    case 't':
        snprintf(path, sizeof path, "%s/.lost", getenv("HWTALLY_COLLECTOR_SHARED"));
        return truncate(path, 0) == 0;
    case 'l':
        return setenv("MARK_LAST", "1", 1) == 0;
    default: /* 'f' leaves the rest to a child */
        if (fork() == 0)
            return true;
        exit(wait(&status) < 0 || status != 0);
    }
}

static int run_hwtally(void *unused)
{
    (void)unused;
    dup2(open("stderr", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
    /* The leak checker needs /proc and descriptors. */
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    execl(HWTALLY, HWTALLY, "stat", "--regions", "--strict", "-e", "page-faults:u", self,
          chosen_steps, (char *)NULL);
    return 126;
}

/* Runs this program under --strict, taking each letter as a step. */
static int run_strictly(const char *steps)
{
    need_perf_event();
    if (strpbrk(steps, "ru") && geteuid() != 0)
        _exit(77);
    chosen_steps = steps;
    return in_child(run_hwtally, NULL);
}

/* The nth number in the region's row: its calls, its threads, its faults. */
static unsigned long column(int nth)
{
    const char *at = strstr(text_of("stderr"), "\n  work ");
    assert_non_null(at);
    unsigned long number = 0;
    while (nth--) {
        at += strcspn(at, "0123456789");
        for (number = 0; *at == ',' || (*at >= '0' && *at <= '9'); at++)
            number = *at == ',' ? number : number * 10 + (unsigned long)(*at - '0');
    }
    return number;
}

static void assert_all_is_counted(const char *steps)
{
    int status = run_strictly(steps);
    /* Some systems let no user but root count. */
    if (status && strstr(text_of("stderr"), "perf_event_paranoid"))
        _exit(77);
    if (status)
        print_error("%s: %s", steps, text_of("stderr"));
    assert_int_equal(status, 0);
    assert_in_range(column(3), 1100, 1100 + 2 * STRAY_FAULTS);
}

CASE(a_worker_may_change_its_folder_and_close_its_descriptors)
{
    assert_all_is_counted("mfcdw");
}

CASE(a_process_may_use_every_descriptor)
{
    assert_all_is_counted("mwn");
}

CASE(a_worker_may_drop_root)
{
    assert_all_is_counted("mfuw");
    assert_all_is_counted("mfcuw");
    assert_all_is_counted("fumw");
}

CASE(a_process_may_drop_root_after_its_first_mark)
{
    assert_all_is_counted("muw");
    assert_all_is_counted("mcuw");
}

CASE(a_worker_may_change_its_root)
{
    assert_all_is_counted("mfruw");
    assert_all_is_counted("mrw");
}

CASE(a_worker_that_is_cut_off_fails_strict)
{
    static const char *const ways[] = {"mfcruw", "mfwcr", "fcrw"};
    for (size_t i = 0; i < LENGTH(ways); i++) {
        assert_int_equal(run_strictly(ways[i]), 125);
        assert_contains(text_of("stderr"), "are lost");
    }
}

CASE(a_worker_may_change_its_root_and_drop_root_after_its_first_mark)
{
    assert_all_is_counted("mfrwu");
}

CASE(a_process_that_cannot_save_gives_the_true_reason)
{
    static const char *const ways[][2] = {
        {"mNw", "open files"}, {"Nw", "open files"}, {"mSw", "large"}};
    for (size_t i = 0; i < LENGTH(ways); i++) {
        assert_int_equal(run_strictly(ways[i][0]), 125);
        const char *warning = strstr(text_of("stderr"), "Warning:");
        assert_non_null(warning);
        assert_contains(warning, ways[i][1]);
        assert_null(strstr(warning, "killed"));
        assert_null(strstr(text_of("stderr"), "folder"));
    }
}

CASE(emptying_the_file_of_losses_kills_no_worker)
{
    assert_int_equal(run_strictly("mftcrw"), 125);
    assert_contains(text_of("stderr"), "are lost");
}

CASE(a_mark_after_the_report_fails_strict)
{
    assert_int_equal(run_strictly("lp"), 125);
    assert_contains(text_of("stderr"), "marks came after the report");
}

CASE(every_load_of_a_plugin_is_counted)
{
    assert_int_equal(run_strictly("mpppppppppp"), 0);
    assert_int_equal(column(1), 11);
}

static int print_shared_folder(void *unused)
{
    (void)unused;
    execl(HWTALLY, HWTALLY, "stat", "--regions", "-o", "/dev/null", "sh", "-c",
          "printf %s \"${HWTALLY_COLLECTOR_SHARED%/*}\" >name; ls -ld \"$(cat name)\" >mode",
          (char *)NULL);
    return 126;
}

CASE(the_second_folder_is_hidden_from_others_and_removed)
{
    assert_int_equal(in_child(print_shared_folder, NULL), 0);
    assert_contains(text_of("mode"), getuid() == 0 ? "drwx--x--x" : "drwx------");
    assert_contains(text_of("name"), "/tmp/hwtally-");
    assert_int_equal(access(text_of("name"), F_OK), -1);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        for (const char *step = argv[1]; *step; step++)
            if (!take_step(*step))
                return 1;
        return 0;
    }
    if (!realpath(argv[0], self))
        return 77;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_may_change_its_folder_and_close_its_descriptors),
        cmocka_unit_test(a_process_may_use_every_descriptor),
        cmocka_unit_test(a_worker_may_drop_root),
        cmocka_unit_test(a_process_may_drop_root_after_its_first_mark),
        cmocka_unit_test(a_worker_may_change_its_root),
        cmocka_unit_test(a_worker_that_is_cut_off_fails_strict),
        cmocka_unit_test(a_worker_may_change_its_root_and_drop_root_after_its_first_mark),
        cmocka_unit_test(a_process_that_cannot_save_gives_the_true_reason),
        cmocka_unit_test(emptying_the_file_of_losses_kills_no_worker),
        cmocka_unit_test(a_mark_after_the_report_fails_strict),
        cmocka_unit_test(every_load_of_a_plugin_is_counted),
        cmocka_unit_test(the_second_folder_is_hidden_from_others_and_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
