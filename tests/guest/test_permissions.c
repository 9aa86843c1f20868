/*
 * test_permissions all|user|none: an ordinary user counts the modes that the argument says the
 * kernel permits, and is told which setting forbids the rest.
 */
#include "measure.h"

#include <string.h>
#include <unistd.h>

#define SETTING "perf_event_paranoid"
#define BOTH_MODES (HWTALLY_MODE_USER | HWTALLY_MODE_KERNEL)
#define CALLS UINT64_C(10000)

/* A system call takes fewer instructions than this in user mode, and more in the kernel. */
#define MODE_DIVIDE UINT64_C(50)

static uint32_t permitted;

static void enter_the_kernel(uint64_t calls)
{
    while (calls--)
        (void)getppid();
}

/* Checks the modes that a value claims, and that its count bears them out. */
static void assert_counts(const char *event, uint32_t modes)
{
    hwtally_value value;
    hwtally_counters *counters = start(event, 0, HWTALLY_READ_AUTO);
    measure(counters, enter_the_kernel, CALLS, &value);
    hwtally_close(counters);

    assert_int_equal(value.status, HWTALLY_EXACT);
    assert_int_equal(value.modes, modes);
    if (modes & HWTALLY_MODE_KERNEL)
        assert_true(value.count > CALLS * MODE_DIVIDE);
    else
        assert_in_range(value.count, CALLS, CALLS * MODE_DIVIDE);
}

static void assert_counts_or_names_the_setting(const char *event, uint32_t modes)
{
    if (modes != 0 && (modes & permitted) == modes)
        assert_counts(event, modes);
    else
        assert_refused(event, 0, HWTALLY_ERR_PERMISSION, SETTING);
}

static void a_bare_name_counts_what_is_permitted(void **state)
{
    (void)state;
    assert_counts_or_names_the_setting("instructions", permitted);
}

static void modifiers_are_strict(void **state)
{
    (void)state;
    assert_counts_or_names_the_setting("instructions:u", HWTALLY_MODE_USER);
    assert_counts_or_names_the_setting("instructions:k", HWTALLY_MODE_KERNEL);
    assert_counts_or_names_the_setting("instructions:uk", BOTH_MODES);
}

static void sleep_briefly(uint64_t times)
{
    while (times--)
        usleep(1000);
}

/* Switches happen in the kernel, so a user-mode counter of them opens and stays at 0. */
static void context_switches_are_never_a_false_zero(void **state)
{
    (void)state;
    hwtally_value values[2];
    hwtally_counters *counters =
        start("context-switches,wall-time", HWTALLY_ALLOW_MISSING, HWTALLY_READ_AUTO);
    measure(counters, sleep_briefly, 20, values);

    if (permitted == BOTH_MODES || values[0].status != HWTALLY_UNAVAILABLE)
        assert_in_range(values[0].count, 20, 30);
    else
        assert_unavailable(&values[0]);
    hwtally_close(counters);
}

int main(int argc, char **argv)
{
    if (argc != 2 || geteuid() == 0)
        return 2;
    if (strcmp(argv[1], "all") == 0)
        permitted = BOTH_MODES;
    else if (strcmp(argv[1], "user") == 0)
        permitted = HWTALLY_MODE_USER;

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bare_name_counts_what_is_permitted),
        cmocka_unit_test(modifiers_are_strict),
        cmocka_unit_test(context_switches_are_never_a_false_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
