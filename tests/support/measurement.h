/*
 * One handle and the steps of a measurement:
 *
 *     begin("cycles", OPTIONS(.flags = HWTALLY_ALLOW_MULTIPLEX));
 *     ... work ...
 *     end();
 *     assert_exact(values[0], 820);
 *
 * The handle is global so that it can be closed after a test that failed half-way.
 */
#ifndef TESTS_SUPPORT_MEASUREMENT_H
#define TESTS_SUPPORT_MEASUREMENT_H

#include "support/test.h"

extern hwtally_counters *counters;
extern hwtally_snapshot before, after;
extern hwtally_value values[HWTALLY_MAX_EVENTS];

#define OPTIONS(...) (&(hwtally_options){.size = sizeof(hwtally_options), __VA_ARGS__})

enum { BOTH_MODES = HWTALLY_MODE_USER | HWTALLY_MODE_KERNEL };

/* Closes any earlier handle, then opens, starts and takes the first snapshot. Fills in err. */
int try_begin(const char *events, const hwtally_options *options);
/* Takes the second snapshot, and fills in values or err. */
int try_end(void);
void close_handle(void);

/* These are macros so that a failure names the line of the test. */
#define begin(events, options) assert_ok(try_begin(events, options))
#define end() assert_ok(try_end())

/* Whatever the code, err explains it. */
#define assert_explained(code) check_code(code, code, NULL, __FILE__, __LINE__)

/* The value has this status and count, and a reason and a remedy unless it is exact. */
#define assert_value(value, status, count) assert_between(value, status, count, count)
#define assert_between(value, status, least, most) \
    check_between(&(value), status, least, most, __FILE__, __LINE__)

#define assert_coverage(value, share) check_coverage(&(value), share, __FILE__, __LINE__)

void check_between(const hwtally_value *value, uint32_t status, uint64_t least, uint64_t most,
                   const char *file, int line);

void check_coverage(const hwtally_value *value, double share, const char *file, int line);

#endif
