#include "events/terms.h"
#include "support/test.h"

#include <string.h>

static bool look_up(const char *const table[][2], const char *name, char *out, size_t size)
{
    for (; (*table)[0]; table++)
        if (strcmp((*table)[0], name) == 0)
            return hwt_copy(out, size, (*table)[1]);
    return false;
}

static bool find_format(const hwt_term_source *source, const char *term, char *out, size_t size)
{
    static const char *const formats[][2] = {{"event", "config:0-7,32-35"},
                                             {"umask", "config:8-15"},
                                             {"inv", "config:23"},
                                             {"ldlat", "config1:0-15"},
                                             {"wide", "config2:0-63"},
                                             {"damaged", "config:9-3"},
                                             {NULL}};
    (void)source;
    return look_up(formats, term, out, size);
}

static bool find_event(const hwt_term_source *source, const char *name, char *out, size_t size)
{
    static const char *const events[][2] = {{"loads", "event=0xcd,umask=1,ldlat=3"},
                                            {"slow", "event=0xcd,ldlat=?"},
                                            {"loop", "loop"},
                                            {NULL}};
    (void)source;
    return look_up(events, name, out, size);
}

static uint64_t config[HWT_CONFIG_WORDS];

static int apply(const char *terms)
{
    static const hwt_term_source source = {"cpu", find_format, find_event};
    memset(config, 0, sizeof config);
    return hwt_apply_terms(&source, terms, config, &err);
}

TEST(terms_set_their_bits)
{
    static const struct {
        const char *terms;
        uint64_t config[HWT_CONFIG_WORDS];
    } cases[] = {{"event=0x3c,umask=2", {0x23c}},
                 {" EVENT = 60 , inv ", {0x80003c}},
                 {"event=0xabc", {0xa000000bc}},
                 {"event=0xfff,event=1", {1}},
                 {"wide=0xffffffffffffffff", {0, 0, UINT64_MAX}},
                 {"config=5,config1=6,config3=7", {5, 6, 0, 7}},
                 {"r1a8,inv", {0x8001a8}},
                 {"loads", {0x1cd, 3}},
                 {"loads,ldlat=64", {0x1cd, 64}},
                 {"slow,ldlat=9", {0xcd, 9}}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_ok(apply(cases[i].terms));
        assert_memory_equal(config, cases[i].config, sizeof config);
    }
}

TEST(a_bad_value_is_refused)
{
    assert_fails(apply("event=0x1000"), HWTALLY_ERR_SYNTAX, "12 bits");
    assert_fails(apply("inv=2"), HWTALLY_ERR_SYNTAX, "inv");
    assert_fails(apply("event="), HWTALLY_ERR_SYNTAX, "not a value");
    assert_fails(apply("event=-1"), HWTALLY_ERR_SYNTAX, "not a value");
    assert_fails(apply("event=1 2"), HWTALLY_ERR_SYNTAX, "not a value");
    assert_fails(apply("slow"), HWTALLY_ERR_SYNTAX, "ldlat");
}

TEST(an_unknown_term_is_refused)
{
    static const char *const lists[] = {"",        "event=1,", "colour=1", "config4=1",
                                        "loads=1", "loop",     "u mask=1"};
    for (size_t i = 0; i < LENGTH(lists); i++)
        assert_fails(apply(lists[i]), HWTALLY_ERR_UNKNOWN_EVENT, "no term");
    assert_fails(apply("damaged=1"), HWTALLY_ERR_UNSUPPORTED, "config:9-3");
}

TEST(a_raw_code_is_r_and_hexadecimal_digits)
{
    uint64_t code = 0;
    assert_true(hwt_raw_code("R8D", &code));
    assert_false(hwt_raw_code("r", &code));
    assert_false(hwt_raw_code("ref-cycles", &code));
    assert_false(hwt_raw_code("r10000000000000000", &code));
    assert_int_equal(code, 0x8d);
}

TEST(a_pmu_event_has_two_slashes)
{
    hwt_pmu_event parts;
    assert_true(hwt_split_pmu_event("cpu_atom/a=1,b/", &parts));
    assert_string_equal(parts.pmu, "cpu_atom");
    assert_string_equal(parts.terms, "a=1,b");
    assert_false(hwt_split_pmu_event("cpu", &parts));
    assert_false(hwt_split_pmu_event("cpu/a", &parts));
    assert_false(hwt_split_pmu_event("cpu/a/b/c/", &parts));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terms_set_their_bits),
        cmocka_unit_test(a_bad_value_is_refused),
        cmocka_unit_test(an_unknown_term_is_refused),
        cmocka_unit_test(a_raw_code_is_r_and_hexadecimal_digits),
        cmocka_unit_test(a_pmu_event_has_two_slashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
