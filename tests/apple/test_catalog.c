/* hwtally/events.h on a Mac: which CPU it is, where its database comes from, and what that holds.
 */
#include "databases.h"

#include <stdlib.h>

static hwtally_cpu identified(const char *machine)
{
    hwtally_cpu cpu = {.size = sizeof cpu};
    boot("%s,user", machine);
    assert_ok(hwtally_cpu_identify(&cpu, &err));
    return cpu;
}

TEST(the_cpu_is_identified)
{
    hwtally_cpu cpu = identified("m4");
    assert_string_equal(cpu.id, "cpu_100000c_2_6f5129ac");
    assert_string_equal(cpu.architecture, "arm64");
    assert_string_equal(cpu.os, "macOS 15.4");
    assert_contains(cpu.name, "M4");
    assert_int_equal(cpu.cpu_count, 8);
    assert_int_equal(cpu.core_type_count, 2);
    assert_int_equal(cpu.core_types[1].cpu_count, 4);
    assert_true(!cpu.core_types[0].is_efficiency && cpu.core_types[1].is_efficiency);
    assert_true(!cpu.is_virtual && !cpu.is_translated);
    assert_string_equal(identified("intel").id, "cpu_7_8_37fc219f");
    assert_int_equal(identified("m6").core_type_count, 3);
    assert_true(identified("guest").is_virtual);
    assert_true(identified("m1,rosetta").is_translated);
}

TEST(each_chip_finds_its_own_database)
{
    FOR_EACH (chip, "m1", "m2", "m3", "m4", "m5", "unknown", "intel", "m1,db=xml", "intel,db=xml") {
        hwtally_catalog *catalog;
        hwtally_cpu cpu = identified(*chip);
        assert_ok(hwtally_catalog_open(&catalog, NULL, &err));
        assert_contains(hwtally_catalog_database(catalog)->path, cpu.id);
        assert_same_as_libplist(hwtally_catalog_database(catalog)->path);
        hwtally_catalog_close(catalog);
    }
}

TEST(events_are_found_by_name_or_alias_in_any_case)
{
    hwtally_catalog *catalog;
    const hwtally_event *event;
    boot("guest");
    assert_ok(try_catalog(&catalog, saved(fixture_with("", ""))));
    const hwtally_database *database = hwtally_catalog_database(catalog);
    assert_int_equal(database->fixed_count, 2);
    assert_int_equal(database->configurable_count, 8);
    assert_int_equal(database->power_count, 3);
    assert_string_equal(hwtally_catalog_event(catalog, 0)->name, "CORE_ACTIVE_CYCLE");
    assert_null(hwtally_catalog_event(catalog, 3));
    assert_ok(hwtally_catalog_find(catalog, "inst_branch", &event, &err));
    assert_int_equal(event->number, 0x8d);
    assert_string_equal(event->description, "Jumps & calls");
    assert_ok(hwtally_catalog_find(catalog, "TICKS", &event, &err));
    assert_string_equal(event->name, "FIXED_CYCLES");
    assert_fails(hwtally_catalog_find(catalog, "INST_BRANC", &event, &err),
                 HWTALLY_ERR_UNKNOWN_EVENT, "INST_BRANCH");
    hwtally_catalog_close(catalog);
}

TEST(kperfdata_stands_in_for_a_missing_file)
{
    hwtally_catalog *catalog;
    boot("m4,db=none");
    assert_ok(hwtally_catalog_open(&catalog, NULL, &err));
    assert_string_equal(hwtally_catalog_database(catalog)->name, "as4");
    assert_string_equal(hwtally_catalog_database(catalog)->path, "kperfdata.framework");
    hwtally_catalog_close(catalog);
    assert_measures(BASIC_EVENTS);

    setenv("KPEP_DB_PATH", on_mac("kpep"), 1);
    int code = hwtally_catalog_open(&catalog, NULL, &err);
    unsetenv("KPEP_DB_PATH");
    assert_int_equal(code, HWTALLY_ERR_DATABASE);
    assert_contains(err.cause, "KPEP_DB_PATH");
}

TEST(with_no_database_at_all_both_attempts_are_explained)
{
    static const char *const cases[][2] = {{"db=nowhere", "no such database"},
                                           {"db=none,kperfdata=absent", "will not load"},
                                           {"db=none,kperfdata=no-optional", "kpep_db_serialize"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        boot("m4,%s", cases[i][0]);
        assert_fails(try_begin("branches", NULL), HWTALLY_ERR_DATABASE, cases[i][1]);
        assert_contains(err.cause, "cpu_100000c_2_6f5129ac.plist");
        assert_fails(try_begin("brnches", NULL), HWTALLY_ERR_UNKNOWN_EVENT, "branches");
        assert_measures("cycles");
    }
}

TEST(a_given_database_is_counted_from)
{
    FOR_EACH (machine, "m1,db=nowhere", "m1,rosetta") {
        boot("%s", *machine);
        begin("cycles,branches", OPTIONS(.database_path = saved(fixture_with("", ""))));
        assert_counts(counters);
    }
}

TEST(a_database_for_another_kind_of_machine_is_not_counted_from)
{
    boot("intel");
    const char *path = saved(fixture_with("", ""));
    assert_fails(try_begin("cycles,CORE_ACTIVE_CYCLE", OPTIONS(.database_path = path)),
                 HWTALLY_ERR_DATABASE, "is for arm64");
    boot("m1,macos=12");
    path = saved(fixture_with("arm64", "x86_64"));
    assert_fails(try_begin("branches", OPTIONS(.database_path = path)), HWTALLY_ERR_DATABASE,
                 "Apple Silicon");
    boot("m1,counters=2+3,pm=0");
    path = saved(fixture_with("", ""));
    assert_fails(try_begin("branches", OPTIONS(.database_path = path)), HWTALLY_ERR_TOO_MANY,
                 "this chip's");
    assert_tidy();
}

TEST(intel_events_that_would_miscount_are_refused)
{
    boot("intel");
    assert_fails(try_begin("MACHINE_CLEARS.COUNT", NULL), HWTALLY_ERR_UNSUPPORTED, "cmask");
    bytes intel = contents_of(on_mac("kpep/cpu_7_8_37fc219f.plist"));
    plist_t root = NULL;
    plist_from_bin(intel.data, (uint32_t)intel.size, &root);
    free(intel.data);
    plist_set_uint_val(
        plist_access_path(root, 5, "system", "cpu", "events", "LONGEST_LAT_CACHE.MISS", "umask"),
        1);
    char *xml = NULL;
    uint32_t size = 0;
    plist_to_xml(root, &xml, &size);
    plist_free(root);
    const char *path = saved((bytes){xml, size});
    assert_fails(try_begin("llc-misses", OPTIONS(.database_path = path)), HWTALLY_ERR_UNSUPPORTED,
                 "cpu/event=0x2e,umask=0x41/");
    begin("cpu/event=0x2e,umask=0x41/", OPTIONS(.database_path = path));
    work(1);
    end();
    assert_exact(values[0], per_round("llc-misses"));
}

TEST(a_database_that_breaks_the_schema_is_refused_with_the_key)
{
    static const char *const cases[][3] = {
        {"<key>name<", "<key>nom<", "'name' is missing"},
        {"<array><integer>1", "<array><integer>2", "'version' is not 1"},
        {"<key>events<", "<key>evens<", "'events' is missing"},
        {"<string>arm64</string>", "<true/>", "'architecture' is not a string"},
        {">141<", ">65536<", "INST_BRANCH, 'number' is too large"},
        {">141<", ">-141<", "INST_BRANCH, 'number' is not a whole number"},
        {"<key>number<", "<key>numero<", "INST_BRANCH, 'number' is missing"},
        {"<integer>3<", "<integer>2<", "'fixed_counters' does not start at counter 0"},
        {">1020<", ">1022<", "'config_counters' overlaps"},
        {"<key>CORE_ACTIVE_CYCLE<", "<key>inst_branch<", "is listed twice"},
        {"<key>CORE_", "<key>ODD</key><true/><key>CORE_", "'ODD' is listed as an event"},
        {">FIXED_CYCLES</string>", ">GONE</string>", "'Ticks' is an alias of an event that is not"},
        {"<key>Ticks<", "<key>Beats</key><string>FIXED_CYCLES</string><key>Ticks<", "second alias"},
    };
    boot("guest");
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_refused(saved(fixture_with(cases[i][0], cases[i][1])), cases[i][2]);
        assert_refused(saved(to_binary(fixture_with(cases[i][0], cases[i][1]))), cases[i][2]);
    }
    assert_refused(on_mac("absent.plist"), "cannot be read");
    assert_refused(on_mac("kpep"), "cannot be read");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_is_identified),
        cmocka_unit_test(each_chip_finds_its_own_database),
        cmocka_unit_test(events_are_found_by_name_or_alias_in_any_case),
        cmocka_unit_test(kperfdata_stands_in_for_a_missing_file),
        cmocka_unit_test(with_no_database_at_all_both_attempts_are_explained),
        cmocka_unit_test(a_given_database_is_counted_from),
        cmocka_unit_test(a_database_for_another_kind_of_machine_is_not_counted_from),
        cmocka_unit_test(intel_events_that_would_miscount_are_refused),
        cmocka_unit_test(a_database_that_breaks_the_schema_is_refused_with_the_key),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
