/* The limits of docs/limits.md that only a caller of the library meets. */
#include "support/measurement.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static char *repeated(const char *piece, size_t count, const char *last)
{
    char *text = malloc(strlen(piece) * count + strlen(last) + 1), *at = text;
    assert_non_null(text);
    for (size_t i = 0; i < count; i++)
        at = stpcpy(at, piece);
    stpcpy(at, last);
    return text;
}

TEST(a_handle_takes_64_events)
{
    char *list = repeated("wall-time,", 64, "wall-time");
    assert_fails(try_begin(list, NULL), HWTALLY_ERR_LIMIT, "more than 64 events");
    begin(strchr(list, ',') + 1, NULL);
    end();
    assert_int_equal(hwtally_event_count(counters), 64);
    assert_exact(values[63], values[0].count);
    close_handle();
    free(list);
}

TEST(lists_of_megabytes_are_refused)
{
    static const char *const pieces[] = {"a", "cycles,", "{", "a/", "(", "m=(", "m=1+", "["};
    for (size_t i = 0; i < LENGTH(pieces); i++) {
        char *list = repeated(pieces[i], 1 << 20, "a");
        hwtally_metrics *metrics;
        int code = try_begin(list, NULL);
        assert_true(code == HWTALLY_ERR_LIMIT || code == HWTALLY_ERR_SYNTAX);
        assert_explained(code);
        code = hwtally_metrics_open(&metrics, list, NULL, &err);
        assert_true(code == HWTALLY_ERR_LIMIT || code == HWTALLY_ERR_SYNTAX);
        assert_explained(code);
        free(list);
    }
}

TEST(metrics_take_4096_events_between_them)
{
    static char list[65536];
    size_t length = 0;
    for (unsigned i = 0; i < 4096; i++) {
        if (i % 32 == 0)
            length += (size_t)snprintf(list + length, 16, "%sm%u=0", i ? "," : "", i);
        length += (size_t)snprintf(list + length, 16, "+e%u", i);
    }
    hwtally_metrics *metrics;
    assert_ok(hwtally_metrics_open(&metrics, list, NULL, &err));
    assert_int_equal(hwtally_metrics_count(metrics), 128);
    assert_string_equal(strrchr(hwtally_metrics_events(metrics), ','), ",e4095");
    hwtally_metrics_close(metrics);
    stpcpy(list + length, "+e4096");
    assert_fails(hwtally_metrics_open(&metrics, list, NULL, &err), HWTALLY_ERR_LIMIT,
                 "more than 4096 events");
}

TEST(an_endless_database_is_refused)
{
    hwtally_catalog *catalog;
    assert_fails(hwtally_catalog_open(&catalog, OPTIONS(.database_path = "/dev/zero"), &err),
                 HWTALLY_ERR_DATABASE, "larger than 16 MiB");
}

/* Sanitizers reserve terabytes and are slow, and macOS does not cap address space. */
static int cap_resources(void **state)
{
    (void)state;
#if defined(IS_SANITIZED) || defined(IS_MAC)
    return 0;
#else
    return setrlimit(RLIMIT_CPU, &(struct rlimit){10, 10}) ||
           setrlimit(RLIMIT_AS, &(struct rlimit){256 << 20, 256 << 20});
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_handle_takes_64_events),
        cmocka_unit_test(lists_of_megabytes_are_refused),
        cmocka_unit_test(metrics_take_4096_events_between_them),
        cmocka_unit_test(an_endless_database_is_refused),
    };
    return cmocka_run_group_tests(tests, cap_resources, NULL) != 0;
}
