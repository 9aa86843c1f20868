#include "scripted.h"

#include <stdio.h>

enum { FIRST_RAW_CODE = 0x1001 };

static bool booted;

int close_and_check_for_leaks(void **state)
{
    (void)state;
    close_handle();
    if (!booted)
        return 0;
    booted = false;
    perf_model_usage left = perf_model_used();
    if (left.descriptors == 0 && left.mappings == 0)
        return 0;
    print_error("%u descriptors and %u mappings are left\n", left.descriptors, left.mappings);
    return -1;
}

void boot(const char *machine)
{
    assert_int_equal(close_and_check_for_leaks(NULL), 0);
    perf_model_boot(machine);
    booted = true;
}

void boot_as_user(const char *machine, int paranoid)
{
    boot(machine);
    perf_model_set(PERF_MODEL_ROOT, 0);
    perf_model_set(PERF_MODEL_PARANOID, paranoid);
}

const char *raw_events(unsigned count)
{
    static char list[1024];
    size_t length = 0;
    for (unsigned i = 0; i < count; i++)
        length += (size_t)snprintf(list + length, sizeof list - length, "%sr%x", i ? "," : "",
                                   FIRST_RAW_CODE + i);
    return list;
}

void do_raw_events(unsigned count, uint64_t ns)
{
    perf_model_work work = {.ns = ns};
    char names[HWTALLY_MAX_EVENTS][16];
    for (unsigned i = 0; i < count; i++) {
        snprintf(names[i], sizeof names[i], "r%x", FIRST_RAW_CODE + i);
        work.does[i].event = names[i];
        work.does[i].count = ns / 10 * (i + 1);
    }
    perf_model_run(&work);
}

struct perf_event_attr opened_with_type(uint32_t type)
{
    struct perf_event_attr attr, found = {0};
    unsigned matches = 0;
    for (unsigned i = 0; perf_model_open_event(i, &attr); i++) {
        if (attr.type == type) {
            found = attr;
            matches++;
        }
    }
    assert_int_equal(matches, 1);
    return found;
}
