/* A child that counts on its parent's lease, as under `hwtally stat --regions`. */
#include "apple/lease.h"
#include "mac.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns the variable's value, which is valid until the next call. */
static char *lend(const char *events)
{
    static char variable[HWT_LEASE_TEXT_SIZE];
    hwt_lease_export loan;
    boot("m4");
    begin(events, NULL);
    hwt_lease_describe(&loan);
    hwt_lease_export_format(&loan, variable);
    return strchr(variable, '=') + 1;
}

static int borrow(void *value)
{
    setenv(HWT_LEASE_VARIABLE, value, 1);
    assert_fails(try_begin("branches,l1i-misses", NULL), HWTALLY_ERR_CONFLICT, "hwtally stat");
    assert_measures("branches");
    return 0;
}

TEST(a_child_may_count_only_what_was_lent)
{
    assert_int_equal(in_child(borrow, lend(BASIC_EVENTS)), 0);
    assert_counts(counters);
    close_handle();
    assert_tidy();
}

static int find_counters_busy(void *value)
{
    setenv(HWT_LEASE_VARIABLE, value, 1);
    assert_fails(try_begin("branches", NULL), HWTALLY_ERR_BUSY, "holds the counters");
    return 0;
}

TEST(a_damaged_loan_lends_nothing)
{
    char *value = lend(BASIC_EVENTS);
    value[strlen(value) - 1] = '\0';
    assert_int_equal(in_child(find_counters_busy, value), 0);

    /* It is whole, but has one counter more than there is room for. */
    char wide[HWT_LEASE_TEXT_SIZE];
    char *end = wide + snprintf(wide, sizeof wide, "%x,2,1f,", (unsigned)getpid());
    for (int i = 0; i < 0x1f; i++)
        end = stpcpy(end, "0,0,0,");
    assert_int_equal(in_child(find_counters_busy, wide), 0);
    assert_counts(counters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_may_count_only_what_was_lent),
        cmocka_unit_test(a_damaged_loan_lends_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
