/* What the files of the contract suite share. */
#ifndef CONTRACT_CONTRACT_H
#define CONTRACT_CONTRACT_H

#include "rig.h"

extern rig_description rig;
extern size_t event_count;
extern char all_events[]; /* the rig's events, as a list */

/* Each runs one file's tests, and returns the number that failed. */
int run_guard_tests(void);
int run_lifecycle_tests(void);
int run_request_tests(void);
int run_snapshot_tests(void);

/* Every test gets a fresh machine, and must leave it as it was. */
#define CONTRACT_TEST(test) cmocka_unit_test_setup_teardown(test, boot_rig, release_rig)
int boot_rig(void **state);
int release_rig(void **state);

/* The value is exact, and is what this much work makes of the event. */
#define assert_worth(value, event, units) check_worth(&(value), event, units, __FILE__, __LINE__)
/* The same for an array with a value for each of all_events. */
#define assert_all_worth(array, units) check_all_worth(array, units, __FILE__, __LINE__)

void check_worth(const hwtally_value *value, const rig_event *event, unsigned units,
                 const char *file, int line);
void check_all_worth(const hwtally_value *array, unsigned units, const char *file, int line);

/* Takes two snapshots around some work, on the running handle for all_events, and checks them. */
void assert_still_counts(void);

/* The rig's options, with these flags or this scope. They last until the next call. */
const hwtally_options *rig_options_with(uint32_t flags, uint32_t scope);

/* Under the simulator the clock includes Valgrind's time. */
static inline uint32_t clock_status(void)
{
    return rig.status == HWTALLY_SIMULATED ? HWTALLY_ESTIMATED : HWTALLY_EXACT;
}

#endif
