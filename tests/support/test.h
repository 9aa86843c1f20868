/* What every C test includes. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Tests take a Mac's branches on the model too. */
#if defined(__APPLE__) || defined(MAC_ON_MODEL)
#define IS_MAC 1
#endif
#include <hwtally.h>

/* cmocka's failures leave by longjmp, which the static analyser cannot see. */
#ifdef __clang_analyzer__
#include <stdlib.h>
#undef assert_non_null
#undef assert_true
#undef skip
#define assert_non_null(pointer) ((pointer) ? (void)0 : abort())
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define skip() abort()
#endif

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* A test with no use for cmocka's state. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* Pass &err to the call, so that a failure can say why: assert_ok(hwtally_start(c, &err)). */
extern _Thread_local hwtally_error err;
#define assert_ok(call) check_code(call, HWTALLY_OK, NULL, __FILE__, __LINE__)

/* The call fails with this code, a remedy, and a cause or remedy that holds the text. */
#define assert_fails(call, code, text) \
    (err = (hwtally_error){0}, check_code(call, code, text, __FILE__, __LINE__))

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

/* The value is exact, with this count. */
#define assert_exact(value, expected) check_exact(&(value), expected, __FILE__, __LINE__)

/* The value is unavailable, with a remedy, and a reason that holds the text. */
#define assert_unavailable(value, text) check_unavailable(&(value), text, __FILE__, __LINE__)

void check_code(int code, int expected, const char *text, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);
void check_exact(const hwtally_value *value, uint64_t expected, const char *file, int line);
void check_unavailable(const hwtally_value *value, const char *text, const char *file, int line);

/* Opens and starts a handle. options may be NULL. */
hwtally_counters *started(const char *events, const hwtally_options *options);

hwtally_options with_flags(uint32_t flags);
hwtally_event_info described(const hwtally_counters *counters, size_t index);

/* Runs body in a forked child, and returns its exit status, or 128 plus its signal. An
 * assertion that fails there aborts the child. */
int in_child(int (*body)(void *), void *argument);

/* Runs body in a new thread, and waits for it. */
void in_thread(void *(*body)(void *), void *argument);

/* A repeatable sequence; the state is the seed. */
uint32_t next_random(uint64_t *state);

#endif
