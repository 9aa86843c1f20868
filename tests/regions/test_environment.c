/* Regions switched on by the environment, and reported at exit. */
#include "case.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void mark(const char *name)
{
    hwtally_begin(name);
    hwtally_end(name);
}

static void parse(void)
{
    mark("parse");
}

/* The text of the one file that matches. */
static const char *only_file(const char *pattern)
{
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    const char *text = text_of(found.gl_pathv[0]);
    globfree(&found);
    return text;
}

CASE(nothing_is_printed_unasked)
{
    setenv("HWTALLY_EVENTS", "", 1);
    assert_string_equal(run_program(parse), "");
}

CASE(events_alone_give_a_table)
{
    setenv("HWTALLY_EVENTS", "page-faults", 1);
    assert_contains(run_program(parse), "total  calls  threads  page-faults\n  parse      1 ");
}

static void parse_elsewhere(void)
{
    char expected[512], host[256] = "";
    gethostname(host, sizeof host - 1);
    snprintf(expected, sizeof expected, "%ld.%s.7.json", (long)getpid(), host);
    assert_int_equal(symlink(expected, "expected"), 0);
    parse();
    assert_int_equal(mkdir("elsewhere", 0700) || chdir("elsewhere"), 0);
}

CASE(a_file_alone_gets_the_default_events)
{
    setenv("HWTALLY_JSON", "%p.%h.%r.json", 1);
    setenv("OMPI_COMM_WORLD_RANK", "7", 1);
    assert_string_equal(run_program(parse_elsewhere), "");
    assert_contains(text_of("expected"), "\"path\": [\"parse\"]");
    assert_contains(text_of("expected"), "{\"name\": \"task-clock\"");
}

static void finish_twice_and_leave(void)
{
    parse();
    hwtally_regions_finish();
    hwtally_regions_finish();
    _exit(0);
}

CASE(finishing_reports_once_for_a_program_that_skips_exit)
{
    setenv("HWTALLY_EVENTS", "page-faults", 1);
    const char *table = strstr(run_program(finish_twice_and_leave), "\n  parse      1 ");
    assert_non_null(table);
    assert_null(strstr(table, "Regions"));
}

CASE(a_file_that_cannot_be_written_gives_way_to_the_table)
{
    setenv("HWTALLY_JSON", "no/folder.json", 1);
    const char *printed = run_program(parse);
    assert_contains(printed, "no/folder.json");
    assert_contains(printed, "  parse ");
}

static void only_ask(void)
{
    assert_false(hwtally_regions_are_enabled());
}

CASE(a_bad_event_is_reported_and_not_replaced)
{
    setenv("HWTALLY_EVENTS", "page-faults,cylces", 1);
    assert_contains(run_program(only_ask), "unknown event 'cylces'");
    setenv("HWTALLY_JSON", "out.json", 1);
    assert_contains(run_program(parse), "unknown event 'cylces'");
    assert_contains(text_of("out.json"), "unknown event 'cylces'");
    assert_null(strstr(text_of("out.json"), "parse"));
}

static atomic_bool has_begun;

static void *stay_in_a_region(void *unused)
{
    hwtally_begin("worker");
    has_begun = true;
    pause();
    return unused;
}

static void leave_regions_open(void)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, stay_in_a_region, NULL), 0);
    pthread_detach(thread);
    while (!has_begun)
        sched_yield();
    hwtally_begin("main");
}

CASE(regions_left_open_at_exit_are_reported)
{
    setenv("HWTALLY_EVENTS", "wall-time", 1);
    const char *printed = run_program(leave_regions_open);
    assert_contains(printed, "'main' was still open when the program ended");
    assert_contains(printed, "'worker' was still open, on another thread");
}

static void clean_up(void)
{
    mark("clean-up");
}

static void parse_and_clean_up(void)
{
    atexit(clean_up);
    parse();
}

CASE(regions_in_exit_handlers_are_in_the_report)
{
    setenv("HWTALLY_EVENTS", "wall-time", 1);
    assert_contains(run_program(parse_and_clean_up), "  clean-up ");
}

static bool marks_in_destructor;

__attribute__((destructor)) static void flush(void)
{
    if (marks_in_destructor)
        mark("flush");
}

static void parse_and_flush(void)
{
    marks_in_destructor = true;
    parse();
}

CASE(a_mark_in_a_destructor_is_counted_or_said)
{
    setenv("HWTALLY_EVENTS", "wall-time", 1);
    const char *printed = run_program(parse_and_flush);
#ifdef __APPLE__ /* where the order of destructors is the linker's */
    if (strstr(printed, "marks came after the report"))
        return;
#endif
    assert_contains(printed, "  flush ");
}

static int mark_and_exit(void *name)
{
    if (name)
        mark(name);
    exit(0);
}

static void fork_twice(void)
{
    parse();
    assert_int_equal(in_child(mark_and_exit, NULL), 0);
    assert_int_equal(in_child(mark_and_exit, "child"), 0);
}

CASE(a_child_writes_a_file_of_its_own)
{
    setenv("HWTALLY_JSON", "out.json", 1);
    run_program(fork_twice);
    assert_contains(text_of("out.json"), "\"parse\"");
    assert_null(strstr(text_of("out.json"), "\"child\""));
    assert_contains(only_file("out.*.json"), "\"child\"");
    assert_null(strstr(only_file("out.*.json"), "\"parse\""));
}

static void *mark_in_plugin(void *unused)
{
    void *plugin = dlopen(PLUGIN, RTLD_NOW);
    assert_non_null(plugin);
    void (*run)(void);
    *(void **)&run = dlsym(plugin, "run_plugin");
    run();
    dlclose(plugin);
    return unused;
}

static void outlive_a_plugin(void)
{
    in_thread(mark_in_plugin, NULL);
}

CASE(a_thread_may_outlive_a_plugin_that_holds_the_library)
{
    setenv("HWTALLY_EVENTS", "wall-time", 1);
    assert_contains(run_program(outlive_a_plugin), "  plug-in ");
}

enum { IS_OFF = 10, IS_ON, IS_ON_DESPITE_SET_UID };

static char own_path[4096];

static int run_copy(void *unused)
{
    (void)unused;
    execl("./copy", "copy", "are regions on?", (char *)NULL);
    return 77;
}

CASE(a_set_uid_program_ignores_the_environment)
{
    enum { NOBODY = 65534 };
    char block[65536];
    int from = open(own_path, O_RDONLY), to = open("copy", O_WRONLY | O_CREAT, 0755);
    for (ssize_t size; (size = read(from, block, sizeof block)) > 0;)
        assert_int_equal(write(to, block, (size_t)size), size);
    close(to);
    setenv("HWTALLY_EVENTS", "wall-time", 1);
    int plain = in_child(run_copy, NULL);
    if (plain == 77 || IS_SANITIZED || chown("copy", NOBODY, NOBODY) || chmod("copy", 04755))
        _exit(77);
    assert_int_equal(plain, IS_ON);
    int status = in_child(run_copy, NULL);
    if (status == IS_ON) /* The file system is mounted nosuid. */
        _exit(77);
    assert_int_equal(status, IS_OFF);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        _exit(!hwtally_regions_are_enabled() ? IS_OFF
              : getuid() == geteuid()        ? IS_ON
                                             : IS_ON_DESPITE_SET_UID);
    if (!realpath(argv[0], own_path))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_printed_unasked),
        cmocka_unit_test(events_alone_give_a_table),
        cmocka_unit_test(a_file_alone_gets_the_default_events),
        cmocka_unit_test(finishing_reports_once_for_a_program_that_skips_exit),
        cmocka_unit_test(a_file_that_cannot_be_written_gives_way_to_the_table),
        cmocka_unit_test(a_bad_event_is_reported_and_not_replaced),
        cmocka_unit_test(regions_left_open_at_exit_are_reported),
        cmocka_unit_test(regions_in_exit_handlers_are_in_the_report),
        cmocka_unit_test(a_mark_in_a_destructor_is_counted_or_said),
        cmocka_unit_test(a_child_writes_a_file_of_its_own),
        cmocka_unit_test(a_thread_may_outlive_a_plugin_that_holds_the_library),
        cmocka_unit_test(a_set_uid_program_ignores_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
