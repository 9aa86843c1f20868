/* A model Mac for each test, and a workload whose counts are known. */
#ifndef TESTS_APPLE_MAC_H
#define TESTS_APPLE_MAC_H

#include "support/measurement.h"

#include <xnu_model.h>

#define FOR_EACH(item, ...) \
    for (const char *const *item = (const char *const[]){__VA_ARGS__, NULL}; *item; item++)

/* Both generations of kpc, on both architectures. */
#define EACH_KERNEL "m1", "m4,gen=B", "intel", "intel,gen=B"

/* These fit the counters together on every chip. */
#define BASIC_EVENTS "cycles,instructions,branches,branch-misses"

/* Closes the global handle, boots the spec that the format gives, and notes its state. */
__attribute__((format(printf, 1, 2))) void boot(const char *format, ...);
__attribute__((format(printf, 1, 2))) void set(const char *format, ...);

/* For cmocka, after the last test. */
int shut_down(void **state);

/* A file of the machine's. The text is valid until the next call. */
const char *on_mac(const char *name);

struct xnu_state state_now(void);
void note_state(void);
bool is_as_noted(void);

/* The state is as noted, the lock file is gone, and none of the model's rules was broken. */
#define assert_tidy() check_tidy(__FILE__, __LINE__)
void check_tidy(const char *file, int line);

/* Does a different number of each portable event, and of the events that resemble them. */
void work(uint64_t rounds);

/* What one round of work does of a portable event. */
uint64_t per_round(const char *name);

/* Each of the handle's events has exactly its count for so many rounds. */
#define assert_rounds(handle, values, rounds) \
    check_rounds(handle, values, rounds, __FILE__, __LINE__)
void check_rounds(const hwtally_counters *handle, const hwtally_value *found, uint64_t rounds,
                  const char *file, int line);

/* Does some work, which a running handle must count exactly. Any thread may use this. */
#define assert_counts(handle) check_counts(handle, __FILE__, __LINE__)
void check_counts(hwtally_counters *handle, const char *file, int line);

/* The same with a handle of its own, from open to close. */
#define assert_measures(events) check_measures(events, __FILE__, __LINE__)
void check_measures(const char *events, const char *file, int line);

/*
 * Measures a round of work while something is made to fail, and returns the first error. Whatever
 * fails must be explained, and whatever count is given must be right.
 */
int measure_despite_faults(const char *events, const hwtally_options *options);

/* Rises if a descriptor leaks. */
int lowest_free_descriptor(void);

#endif
