/* What another tool sees of the kernel afterwards, where the model's own summary does not show it.
 */
#include "mac.h"

#include <sys/sysctl.h>

static size_t counts_per_thread(void)
{
    uint64_t words[XNU_MAX_COUNTERS];
    uint32_t self = 0;
    size_t size = sizeof words;
    /* The first read only asks for a buffer, which comes with the next switch. */
    sysctlbyname("kpc.thread_counters", words, &size, &self, sizeof self);
    xnu_block();
    size = sizeof words;
    assert_int_equal(sysctlbyname("kpc.thread_counters", words, &size, &self, sizeof self), 0);
    return size / sizeof *words;
}

/* The power manager keeps three of the eight, so this tool has two fixed counters and five more. */
TEST(a_tool_that_never_forced_the_counters_carries_on_as_before)
{
    boot("m1,other-counting=3,other-thread-counting=3");
    assert_int_equal(counts_per_thread(), 7);
    assert_measures(BASIC_EVENTS);
    assert_int_equal(state_now().counting, 3);
    assert_int_equal(counts_per_thread(), 7);
    assert_tidy();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tool_that_never_forced_the_counters_carries_on_as_before),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
