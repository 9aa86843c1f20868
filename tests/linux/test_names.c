/* From an event's name to what the kernel is asked to count. */
#include "scripted.h"

static void assert_counts(const char *request, const char *event)
{
    begin(request, NULL);
    perf_model_do(event, 321);
    end();
    assert_exact(values[0], 321);
    assert_string_equal(described(counters, 0).name, request);
    assert_non_null(described(counters, 0).native);
}

static void assert_blind_to(const char *request, const char *event)
{
    begin(request, NULL);
    perf_model_do(event, 321);
    end();
    assert_exact(values[0], 0);
}

TEST(portable_names_are_counted)
{
    static const char *const machines[] = {"intel-server", "amd-server", "arm-server"};
    static const char *const names[] = {"cycles",        "instructions", "branches",
                                        "branch-misses", "l1d-misses",   "l1d-load-misses",
                                        "l1i-misses",    "dtlb-misses",  "itlb-misses"};
    for (size_t machine = 0; machine < LENGTH(machines); machine++) {
        boot(machines[machine]);
        for (size_t i = 0; i < LENGTH(names); i++)
            assert_counts(names[i], names[i]);
    }
}

TEST(perf_spellings_are_understood)
{
    boot("intel-server");
    assert_counts("cpu-cycles", "cycles");
    assert_counts("branch-instructions", "branches");
    assert_counts("L1-dcache-load-misses", "l1d-misses");
    assert_counts("L1-icache-load-misses", "l1i-misses");
    assert_counts("cache-references", "cache-references");
    assert_counts("faults", "page-faults");
}

TEST(arm_names_mean_retired_branches_and_the_last_tlb)
{
    boot("arm-server");
    assert_blind_to("branch-misses", "br_mis_pred");
    assert_blind_to("dtlb-misses", "l1d_tlb_refill");
    assert_blind_to("itlb-misses", "l1i_tlb_refill");
    assert_counts("l2-misses", "l2d_cache_refill");
    assert_counts("llc-misses", "ll_cache_miss_rd");
}

TEST(a_portable_name_is_never_mapped_to_something_else)
{
    boot("intel-server");
    assert_fails(try_begin("l1d-store-misses", NULL), HWTALLY_ERR_UNSUPPORTED, NULL);

    begin("l2-misses,cycles", OPTIONS(.flags = HWTALLY_ALLOW_MISSING));
    PERF_MODEL_RUN(.ns = 1000, .does = {{"l2-misses", 321}, {"llc-misses", 55}});
    end();
    assert_unavailable(values[0], "no name");
    assert_contains(values[0].remedy, "libpfm4");
}

TEST(sysfs_names_are_found_in_any_letter_case)
{
    boot("intel-server");
    assert_counts("mem-stores", "mem-stores");
    assert_counts("mem-loads", "mem-loads"); /* has a term in config1 */
    assert_counts("cpu/mem-loads/", "mem-loads");
    boot("arm-server");
    assert_counts("stall_backend", "stall_backend");
    assert_counts("STALL_BACKEND", "stall_backend");
    assert_counts("ARMV8_PMUV3_0/EVENT=0X24/", "stall_backend");
}

TEST(a_misspelt_name_gets_a_suggestion)
{
    boot("arm-server");
    assert_fails(try_begin("instrucions", NULL), HWTALLY_ERR_UNKNOWN_EVENT, "instructions");
    assert_fails(try_begin("cycles,stall_bakend", OPTIONS(.flags = HWTALLY_ALLOW_MISSING)),
                 HWTALLY_ERR_UNKNOWN_EVENT, "stall_backend");
}

TEST(files_that_describe_an_event_are_not_events)
{
    boot("intel-server");
    perf_model_write_file(DEVICES "/cpu/events/mem-stores.scale", "2");
    assert_fails(try_begin("mem-stores.scale", NULL), HWTALLY_ERR_UNKNOWN_EVENT, NULL);
}

TEST(raw_codes_are_hexadecimal)
{
    boot("intel-server");
    assert_counts("r412e", "cache-misses");
    assert_counts("rC4:u", "branches");
    boot("arm-server");
    assert_counts("r21", "branches");
    assert_int_not_equal(try_begin("r10000000000000021", NULL), HWTALLY_OK);
}

TEST(terms_fill_their_fields)
{
    boot("intel-server");
    assert_counts("cpu/event=0x3c,umask=0/", "cycles");

    begin("cpu/event=0xcd,umask=1,inv,cmask=16,ldlat=0x30/,page-faults", NULL);
    assert_int_equal(hwtally_event_count(counters), 2);
    struct perf_event_attr attr = opened_with_type(PERF_TYPE_RAW);
    assert_int_equal(attr.config, 0x108001cd);
    assert_int_equal(attr.config1, 0x30);

    begin("cpu/event=0xb7,offcore_rsp=0xffffffffffffffff/", NULL);
    assert_int_equal(opened_with_type(PERF_TYPE_RAW).config1, UINT64_MAX);
}

TEST(a_later_term_overrides_a_named_event)
{
    boot("intel-server");
    begin("cpu/mem-loads,ldlat=64/", NULL);
    assert_int_equal(opened_with_type(PERF_TYPE_RAW).config, 0x01cd);
    assert_int_equal(opened_with_type(PERF_TYPE_RAW).config1, 64);
}

TEST(a_value_is_spread_over_split_bit_ranges)
{
    boot("amd-server");
    begin("cpu/event=0x28f,umask=3/", NULL);
    assert_int_equal(opened_with_type(PERF_TYPE_RAW).config, 0x20000038f);

    perf_model_write_file(DEVICES "/cpu/format/scattered", "config2:1,6-10,44");
    begin("cpu/event=1,scattered=0x6b/", NULL);
    assert_int_equal(opened_with_type(PERF_TYPE_RAW).config2,
                     UINT64_C(1) << 44 | 0x15 << 6 | 1 << 1);
}

#define assert_malformed(request, text) \
    assert_fails(try_begin(request, NULL), HWTALLY_ERR_SYNTAX, text)
#define assert_unknown(request, text) \
    assert_fails(try_begin(request, NULL), HWTALLY_ERR_UNKNOWN_EVENT, text)

TEST(a_value_that_does_not_fit_is_refused)
{
    boot("amd-server");
    begin("cpu/event=0xfff/", NULL);
    assert_malformed("cpu/event=0x1000/", "event");
    assert_malformed("cpu/event=1,inv=2/", "inv");
    assert_malformed("cpu/event=0x10000000000000001/", NULL);
    assert_malformed("cpu/event=-1/", NULL);
}

TEST(malformed_terms_are_refused)
{
    boot("intel-server");
    assert_unknown("cpu/event=1,colour=2/", "colour");
    assert_unknown("gpu/event=1/", "gpu");
    assert_malformed("cpu/event=/", NULL);
    assert_malformed("cpu/event=12z/", NULL);
    assert_malformed("cpu/event=1", NULL);
    assert_unknown("cpu//", NULL);
}

TEST(a_value_left_to_the_user_must_be_given)
{
    boot("intel-server");
    perf_model_write_file(DEVICES "/cpu/events/slow-loads", "event=0xcd,umask=1,ldlat=?");
    assert_malformed("slow-loads", "ldlat");
}

TEST(damaged_format_files_are_refused)
{
    static const char *const formats[] = {
        "",          "config",      "config:",           "config:7-0", "config:0-64",
        "config:64", "config9:0-7", "config:0-63,0-63,x"};
    boot("intel-server");
    for (size_t i = 0; i < LENGTH(formats); i++) {
        perf_model_write_file(DEVICES "/cpu/format/damaged", formats[i]);
        if (try_begin("cpu/event=1,damaged=1/", NULL) == HWTALLY_OK)
            fail_msg("the format \"%s\" was accepted", formats[i]);
    }
}

TEST(an_uncore_event_cannot_follow_a_thread)
{
    boot("intel-server");
    assert_fails(try_begin("uncore_imc_0/cas_count_read/", NULL), HWTALLY_ERR_UNSUPPORTED, NULL);
}

TEST(tracepoints_are_counted)
{
    boot("vm");
    assert_counts("sched:sched_switch", "sched:sched_switch");
    assert_counts("syscalls:sys_enter_getpid", "syscalls:sys_enter_getpid");
    assert_blind_to("sched:sched_switch", "syscalls:sys_enter_getpid");
    assert_fails(try_begin("sched:sched_swatch", NULL), HWTALLY_ERR_UNKNOWN_EVENT, NULL);
}

TEST(tracepoints_are_a_matter_of_permission_for_a_user)
{
    boot_as_user("vm", 2);
    assert_fails(try_begin("sched:sched_switch", NULL), HWTALLY_ERR_PERMISSION, NULL);
}

TEST(generic_events_work_where_sysfs_is_not_mounted)
{
    boot("intel-server");
    perf_model_write_file("/sys", NULL);
    assert_counts("cycles", "cycles");
    assert_counts("page-faults", "page-faults");
}

TEST(a_scale_is_applied_only_where_whole_numbers_can_show_it)
{
    static const struct {
        const char *scale, *unit, *our_unit;
        uint64_t value;
    } cases[] = {{"4", NULL, "count", 4096},
                 {"6.103515625e-5", "MiB", "bytes", 65536},
                 {"2.3283064365386962890625e-10", "Joules", "nJ", 238},
                 {"1e-6", NULL, "count", 1024},
                 {"1e-6", "Furlongs", "count", 1024}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        boot("intel-server");
        perf_model_write_file(DEVICES "/cpu/events/mem-stores.scale", cases[i].scale);
        perf_model_write_file(DEVICES "/cpu/events/mem-stores.unit", cases[i].unit);
        begin("mem-stores", NULL);
        perf_model_do("mem-stores", 1024);
        end();
        assert_exact(values[0], cases[i].value);
        assert_string_equal(described(counters, 0).unit, cases[i].our_unit);
    }
}

TEST(a_pmu_that_takes_no_mode_filter_still_opens)
{
    boot("intel-server");
    begin("tsc", NULL);
    assert_string_equal(described(counters, 0).native, "msr/tsc/");
    assert_fails(try_begin("msr/tsc/u", NULL), HWTALLY_ERR_REFUSED, "modifier");
    boot_as_user("intel-server", 2);
    assert_fails(try_begin("msr/tsc/", NULL), HWTALLY_ERR_PERMISSION, "perf_event_paranoid");
}

TEST(a_native_name_is_only_missing_from_the_system_back_end)
{
    boot("intel-server");
    begin("wall-time,mem-loads,r8d",
          OPTIONS(.backend = HWTALLY_BACKEND_SYSTEM, .flags = HWTALLY_ALLOW_MISSING));
    end();
    assert_unavailable(values[1], "back end");
    assert_unavailable(values[2], "back end");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(portable_names_are_counted),
        SCRIPTED_TEST(perf_spellings_are_understood),
        SCRIPTED_TEST(arm_names_mean_retired_branches_and_the_last_tlb),
        SCRIPTED_TEST(a_portable_name_is_never_mapped_to_something_else),
        SCRIPTED_TEST(sysfs_names_are_found_in_any_letter_case),
        SCRIPTED_TEST(a_misspelt_name_gets_a_suggestion),
        SCRIPTED_TEST(files_that_describe_an_event_are_not_events),
        SCRIPTED_TEST(raw_codes_are_hexadecimal),
        SCRIPTED_TEST(terms_fill_their_fields),
        SCRIPTED_TEST(a_later_term_overrides_a_named_event),
        SCRIPTED_TEST(a_value_is_spread_over_split_bit_ranges),
        SCRIPTED_TEST(a_value_that_does_not_fit_is_refused),
        SCRIPTED_TEST(malformed_terms_are_refused),
        SCRIPTED_TEST(a_value_left_to_the_user_must_be_given),
        SCRIPTED_TEST(damaged_format_files_are_refused),
        SCRIPTED_TEST(an_uncore_event_cannot_follow_a_thread),
        SCRIPTED_TEST(tracepoints_are_counted),
        SCRIPTED_TEST(tracepoints_are_a_matter_of_permission_for_a_user),
        SCRIPTED_TEST(generic_events_work_where_sysfs_is_not_mounted),
        SCRIPTED_TEST(a_scale_is_applied_only_where_whole_numbers_can_show_it),
        SCRIPTED_TEST(a_pmu_that_takes_no_mode_filter_still_opens),
        SCRIPTED_TEST(a_native_name_is_only_missing_from_the_system_back_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
