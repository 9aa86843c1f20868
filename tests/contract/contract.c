/* Runs the suite on every rig, or on the one that is named as an argument. */
#include "contract.h"

#include <stdio.h>
#include <string.h>

enum { SKIPPED = 77 };

rig_description rig;
size_t event_count;
char all_events[RIG_MAX_EVENTS * 32];

int boot_rig(void **state)
{
    (void)state;
    close_handle();
    return rig_boot() ? 0 : -1;
}

int release_rig(void **state)
{
    (void)state;
    close_handle();
    rig_assert_released();
    return 0;
}

void check_worth(const hwtally_value *value, const rig_event *event, unsigned units,
                 const char *file, int line)
{
    uint64_t count = event->per_unit * units;
    uint64_t least = event->slack ? count - count / 100 : count;
    check_between(value, rig.status, least, count + event->slack, file, line);
    check_coverage(value, 1, file, line);
}

void check_all_worth(const hwtally_value *array, unsigned units, const char *file, int line)
{
    for (size_t i = 0; i < event_count; i++)
        check_worth(&array[i], &rig.events[i], units, file, line);
}

void assert_still_counts(void)
{
    assert_int_equal(hwtally_read(counters, &before), HWTALLY_OK);
    rig_work(1);
    end();
    assert_all_worth(values, 1);
}

const hwtally_options *rig_options_with(uint32_t flags, uint32_t scope)
{
    static hwtally_options options;
    options = rig.options;
    options.flags |= flags;
    options.scope = scope;
    return &options;
}

static void list_events(void)
{
    size_t length = 0;
    for (event_count = 0; event_count < RIG_MAX_EVENTS && rig.events[event_count].name;
         event_count++)
        length += (size_t)snprintf(all_events + length, sizeof all_events - length, "%s%s",
                                   length ? "," : "", rig.events[event_count].name);
}

int main(int argc, char **argv)
{
    unsigned passed = 0, failed = 0;
    for (size_t i = 0; rig_describe(i, &rig); i++) {
        if (argc > 1 && strcmp(argv[1], rig.name) != 0)
            continue;
        rig.options.size = sizeof rig.options;
        rig.status = rig.status ? rig.status : HWTALLY_EXACT;
        list_events();
        if (!rig_boot()) {
            print_message("Rig %s: SKIPPED, as this host cannot be that machine\n", rig.name);
            continue;
        }
        print_message("Rig %s: counting %s\n", rig.name, all_events);
        if (run_lifecycle_tests() + run_snapshot_tests() + run_guard_tests() +
            run_request_tests()) {
            print_error("Rig %s: FAILED\n", rig.name);
            failed++;
        } else {
            passed++;
        }
    }
    print_message("%u rigs passed, %u failed\n", passed, failed);
    return failed ? 1 : passed ? 0 : SKIPPED;
}
