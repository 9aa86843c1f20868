/* What the guest's tests share. Each helper fails the running test if the library surprises it. */
#ifndef GUEST_MEASURE_H
#define GUEST_MEASURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <hwtally.h>

/* Besides these, the emulated PMU has one counter that counts only cycles. */
#define GENERAL_COUNTERS 6

/* A list that asks for one event many times, valid until the next call. */
const char *copies(size_t count, const char *before, const char *event, const char *after);

/* Opens and starts a handle. On failure it returns the code and leaves nothing open. */
int try_start(hwtally_counters **counters, const char *events, uint32_t flags, uint32_t read_method,
              hwtally_error *err);

hwtally_counters *start(const char *events, uint32_t flags, uint32_t read_method);

/* Checks that events can be neither opened nor started, and that the message includes a text. */
void assert_refused(const char *events, uint32_t flags, int code, const char *mention);

/* Checks that a value is unavailable, with a reason and a remedy. */
void assert_unavailable(const hwtally_value *value);

void assert_read_method(const hwtally_counters *counters, uint32_t read_method);

/* Counts work(turns). values has room for every event of the handle. */
void measure(hwtally_counters *counters, void (*work)(uint64_t), uint64_t turns,
             hwtally_value *values);

/* A counter of instructions that is the test's own. open_meter is a group's set-up. */
int open_meter(void **state);
uint64_t read_meter(void);

/* It sorts the samples. */
uint64_t median_of(uint64_t *samples, size_t count);

#endif
