/* Regions are switched on once in a process, so each case runs in a child of its own. */
#ifndef TESTS_REGIONS_CASE_H
#define TESTS_REGIONS_CASE_H

#include "results/results.h"
#include "support/test.h"

#define CASE(name)                 \
    static void name##_body(void); \
    TEST(name)                     \
    {                              \
        run_case(name##_body);     \
    }                              \
    static void name##_body(void)

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED 1
#elif defined(__has_feature)
#define IS_SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define IS_SANITIZED 0
#endif

/* The body starts in an empty folder, which is deleted afterwards. It skips with _exit(77): in a
 * child, cmocka's skip() would pass. */
void run_case(void (*body)(void));

/* Runs body as a program would: to its exit handlers. Gives what it wrote to standard error. */
const char *run_program(void (*body)(void));

/* Valid until the next call. NULL if there is no such file. */
const char *text_of(const char *path);

void enable(const char *events);

/* Runs body in so many threads at once, numbered from 0, and waits for them all. */
void in_threads(size_t count, void (*body)(size_t number));

/* Takes a fresh report, at which the rest look. */
const hwt_results *take_report(void);

/* By its path, as in "outer > inner". */
const hwt_measurement *region(const char *path);
const hwt_tally *tally_of(const hwt_measurement *measurement, const char *event);
const hwtally_metric *metric_of(const hwt_measurement *measurement, const char *name);
bool has_warning(const char *part);

#define assert_tally(measurement, event, total, self) \
    check_tally(measurement, event, total, self, __FILE__, __LINE__)
void check_tally(const hwt_measurement *measurement, const char *event, uint64_t total,
                 uint64_t self, const char *file, int line);

/* In instructions. */
#define assert_region(path, call_count, total, self)    \
    (assert_int_equal(region(path)->calls, call_count), \
     assert_tally(region(path), "instructions", total, self))

#endif
