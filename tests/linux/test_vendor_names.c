/* Vendors' names, from the real libpfm4 told that the CPU is a Skylake. The codes are Intel's. */
#include "scripted.h"

#include <dlfcn.h>
#include <stdlib.h>

static void boot_with_libpfm(const char *machine)
{
    setenv("LIBPFM_FORCE_PMU", "skl", 1);
    void *library = dlopen("libpfm.so.4", RTLD_NOW);
#ifndef __x86_64__
    library = NULL; /* it knows only the models of the architecture that it was built for */
#endif
    if (!library)
        skip();
    boot(machine);
    perf_model_install_libpfm(library);
}

static void assert_code(const char *request, uint64_t config)
{
    begin(request, NULL);
    assert_int_equal(opened_with_type(PERF_TYPE_RAW).config, config);
}

TEST(a_name_takes_any_of_its_spellings)
{
    boot_with_libpfm("intel-server");
    assert_code("BR_INST_RETIRED.NEAR_CALL", 0x02c4);
    assert_code("br_inst_retired:near_call", 0x02c4);
    assert_code("skl::BR_INST_RETIRED:NEAR_CALL", 0x02c4);
    assert_code("UOPS_ISSUED:ANY:c=2:i=1", 0x0280010e);
}

TEST(a_name_is_counted_in_the_modes_asked_for)
{
    boot_with_libpfm("intel-server");
    begin("BR_INST_RETIRED.NEAR_CALL:u", NULL);
    perf_model_do("r2c4", 700);
    PERF_MODEL_RUN(.ns = 100, .in_kernel = true, .does = {{"r2c4", 50}});
    end();
    assert_exact(values[0], 700);
    assert_int_equal(values[0].modes, HWTALLY_MODE_USER);
}

TEST(a_mode_in_the_syntax_of_libpfm_is_not_dropped)
{
    boot_with_libpfm("intel-server");
    assert_fails(try_begin("BR_INST_RETIRED:u:NEAR_CALL", NULL), HWTALLY_ERR_UNKNOWN_EVENT, NULL);
}

TEST(portable_names_use_retired_loads_and_the_second_level)
{
    boot_with_libpfm("intel-server");
    assert_code("l1d-misses", 0x08d1);
    assert_code("l2-misses", 0x3f24);
    assert_string_equal(described(counters, 0).native, "L2_RQSTS.MISS");
}

TEST(a_code_is_not_used_on_another_kind_of_core)
{
    boot_with_libpfm("intel-hybrid");
    begin("BR_INST_RETIRED.NEAR_CALL", NULL);
    PERF_MODEL_RUN(.ns = 820, .does = {{"r2c4", 820}});
    PERF_MODEL_RUN(.ns = 180, .core = PERF_MODEL_E_CORE, .does = {{"r2c4", 90}});
    end();
    assert_value(values[0], HWTALLY_PARTIAL, 820);
}

TEST(names_are_listed_and_suggested)
{
    boot_with_libpfm("intel-server");
    hwtally_catalog *catalog;
    const hwtally_event *event;
    assert_ok(hwtally_catalog_open(&catalog, NULL, &err));
    assert_ok(hwtally_catalog_find(catalog, "l2_rqsts.miss", &event, &err));
    assert_int_equal(event->origin, HWTALLY_ORIGIN_VENDOR);
    assert_int_equal(event->number, 0x3f24);
    assert_non_null(event->description);
    hwtally_catalog_close(catalog);

    assert_fails(try_begin("L2_RQSTS.MIS", NULL), HWTALLY_ERR_UNKNOWN_EVENT, "L2_RQSTS.MISS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(a_name_takes_any_of_its_spellings),
        SCRIPTED_TEST(a_name_is_counted_in_the_modes_asked_for),
        SCRIPTED_TEST(a_mode_in_the_syntax_of_libpfm_is_not_dropped),
        SCRIPTED_TEST(portable_names_use_retired_loads_and_the_second_level),
        SCRIPTED_TEST(a_code_is_not_used_on_another_kind_of_core),
        SCRIPTED_TEST(names_are_listed_and_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
