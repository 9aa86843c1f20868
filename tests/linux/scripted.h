/* What the tests on the scripted kernel add to a measurement. */
#ifndef LINUX_TESTS_SCRIPTED_H
#define LINUX_TESTS_SCRIPTED_H

#include "perf_model.h"
#include "support/measurement.h"

#define DEVICES "/sys/bus/event_source/devices"

/* Every test ends with its handle closed, and fails if the kernel is then left holding anything. */
#define SCRIPTED_TEST(test) cmocka_unit_test_teardown(test, close_and_check_for_leaks)
int close_and_check_for_leaks(void **state);

/* Closes the handle, checks for leaks likewise, and boots a machine. */
void boot(const char *machine);
void boot_as_user(const char *machine, int paranoid);

/* A list of count raw events, r1001,r1002,..., that fit any general counter of x86 or Arm. It lasts
 * until the next call. */
const char *raw_events(unsigned count);
/* In every 10 ns, the thread does 1 of the first of those events, 2 of the second, and so on. */
void do_raw_events(unsigned count, uint64_t ns);

/* The attributes of the one open event of this type; fails the test if there is not exactly one. */
struct perf_event_attr opened_with_type(uint32_t type);

#endif
