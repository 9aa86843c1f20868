#include "events/event.h"
#include "support/test.h"

#include <string.h>

/* Each event is shown as name|base|modes|group. */
static void assert_parses(const char *text, const char *expected)
{
    hwt_event_list list = {0};
    assert_ok(hwt_event_list_parse(&list, text, HWTALLY_MAX_EVENTS, &err));
    char shown[512] = "";
    for (const hwt_event *event = list.items; event < list.items + list.count; event++)
        hwt_append(shown, sizeof shown, "%s%s|%s|%u|%u", *shown ? " " : "", event->name,
                   event->base, event->asked_modes, event->group);
    hwt_event_list_free(&list);
    assert_string_equal(shown, expected);
}

static int parse(const char *text, size_t limit)
{
    hwt_event_list list = {0};
    int code = hwt_event_list_parse(&list, text, limit, &err);
    hwt_event_list_free(&list);
    return code;
}

TEST(names_are_kept_as_given_without_the_spaces_around_them)
{
    assert_parses("Cycles", "Cycles|Cycles|0|0");
    assert_parses(" a ,\tb\r\n", "a|a|0|0 b|b|0|0");
}

TEST(modifiers_are_cut_off)
{
    assert_parses("a:u,b:K,c:uk,d:KU", "a:u|a|1|0 b:K|b|2|0 c:uk|c|3|0 d:KU|d|3|0");
}

TEST(other_colons_belong_to_the_name)
{
    assert_parses("sched:sched_switch", "sched:sched_switch|sched:sched_switch|0|0");
    assert_parses("skl::A:B:u", "skl::A:B:u|skl::A:B|1|0");
    assert_parses("BRANCHES:TAKEN", "BRANCHES:TAKEN|BRANCHES:TAKEN|0|0");
}

TEST(commas_between_slashes_belong_to_the_event)
{
    assert_parses("p/a=1,b/,c", "p/a=1,b/|p/a=1,b/|0|0 c|c|0|0");
    assert_parses("p/a/u,{p/a,b/:k}", "p/a/u|p/a/|1|0 p/a,b/:k|p/a,b/|2|1");
}

TEST(each_pair_of_braces_is_a_group)
{
    assert_parses("{a, b} , c,{ d }", "a|a|0|1 b|b|0|1 c|c|0|0 d|d|0|2");
}

TEST(a_modifier_on_a_group_goes_to_members_that_have_none)
{
    assert_parses("a,{b,c:k}:u,d", "a|a|0|0 b:u|b|1|1 c:k|c|2|1 d|d|0|0");
}

TEST(a_second_list_gets_groups_of_its_own)
{
    hwt_event_list list = {0};
    assert_ok(hwt_event_list_parse(&list, "{a}", 2, &err));
    assert_ok(hwt_event_list_parse(&list, "{b}", 2, &err));
    assert_int_not_equal(list.items[0].group, list.items[1].group);
    assert_fails(hwt_event_list_parse(&list, "c", 2, &err), HWTALLY_ERR_LIMIT, "more than 2");
    hwt_event_list_free(&list);
}

TEST(each_mistake_is_named)
{
    static const char *const cases[][2] = {{" ", "empty"},
                                           {"a,", "name is missing"},
                                           {",a", "name is missing"},
                                           {"a,,b", "name is missing"},
                                           {"{}", "name is missing"},
                                           {"{a", "'}' is missing"},
                                           {"a}", "has no '{'"},
                                           {"{a,{b}}", "inside a group"},
                                           {"{a}b", "comma is missing"},
                                           {"a{b}", "comma is missing"},
                                           {"a b", "not one event"},
                                           {"a;b", "not one event"},
                                           {"p/a=1", "'/' is missing"},
                                           {"p/a/x", "modifier 'x'"},
                                           {"cycles:pp", "modifier 'pp'"},
                                           {"a:", "nothing follows"},
                                           {":u", "has no event"},
                                           {"{a}:x", "modifier 'x'"},
                                           {"{a}:", "modifier ''"}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_fails(parse(cases[i][0], HWTALLY_MAX_EVENTS), HWTALLY_ERR_SYNTAX, cases[i][1]);
}

TEST(a_long_name_is_refused_and_not_cut)
{
    char name[HWT_MAX_EVENT_NAME + 2] = "";
    memset(name, 'x', HWT_MAX_EVENT_NAME);
    assert_ok(parse(name, 1));
    name[HWT_MAX_EVENT_NAME] = 'x';
    assert_fails(parse(name, 1), HWTALLY_ERR_LIMIT, "longer");
}

/* Names go into results and onto the command lines of child processes, so they must read back. */
static void assert_name_reads_back(const hwt_event *event)
{
    hwt_event_list again = {0};
    assert_ok(hwt_event_list_parse(&again, event->name, 1, &err));
    assert_string_equal(again.items[0].base, event->base);
    assert_int_equal(again.items[0].asked_modes, event->asked_modes);
    hwt_event_list_free(&again);
}

TEST(random_lists_are_refused_or_give_names_that_read_back)
{
    static const char *const pieces[] = {"cycles", "a", "u", ":k",     ":", ",",   ",",
                                         "{",      "}", "/", "p/a=1/", " ", "\xff"};
    uint64_t seed = 1;
    unsigned accepted = 0;
    for (int round = 0; round < 50000; round++) {
        char text[128] = "";
        for (uint32_t count = 1 + next_random(&seed) % 7; count > 0; count--)
            hwt_append(text, sizeof text, "%s", pieces[next_random(&seed) % LENGTH(pieces)]);
        hwt_event_list list = {0};
        int code = hwt_event_list_parse(&list, text, HWTALLY_MAX_EVENTS, &err);
        assert_true(code == HWTALLY_OK || code == HWTALLY_ERR_SYNTAX);
        for (size_t i = 0; code == HWTALLY_OK && i < list.count; i++, accepted++)
            assert_name_reads_back(&list.items[i]);
        hwt_event_list_free(&list);
    }
    assert_true(accepted > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_kept_as_given_without_the_spaces_around_them),
        cmocka_unit_test(modifiers_are_cut_off),
        cmocka_unit_test(other_colons_belong_to_the_name),
        cmocka_unit_test(commas_between_slashes_belong_to_the_event),
        cmocka_unit_test(each_pair_of_braces_is_a_group),
        cmocka_unit_test(a_modifier_on_a_group_goes_to_members_that_have_none),
        cmocka_unit_test(a_second_list_gets_groups_of_its_own),
        cmocka_unit_test(each_mistake_is_named),
        cmocka_unit_test(a_long_name_is_refused_and_not_cut),
        cmocka_unit_test(random_lists_are_refused_or_give_names_that_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
