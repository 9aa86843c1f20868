/* A benchmark whose set-up closes every descriptor and changes the folder. */
#include "host.h"

#include <sys/stat.h>
#include <unistd.h>

static void *become_a_daemon(int64_t parameter)
{
    (void)parameter;
    close_descriptors();
    assert_int_equal(mkdir("elsewhere", 0700) || chdir("elsewhere"), 0);
    return NULL;
}

static void fault(hwtally_bench *bench)
{
    HWTALLY_BENCH_LOOP (bench)
        make_faults(10);
}
HWTALLY_BENCHMARK(fault, .set_up = become_a_daemon);

CASE(it_is_counted_and_saved_where_it_was_asked_to_be)
{
    char *arguments[] = {"bench",      "-e", "page-faults", "-r",       "6",
                         "--run-time", "1",  "--json",      "out.json", NULL};
    need_perf_event();
    assert_int_equal(hwtally_bench_main((int)LENGTH(arguments) - 1, arguments), 0);
    assert_null(text_of("out.json"));
    assert_int_equal(count_in_files("../out.json", "{\"name\": \"page-faults\""), 1);
    assert_int_equal(count_in_files("../out.json", "\"unavailable\""), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_counted_and_saved_where_it_was_asked_to_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
