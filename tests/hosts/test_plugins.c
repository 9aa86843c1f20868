/* Plug-ins that each hold a copy of the library. */
#include "host.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define SAVED(name) count_in_files("out*.json", "\"path\": [\"" name "\"]")

/* The loader takes two names of one file for one plug-in. */
static void mark_in_new_copy(const char *name)
{
    char path[32];
    snprintf(path, sizeof path, "./%s.so", name);
    int from = open(PLUGIN, O_RDONLY), to = open(path, O_WRONLY | O_CREAT, 0700);
    while (sendfile(to, from, NULL, 1 << 30) > 0)
        continue;
    close(from);
    close(to);
    mark_in_plugin(path, name);
}

static void mark_in_four_copies(void)
{
    mark_faults("program", 1);
    mark_in_new_copy("a");
    mark_in_new_copy("b");
    /* That takes away the locks by which the copies tell which names are taken. */
    close_descriptors();
    mark_in_new_copy("c");
}

CASE(every_copy_saves_its_regions)
{
    setenv("HWTALLY_JSON", "out.json", 1);
    assert_string_equal(run_program(mark_in_four_copies), "");
    assert_true(SAVED("program") == 1 && SAVED("a") == 1 && SAVED("b") == 1 && SAVED("c") == 1);
}

static void load_and_unload(void)
{
    assert_int_equal(dlclose(mark_in_plugin(PLUGIN, "job")), 0);
}

static void load_ten_times(void)
{
    for (int i = 0; i < 10; i++)
        load_and_unload();
}

CASE(every_load_saves_its_regions)
{
    setenv("HWTALLY_JSON", "out.json", 1);
    assert_string_equal(run_program(load_ten_times), "");
    assert_int_equal(count_in_files("out*.json", "\"path\": [\"job\"]"), 10);
}

CASE(a_mark_in_a_plugins_destructor_is_counted)
{
    setenv("HWTALLY_JSON", "out.json", 1);
    setenv("MARK_IN_DESTRUCTOR", "1", 1);
    assert_string_equal(run_program(load_and_unload), "");
    assert_int_equal(SAVED("destructor"), 1);
}

CASE(a_mark_after_a_plugins_report_is_said)
{
    setenv("HWTALLY_JSON", "out.json", 1);
    setenv("MARK_LAST", "1", 1);
    run_program(load_and_unload);
    assert_int_equal(SAVED("job"), 1);
    assert_contains(text_of("out.json"), "marks came after the report");
    assert_contains(text_of("out.json"), "\"partial\"");
}

static void load_and_unload_with_no_mark(void)
{
    assert_int_equal(dlclose(dlopen(PLUGIN, RTLD_NOW)), 0);
}

CASE(even_if_it_is_the_plugins_first)
{
    setenv("HWTALLY_EVENTS", "wall-time", 1);
    setenv("MARK_LAST", "1", 1);
    assert_contains(run_program(load_and_unload_with_no_mark), "marks came after the report");
}

CASE(an_earlier_runs_file_is_still_replaced)
{
    setenv("HWTALLY_JSON", "out.json", 1);
    run_program(load_and_unload);
    run_program(load_and_unload);
    assert_int_equal(SAVED("job"), 1);
}

static void load_after_a_run_with_this_pid(void)
{
    FILE *old = fopen("out.json", "w");
    fprintf(old, "{\"pid\": %ld, \"calls\": 1}", (long)getpid());
    fclose(old);
    const struct timespec long_ago[2] = {{1000, 0}, {1000, 0}};
    assert_int_equal(utimensat(AT_FDCWD, "out.json", long_ago, 0), 0);
    load_and_unload();
}

CASE(even_if_that_run_had_the_same_pid)
{
    setenv("HWTALLY_JSON", "out.json", 1);
    run_program(load_after_a_run_with_this_pid);
    assert_contains(text_of("out.json"), "\"job\"");
}

static void mark_save_and_mark(void)
{
    mark_faults("early", 1);
    assert_ok(hwtally_regions_save("out.json", &err));
    mark_faults("late", 1);
}

CASE(the_report_at_exit_replaces_the_programs_own_save)
{
    setenv("HWTALLY_JSON", "out.json", 1);
    run_program(mark_save_and_mark);
    assert_contains(text_of("out.json"), "\"late\"");
}

static pthread_barrier_t turn;
static void *loaded;

static void *mark_when_told(void *unused)
{
    for (;;) {
        pthread_barrier_wait(&turn);
        loaded = mark_in_plugin(PLUGIN, "job");
        pthread_barrier_wait(&turn);
    }
    return unused;
}

static void use_on_two_threads_and_unload(int times)
{
    while (times--) {
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
        load_and_unload();
        assert_int_equal(dlclose(loaded), 0);
    }
}

static long mapped_pages(void)
{
    return strtol(text_of("/proc/self/statm"), NULL, 10);
}

CASE(unloading_leaves_nothing_behind)
{
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 233
    enum { LOADS = 20 };
    pthread_t thread;
    setenv("HWTALLY_JSON", "out.json", 1);
    pthread_barrier_init(&turn, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, mark_when_told, NULL), 0);
    pthread_detach(thread);
    size_t descriptors = list_descriptors(NULL, 0);
    /* The allocator's caches fill first. */
    use_on_two_threads_and_unload(LOADS);
    long pages = mapped_pages();
    size_t heap = mallinfo2().uordblks;
    use_on_two_threads_and_unload(LOADS);
    assert_int_equal(list_descriptors(NULL, 0), descriptors);
    /* A sanitizer has its own allocator, and keeps what is freed for a while. */
    if (!IS_SANITIZED) {
        assert_true(mallinfo2().uordblks < heap + (size_t)LOADS * 512);
        assert_true(mapped_pages() < pages + LOADS);
    }
    assert_int_equal(SAVED("job"), 2 * LOADS);
#else
    _exit(77);
#endif
}

static void *mark_for_ever(void *unused)
{
    void (*mark)(const char *name);
    *(void **)&mark = dlsym(loaded, "plugin_mark");
    mark("job");
    pthread_barrier_wait(&turn);
    for (;;)
        mark("job");
    return unused;
}

static void exit_while_threads_mark(void)
{
    pthread_t thread;
    loaded = mark_in_plugin(PLUGIN, "job");
    pthread_barrier_init(&turn, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, mark_for_ever, NULL), 0);
    pthread_detach(thread);
    pthread_barrier_wait(&turn);
}

CASE(exit_frees_nothing_that_other_threads_are_using)
{
    setenv("HWTALLY_EVENTS", "task-clock", 1);
    for (int i = 0; i < 10; i++)
        assert_contains(run_program(exit_while_threads_mark), "  job ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_copy_saves_its_regions),
        cmocka_unit_test(every_load_saves_its_regions),
        cmocka_unit_test(a_mark_in_a_plugins_destructor_is_counted),
        cmocka_unit_test(a_mark_after_a_plugins_report_is_said),
        cmocka_unit_test(even_if_it_is_the_plugins_first),
        cmocka_unit_test(an_earlier_runs_file_is_still_replaced),
        cmocka_unit_test(even_if_that_run_had_the_same_pid),
        cmocka_unit_test(the_report_at_exit_replaces_the_programs_own_save),
        cmocka_unit_test(unloading_leaves_nothing_behind),
        cmocka_unit_test(exit_frees_nothing_that_other_threads_are_using),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
