/* macOS keeps faults for a process, which is the thread until there is a second one. */
#include "mac.h"

#include "support/workloads.h"

#include <string.h>

enum { PAGES = 1000, SLACK = 450 };

static void *take_faults(void *unused)
{
    fresh_pages pages = map_fresh_pages(PAGES);
    touch_pages(&pages);
    unmap_pages(&pages);
    return unused;
}

TEST(the_only_threads_faults_are_exact)
{
    FOR_EACH (machine, "m1,user", "guest,user", "intel") {
        boot("%s", *machine);
        begin("page-faults", NULL);
        take_faults(NULL);
        end();
        assert_int_equal(values[0].status, HWTALLY_EXACT);
        assert_in_range(values[0].count, PAGES, PAGES + SLACK);
    }
}

TEST(with_a_second_thread_they_are_estimated_from_then_on)
{
    boot("m1,user");
    begin("page-faults,major-faults", NULL);
    in_thread(take_faults, NULL);
    end();
    assert_int_equal(values[0].status, HWTALLY_ESTIMATED);
    assert_non_null(strstr(values[0].reason, "other threads"));
    begin("page-faults", NULL);
    take_faults(NULL);
    end();
    assert_int_equal(values[0].status, HWTALLY_ESTIMATED);
    begin("page-faults", OPTIONS(.scope = HWTALLY_SCOPE_PROCESS));
    take_faults(NULL);
    end();
    assert_int_equal(values[0].status, HWTALLY_EXACT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_only_threads_faults_are_exact),
        cmocka_unit_test(with_a_second_thread_they_are_estimated_from_then_on),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
