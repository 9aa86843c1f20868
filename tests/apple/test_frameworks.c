/* hwtally/apple.h, on the fake frameworks. */
#include "mac.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void assert_complete(const void *table, size_t size)
{
    for (size_t offset = 0; offset < size; offset += sizeof(void *)) {
        void *function;
        memcpy(&function, (const char *)table + offset, sizeof function);
        assert_non_null(function);
    }
}

TEST(kperf_is_resolved_into_a_working_table)
{
    hwtally_kperf *kperf;
    char id[64];
    uint64_t ticks;
    uint32_t action;
    boot("m1");
    assert_ok(hwtally_kperf_open(&kperf, NULL, &err));
    assert_complete(kperf, sizeof *kperf);
    assert_int_equal(kperf->kpc_get_counter_count(HWTALLY_KPC_FIXED), 2);
    assert_int_equal(kperf->kpc_cpu_string(id, sizeof id), 22);
    assert_string_equal(id, "cpu_100000c_2_1b588bb3");
    assert_int_equal(kperf->kperf_ticks_to_ns(3), 125);
    assert_int_equal(kperf->kperf_action_count_set(2), 0);
    assert_int_equal(kperf->kperf_timer_count_set(1), 0);
    assert_int_equal(kperf->kperf_timer_action_set(0, 2), 0);
    assert_int_equal(kperf->kperf_timer_period_set(0, kperf->kperf_ns_to_ticks(1000000)), 0);
    assert_int_equal(kperf->kperf_timer_action_get(0, &action), 0);
    assert_int_equal(kperf->kperf_timer_period_get(0, &ticks), 0);
    assert_int_equal(action, 2);
    assert_int_equal(ticks, 24000);
    assert_int_equal(kperf->kperf_reset(), 0);
    assert_non_null(hwtally_kperf_symbol(kperf, "kpc_sw_inc"));
    assert_null(hwtally_kperf_symbol(kperf, "kpc_get_thread_counters64"));
    assert_null(hwtally_kperf_symbol(NULL, "kpc_sw_inc"));
    hwtally_kperf_close(kperf);
    assert_tidy();
}

TEST(kperfdata_is_resolved_into_a_working_table)
{
    hwtally_kperfdata *kpep;
    struct kpep_db *db;
    struct kpep_config *config;
    struct kpep_event *event;
    uint64_t words[8];
    boot("m1,user");
    assert_ok(hwtally_kperfdata_open(&kpep, on_mac("kperfdata"), &err));
    assert_complete(kpep, sizeof *kpep);
    assert_ok(hwtally_kpep_error(kpep->kpep_db_create(NULL, &db), &err));
    assert_ok(hwtally_kpep_error(kpep->kpep_config_create(db, &config), &err));
    assert_fails(hwtally_kpep_error(kpep->kpep_db_event(db, "inst_all", &event), &err),
                 HWTALLY_ERR_UNKNOWN_EVENT, "letter case");
    assert_ok(hwtally_kpep_error(kpep->kpep_db_event(db, "INST_ALL", &event), &err));
    assert_fails(hwtally_kpep_error(kpep->kpep_config_add_event(config, &event, 0, NULL), &err),
                 HWTALLY_ERR_BUSY, "kpep_config_force_counters");
    assert_ok(hwtally_kpep_error(kpep->kpep_config_force_counters(config), &err));
    assert_ok(hwtally_kpep_error(kpep->kpep_config_add_event(config, &event, 0, NULL), &err));
    assert_fails(hwtally_kpep_error(kpep->kpep_config_add_event(config, &event, 0, NULL), &err),
                 HWTALLY_ERR_TOO_MANY, "taken");
    assert_ok(hwtally_kpep_error(kpep->kpep_config_kpc(config, words, sizeof words), &err));
    assert_int_equal(words[5], 0x8c);
    assert_fails(hwtally_kpep_error(kpep->kpep_config_apply(config), &err), HWTALLY_ERR_SYSTEM,
                 "root");
    assert_int_equal(err.system_error, EPERM);
    kpep->kpep_config_free(config);
    kpep->kpep_db_free(db);
    hwtally_kperfdata_close(kpep);
}

TEST(a_missing_required_function_is_named)
{
    hwtally_kperf *kperf;
    hwtally_kperfdata *kpep;
    boot("m1,kperf=no-required,kperfdata=no-required");
    assert_fails(hwtally_kperf_open(&kperf, NULL, &err), HWTALLY_ERR_FRAMEWORK,
                 "lacks the function kpc_get_thread_counters");
    assert_fails(hwtally_kperfdata_open(&kpep, NULL, &err), HWTALLY_ERR_FRAMEWORK,
                 "lacks the function kpep_db_create");
    assert_null(kperf);
    assert_null(kpep);
}

TEST(a_missing_optional_function_is_null)
{
    hwtally_kperf *kperf;
    hwtally_kperfdata *kpep;
    boot("m1,kperf=no-optional,kperfdata=no-optional");
    assert_ok(hwtally_kperf_open(&kperf, NULL, &err));
    assert_ok(hwtally_kperfdata_open(&kpep, NULL, &err));
    assert_true(!kperf->kpc_set_period && !kperf->kperf_reset && !kpep->kpep_db_serialize);
    hwtally_kperf_close(kperf);
    hwtally_kperfdata_close(kpep);
    assert_measures(BASIC_EVENTS);
    assert_tidy();
}

TEST(bad_paths_and_arguments_are_errors)
{
    hwtally_kperf *kperf;
    boot("m1");
    assert_fails(hwtally_kperf_open(&kperf, "libc.so.6", &err), HWTALLY_ERR_FRAMEWORK, "full path");
    assert_fails(hwtally_kperf_open(&kperf, on_mac("kpep"), &err), HWTALLY_ERR_FRAMEWORK,
                 "will not load");
    assert_fails(hwtally_kperf_open(&kperf, on_mac("kperfdata"), &err), HWTALLY_ERR_FRAMEWORK,
                 "lacks the function");
    assert_fails(hwtally_kperf_open(NULL, NULL, &err), HWTALLY_ERR_ARGUMENT, "NULL");
    assert_fails(hwtally_kpep_event_layout(NULL, NULL, NULL, &err), HWTALLY_ERR_ARGUMENT, "NULL");
    hwtally_kperf_close(NULL);
    hwtally_kperfdata_close(NULL);
}

TEST(every_kpep_code_has_its_own_text)
{
    for (int code = 1; code <= 16; code++) {
        char text[16];
        snprintf(text, sizeof text, "(code %d)", code);
        int mapped = hwtally_kpep_error(code, NULL);
        assert_true(mapped != HWTALLY_OK && mapped != HWTALLY_ERR_FRAMEWORK);
        assert_fails(hwtally_kpep_error(code, &err), mapped, text);
    }
    assert_fails(hwtally_kpep_error(7, &err), HWTALLY_ERR_DATABASE, "no such database");
    assert_fails(hwtally_kpep_error(16, &err), HWTALLY_ERR_DATABASE, "mask");
    assert_fails(hwtally_kpep_error(17, &err), HWTALLY_ERR_FRAMEWORK, "unknown code 17");
    assert_fails(hwtally_kpep_error(-1, &err), HWTALLY_ERR_FRAMEWORK, "unknown code -1");
}

static void assert_layout(uint32_t expected, uint32_t branch_selector)
{
    hwtally_kperfdata *kpep;
    struct kpep_db *db;
    struct kpep_event *event;
    uint32_t layout;
    assert_ok(hwtally_kperfdata_open(&kpep, NULL, &err));
    assert_int_equal(kpep->kpep_db_create(NULL, &db), 0);
    assert_ok(hwtally_kpep_event_layout(kpep, db, &layout, &err));
    assert_int_equal(layout, expected);
    assert_int_equal(kpep->kpep_db_event(db, "INST_BRANCH", &event), 0);
    assert_int_equal(layout == 1 ? ((hwtally_kpep_event_v1 *)event)->number
                                 : ((hwtally_kpep_event_v2 *)event)->number,
                     branch_selector);
    kpep->kpep_db_free(db);
    hwtally_kperfdata_close(kpep);
}

TEST(the_old_and_new_layouts_are_told_apart)
{
    boot("m1,kperfdata=old");
    assert_layout(1, 0x8d);
    boot("intel,kperfdata=old");
    assert_layout(1, 0xc4);
    boot("m4");
    assert_layout(2, 0x21);
    boot("intel");
    assert_layout(2, 0xc4);
}

TEST(an_unknown_layout_is_refused_but_does_not_hinder_counting)
{
    hwtally_kperfdata *kpep;
    uint32_t layout = 9;
    boot("m1,kperfdata=unknown,db=none");
    assert_ok(hwtally_kperfdata_open(&kpep, NULL, &err));
    assert_fails(hwtally_kpep_event_layout(kpep, NULL, &layout, &err), HWTALLY_ERR_FRAMEWORK,
                 "does not know");
    assert_int_equal(layout, 0);
    hwtally_kperfdata_close(kpep);
    assert_measures(BASIC_EVENTS);
}

static int name_from_another_field(struct kpep_event *event, const char **name)
{
    *name = ((hwtally_kpep_event_v2 *)event)->description;
    return 0;
}

TEST(a_layout_of_a_known_size_with_moved_fields_is_refused)
{
    hwtally_kperfdata *kpep;
    uint32_t layout;
    boot("m1");
    assert_ok(hwtally_kperfdata_open(&kpep, NULL, &err));
    kpep->kpep_event_name = name_from_another_field;
    assert_fails(hwtally_kpep_event_layout(kpep, NULL, &layout, &err), HWTALLY_ERR_FRAMEWORK,
                 "56 bytes");
    hwtally_kperfdata_close(kpep);
}

TEST(the_handles_behind_a_counting_handle_can_be_reached)
{
    const hwtally_kperf *kperf;
    const hwtally_kperfdata *kpep, *again;
    const hwtally_catalog *catalog;
    boot("m1");
    begin("branches", NULL);
    assert_ok(hwtally_counters_kperf(counters, &kperf, &err));
    assert_int_equal(kperf->kpc_get_counting(), HWTALLY_KPC_FIXED | HWTALLY_KPC_CONFIGURABLE);
    assert_ok(hwtally_counters_kperfdata(counters, &kpep, &err));
    assert_ok(hwtally_counters_kperfdata(counters, &again, &err));
    assert_ptr_equal(kpep, again);
    assert_ok(hwtally_counters_catalog(counters, &catalog, &err));
    assert_string_equal(hwtally_catalog_database(catalog)->name, "a14");

    char path[] = "./elsewhere";
    begin("branches", OPTIONS(.kperfdata_path = path));
    memset(path, 0, sizeof path);
    assert_fails(hwtally_counters_kperfdata(counters, &kpep, &err), HWTALLY_ERR_FRAMEWORK,
                 "elsewhere");
    assert_null(kpep);
    begin("cycles", NULL);
    assert_fails(hwtally_counters_kperf(counters, &kperf, &err), HWTALLY_ERR_UNSUPPORTED,
                 "recount");
    assert_null(kperf);
}

TEST(closing_a_framework_handle_does_not_unload_it_under_others)
{
    hwtally_kperf *kperf;
    boot("m1");
    assert_ok(hwtally_kperf_open(&kperf, NULL, &err));
    begin("branches", NULL);
    hwtally_kperf_close(kperf);
    assert_counts(counters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kperf_is_resolved_into_a_working_table),
        cmocka_unit_test(kperfdata_is_resolved_into_a_working_table),
        cmocka_unit_test(a_missing_required_function_is_named),
        cmocka_unit_test(a_missing_optional_function_is_null),
        cmocka_unit_test(bad_paths_and_arguments_are_errors),
        cmocka_unit_test(every_kpep_code_has_its_own_text),
        cmocka_unit_test(the_old_and_new_layouts_are_told_apart),
        cmocka_unit_test(an_unknown_layout_is_refused_but_does_not_hinder_counting),
        cmocka_unit_test(a_layout_of_a_known_size_with_moved_fields_is_refused),
        cmocka_unit_test(the_handles_behind_a_counting_handle_can_be_reached),
        cmocka_unit_test(closing_a_framework_handle_does_not_unload_it_under_others),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
