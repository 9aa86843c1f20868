/* Each kind of core, under the name that macOS gives it. */
#include "mac.h"

#include <stdio.h>
#include <string.h>

/* Level n does 10^n of each event. Gives the parts of the event at that index, as text. */
static const char *split_of(unsigned levels, uint32_t scope, size_t index)
{
    static char text[128];
    hwtally_snapshot first, second;
    begin("cycles,task-clock,wall-time", OPTIONS(.scope = scope));
    assert_ok(hwtally_read(counters, &first));
    for (uint64_t level = 0, count = 1; level < levels; level++, count *= 10) {
        xnu_migrate((unsigned)level);
        xnu_do("cycles", count);
        xnu_do("time", 1000 * count);
    }
    assert_ok(hwtally_read(counters, &second));
    hwtally_core_split split = {.size = sizeof split};
    assert_ok(hwtally_delta_by_core(counters, &first, &second, index, &split, &err));
    *text = '\0';
    for (size_t i = 0; i < split.part_count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s=%u", i ? " " : "",
                 split.parts[i].name, (unsigned)split.parts[i].count);
    return text;
}

TEST(two_kinds_are_told_apart_in_either_scope)
{
    for (uint32_t scope = HWTALLY_SCOPE_THREAD; scope <= HWTALLY_SCOPE_PROCESS; scope++) {
        boot("m1,user");
        assert_string_equal(split_of(2, scope, 0), "Performance=1 Efficiency=10");
        boot("m5-pro,user");
        assert_string_equal(split_of(2, scope, 0), "Super=1 Performance=10");
        assert_string_equal(split_of(2, scope, 1), "Super=1000 Performance=10000");
    }
}

TEST(three_kinds_are_told_apart_only_for_a_thread)
{
    boot("m6,user");
    assert_string_equal(split_of(3, HWTALLY_SCOPE_THREAD, 0),
                        "Super=1 Performance=10 Efficiency=100");
    assert_string_equal(split_of(3, HWTALLY_SCOPE_PROCESS, 0),
                        "Super=1 Performance+Efficiency=110");
}

TEST(what_is_not_kept_by_kind_has_no_parts)
{
    boot("m6,user");
    assert_string_equal(split_of(3, HWTALLY_SCOPE_THREAD, 2), "");
    FOR_EACH (machine, "intel", "m1,macos=12") {
        boot("%s,user", *machine);
        assert_string_equal(split_of(1, HWTALLY_SCOPE_THREAD, 0), "");
    }
}

TEST(mistakes_are_refused_and_leave_no_parts)
{
    hwtally_snapshot first, second;
    hwtally_core_split split = {.size = sizeof split, .part_count = 2}, unsized = {0};
    boot("m6,user");
    begin("cycles", NULL);
    hwtally_read(counters, &first);
    hwtally_read(counters, &second);
    assert_fails(hwtally_delta_by_core(counters, &first, &second, 1, &split, &err),
                 HWTALLY_ERR_ARGUMENT, "no event 1");
    assert_int_equal(split.part_count, 0);
    assert_fails(hwtally_delta_by_core(counters, &second, &first, 0, &split, &err),
                 HWTALLY_ERR_WRONG_SNAPSHOT, "swapped");
    assert_fails(hwtally_delta_by_core(counters, &first, &second, 0, &unsized, &err),
                 HWTALLY_ERR_ARGUMENT, "size");
}

TEST(each_new_family_finds_its_database_under_either_subtype)
{
    FOR_EACH (family, "0x6d0ccb0c", "0x7db56df1", "0x37652b0c", "0x8d264dca") {
        FOR_EACH (subtype, "2", "0xc") {
            boot("m6,kperfdata=absent,family=%s,subtype=%s", *family, *subtype);
            assert_measures(BASIC_EVENTS);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_kinds_are_told_apart_in_either_scope),
        cmocka_unit_test(three_kinds_are_told_apart_only_for_a_thread),
        cmocka_unit_test(what_is_not_kept_by_kind_has_no_parts),
        cmocka_unit_test(mistakes_are_refused_and_leave_no_parts),
        cmocka_unit_test(each_new_family_finds_its_database_under_either_subtype),
    };
    return cmocka_run_group_tests(tests, NULL, shut_down) != 0;
}
