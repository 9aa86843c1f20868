/* What a Linux machine says about its events and its CPU. */
#include "scripted.h"

#include <string.h>
#include <strings.h>

static hwtally_catalog *catalog_of(const char *machine)
{
    hwtally_catalog *catalog;
    boot(machine);
    assert_ok(hwtally_catalog_open(&catalog, NULL, &err));
    return catalog;
}

TEST(events_are_found_with_their_numbers)
{
    static const struct {
        const char *name;
        uint32_t origin;
        uint64_t number;
    } cases[] = {{"PAGE-FAULTS", HWTALLY_ORIGIN_KERNEL, PERF_COUNT_SW_PAGE_FAULTS},
                 {"LLC-store-misses", HWTALLY_ORIGIN_KERNEL, 0x10102},
                 {"cpu/mem-stores/", HWTALLY_ORIGIN_SYSFS, 0x82d0},
                 {"cas_count_read", HWTALLY_ORIGIN_SYSFS, 0x304},
                 {"sched:sched_switch", HWTALLY_ORIGIN_TRACEPOINT, 0}};
    hwtally_catalog *catalog = catalog_of("intel-server");
    const hwtally_event *event;
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_ok(hwtally_catalog_find(catalog, cases[i].name, &event, &err));
        assert_int_equal(event->origin, cases[i].origin);
        assert_int_equal(event->number, cases[i].number);
    }
    assert_fails(hwtally_catalog_find(catalog, "mem-store", &event, &err),
                 HWTALLY_ERR_UNKNOWN_EVENT, "mem-stores");
    assert_fails(hwtally_catalog_find(catalog, "cas_count_read.unit", &event, &err),
                 HWTALLY_ERR_UNKNOWN_EVENT, NULL);
    hwtally_catalog_close(catalog);
}

TEST(names_are_sorted_and_each_is_known_to_open)
{
    static const char *const machines[] = {"intel-server", "intel-hybrid", "arm-big-little", "vm"};
    for (size_t m = 0; m < LENGTH(machines); m++) {
        hwtally_catalog *catalog = catalog_of(machines[m]);
        size_t count = hwtally_catalog_count(catalog);
        assert_true(count > 10);
        assert_null(hwtally_catalog_event(catalog, count));
        const char *previous = "";
        for (size_t i = 0; i < count; i++) {
            const char *name = hwtally_catalog_event(catalog, i)->name;
            assert_true(strcasecmp(previous, name) < 0);
            int code = try_begin(name, NULL);
            assert_true(code == HWTALLY_OK || code == HWTALLY_ERR_UNSUPPORTED);
            previous = name;
        }
        hwtally_catalog_close(catalog);
    }
}

static hwtally_cpu cpu_of(const char *machine)
{
    hwtally_cpu cpu = {.size = sizeof cpu};
    boot(machine);
    assert_ok(hwtally_cpu_identify(&cpu, &err));
    return cpu;
}

TEST(efficiency_cores_are_told_from_the_others)
{
    static const char *const cases[][3] = {
        {"intel-hybrid", "cpu_core", "cpu_atom"},
        {"asahi-m1", "apple_firestorm_pmu", "apple_icestorm_pmu"},
        {"arm-big-little", "armv8_cortex_a76", "armv8_cortex_a55"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        hwtally_cpu cpu = cpu_of(cases[i][0]);
        assert_int_equal(cpu.cpu_count, 8);
        assert_int_equal(cpu.core_type_count, 2);
        for (size_t kind = 0; kind < 2; kind++) {
            assert_string_equal(cpu.core_types[kind].name, cases[i][1 + kind]);
            assert_int_equal(cpu.core_types[kind].cpu_count, 4);
            assert_int_equal(cpu.core_types[kind].is_efficiency, kind);
        }
    }
}

TEST(a_guest_is_recognised)
{
    assert_false(cpu_of("intel-server").is_virtual);
    hwtally_cpu cpu = cpu_of("vm");
    assert_true(cpu.is_virtual);
    assert_string_equal(cpu.name, "Scripted Xeon");
    assert_int_equal(cpu.core_type_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(events_are_found_with_their_numbers),
        SCRIPTED_TEST(names_are_sorted_and_each_is_known_to_open),
        SCRIPTED_TEST(efficiency_cores_are_told_from_the_others),
        SCRIPTED_TEST(a_guest_is_recognised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
