/* Event lists, options, and what a handle says about itself. */
#include "contract.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* The result lasts until the next call. */
__attribute__((format(printf, 1, 2))) static char *list_of(const char *format, ...)
{
    static char list[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(list, sizeof list, format, arguments);
    va_end(arguments);
    return list;
}

static const char *copies_of(const char *event, size_t count)
{
    static char list[(HWTALLY_MAX_EVENTS + 1) * 32];
    size_t length = 0;
    while (count--)
        length +=
            (size_t)snprintf(list + length, sizeof list - length, "%s%s", event, count ? "," : "");
    return list;
}

static const hwtally_options *allowing_missing(void)
{
    return rig_options_with(HWTALLY_ALLOW_MISSING, HWTALLY_SCOPE_THREAD);
}

static void assert_open_fails(const char *events, const hwtally_options *options, int code,
                              const char *text)
{
    hwtally_counters *handle = (hwtally_counters *)&handle;
    assert_fails(hwtally_open(&handle, events, options, &err), code, text);
    assert_null(handle);
    assert_int_equal(hwtally_open(&handle, events, options, NULL), code);
}

TEST(a_handle_takes_64_events_and_no_more)
{
    const rig_event *event = &rig.events[event_count - 1];
    assert_open_fails(copies_of(event->name, 65), &rig.options, HWTALLY_ERR_LIMIT, "64");
    begin(copies_of(event->name, 64), &rig.options);
    assert_int_equal(hwtally_event_count(counters), 64);
    assert_int_equal(hwtally_event_index(counters, event->name), 0);
    rig_work(1);
    end();
    for (size_t i = 0; i < 64; i++)
        assert_worth(values[i], event, 1);
}

TEST(names_are_matched_in_any_case_and_repeated_as_given)
{
    char *list = list_of("%s", all_events);
    for (char *c = list; *c; c++)
        *c = (char)toupper(*c);
    begin(list, &rig.options);
    assert_still_counts();

    char first[32];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(list, ","), list);
    memset(list, 'x', strlen(list));
    assert_string_equal(described(counters, 0).name, first);
    for (size_t i = 0; i < event_count; i++)
        assert_int_equal(hwtally_event_index(counters, rig.events[i].name), i);
    assert_int_equal(hwtally_event_index(counters, "peak-rss"), -1);
}

TEST(braces_change_neither_order_nor_counts)
{
    begin(list_of(" { %s } , wall-time", all_events), &rig.options);
    assert_int_equal(hwtally_event_count(counters), event_count + 1);
    assert_still_counts();
}

/* Two units are done in user mode, and one in the kernel if the rig can. */
static void work_in_both_modes(unsigned units_by_modes[BOTH_MODES + 1])
{
    rig_work(2);
    units_by_modes[HWTALLY_MODE_USER] = 2;
    units_by_modes[HWTALLY_MODE_KERNEL] = rig_work_in_kernel(1);
    units_by_modes[BOTH_MODES] = 2 + units_by_modes[HWTALLY_MODE_KERNEL];
}

TEST(a_value_says_which_modes_it_covers)
{
    unsigned units[BOTH_MODES + 1] = {0};
    begin(all_events, &rig.options);
    work_in_both_modes(units);
    end();
    for (size_t i = 0; i < event_count; i++) {
        assert_true(values[i].modes == HWTALLY_MODE_USER || values[i].modes == BOTH_MODES);
        assert_true(!rig.events[i].modes || values[i].modes == rig.events[i].modes);
        assert_int_equal(described(counters, i).modes, values[i].modes);
        assert_worth(values[i], &rig.events[i], units[values[i].modes]);
    }
}

static void assert_strict(const char *list, uint32_t modes)
{
    int code = try_begin(list, &rig.options), expected = rig.modifier_codes[modes - 1];
    bool is_host_refusal = code == HWTALLY_ERR_PERMISSION || code == HWTALLY_ERR_UNSUPPORTED;
    if (expected == RIG_DEPENDS_ON_HOST)
        expected = is_host_refusal ? code : HWTALLY_OK;
    check_code(code, expected, NULL, __FILE__, __LINE__);
    if (code != HWTALLY_OK)
        return;
    unsigned units[BOTH_MODES + 1] = {0};
    work_in_both_modes(units);
    end();
    assert_int_equal(values[0].modes, modes);
    assert_worth(values[0], &rig.events[0], units[modes]);
}

TEST(a_modifier_is_obeyed_or_refused)
{
    static const char *const modifiers[] = {"", "u", "k", "uk"};
    const char *name = rig.events[0].name;
    int length = (int)strcspn(name, ":");
    for (uint32_t modes = HWTALLY_MODE_USER; modes <= BOTH_MODES; modes++) {
        assert_strict(list_of("%.*s:%s", length, name, modifiers[modes]), modes);
        assert_strict(list_of("{%.*s}:%s", length, name, modifiers[modes]), modes);
    }
}

TEST(a_missing_event_fails_the_open)
{
    assert_open_fails(list_of("%s,%s", all_events, rig.missing_event), &rig.options,
                      rig.missing_code, rig.missing_event);
    assert_open_fails(rig.missing_event, allowing_missing(), rig.missing_code, rig.missing_event);
}

TEST(a_missing_event_that_is_allowed_has_a_reason_and_no_value)
{
    begin(list_of("%s,%s", rig.missing_event, all_events), allowing_missing());
    rig_work(1);
    end();
    assert_all_worth(values + 1, 1);

    hwtally_event_info info = described(counters, 0);
    assert_int_equal(info.error, rig.missing_code);
    assert_null(info.native);
    assert_int_equal(info.backend, 0);
    assert_true(info.reason && *info.reason);
    assert_unavailable(values[0], info.reason);
    assert_string_equal(values[0].remedy, info.remedy);
}

TEST(a_misspelt_name_is_an_error_with_a_suggestion)
{
    static const char *const slips[][2] = {
        {"cylces", "cycles"}, {"instrucions:u", "instructions"}, {"page-fualts", "page-faults"}};
    for (size_t i = 0; i < LENGTH(slips); i++) {
        const char *list = list_of("%s,%s,%s", all_events, rig.missing_event, slips[i][0]);
        assert_open_fails(list, &rig.options, HWTALLY_ERR_UNKNOWN_EVENT, slips[i][1]);
        assert_open_fails(list, allowing_missing(), HWTALLY_ERR_UNKNOWN_EVENT, slips[i][1]);
    }
}

TEST(a_malformed_list_is_an_error)
{
    static const char *const lists[] = {"", "cycles,", "{cycles", "cycles:x",
                                        "cycles instructions"};
    for (size_t i = 0; i < LENGTH(lists); i++)
        assert_open_fails(lists[i], allowing_missing(), HWTALLY_ERR_SYNTAX, NULL);
}

TEST(a_handle_describes_itself)
{
    begin(list_of("%s,wall-time", all_events), &rig.options);
    assert_true(!rig.backend || hwtally_backend(counters) == rig.backend);
    assert_int_equal(described(counters, 0).backend, hwtally_backend(counters));
    uint32_t counters_seen = 0;
    for (size_t i = 0; i < event_count; i++) {
        hwtally_event_info info = described(counters, i);
        assert_string_equal(info.name, rig.events[i].name);
        assert_true(info.native && *info.native);
        assert_string_equal(info.unit, strcmp(info.name, "task-clock") == 0 ? "ns" : "count");
        assert_true(!info.error && !info.reason && !info.remedy);
        assert_in_range(info.read_method, HWTALLY_READ_SYSCALL, HWTALLY_READ_DIRECT);
        assert_int_equal(info.counter >= 0, info.backend == HWTALLY_BACKEND_KPC);
        uint32_t counter = info.counter >= 0 ? UINT32_C(1) << info.counter : 0;
        assert_false(counters_seen & counter);
        counters_seen |= counter;
    }
    assert_true(!rig.options.read_method ||
                described(counters, 0).read_method == rig.options.read_method);
    assert_int_equal(described(counters, event_count).backend, HWTALLY_BACKEND_SYSTEM);
    assert_string_equal(described(counters, event_count).unit, "ns");

    hwtally_event_info info = {.size = sizeof info};
    assert_fails(hwtally_describe(counters, event_count + 1, &info, &err), HWTALLY_ERR_ARGUMENT,
                 "index");
}

TEST(a_description_fills_only_the_size_that_is_stated)
{
    begin(all_events, &rig.options);
    hwtally_event_info info = {.size = offsetof(hwtally_event_info, native), .native = "untouched"};
    assert_ok(hwtally_describe(counters, 0, &info, &err));
    assert_string_equal(info.name, rig.events[0].name);
    assert_string_equal(info.native, "untouched");
    info.size = 0;
    assert_fails(hwtally_describe(counters, 0, &info, &err), HWTALLY_ERR_ARGUMENT, "sizeof");
}

TEST(options_may_come_from_an_older_or_a_newer_header)
{
    struct {
        hwtally_options known;
        uint64_t later;
    } options = {rig.options, 0};
    options.known.size = sizeof options;
    begin(all_events, &options.known);
    assert_still_counts();
    options.later = 1;
    assert_open_fails(all_events, &options.known, HWTALLY_ERR_ARGUMENT, "newer");

    options.known.size = offsetof(hwtally_options, flags);
    options.known.flags = UINT32_MAX;
    options.known.database_path = "/nowhere";
    begin(all_events, &options.known);
    assert_still_counts();
}

TEST(bad_options_are_named)
{
    assert_open_fails(all_events, &(hwtally_options){0}, HWTALLY_ERR_ARGUMENT, "sizeof");
    assert_open_fails(all_events, OPTIONS(.backend = 99), HWTALLY_ERR_ARGUMENT, "backend");
    assert_open_fails(all_events, OPTIONS(.scope = 2), HWTALLY_ERR_ARGUMENT, "scope");
    assert_open_fails(all_events, OPTIONS(.flags = 1U << 31), HWTALLY_ERR_ARGUMENT, "flags");
    assert_open_fails(all_events, OPTIONS(.read_method = 3), HWTALLY_ERR_ARGUMENT, "read_method");
}

TEST(null_arguments_are_errors)
{
    hwtally_event_info info = {.size = sizeof info};
    begin(all_events, &rig.options);
    assert_open_fails(NULL, NULL, HWTALLY_ERR_ARGUMENT, "NULL");
    assert_fails(hwtally_open(NULL, all_events, NULL, &err), HWTALLY_ERR_ARGUMENT, "NULL");
    assert_fails(hwtally_start(NULL, &err), HWTALLY_ERR_ARGUMENT, "NULL");
    assert_fails(hwtally_stop(NULL, &err), HWTALLY_ERR_ARGUMENT, "NULL");
    assert_int_equal(hwtally_read(NULL, &after), HWTALLY_ERR_ARGUMENT);
    assert_fails(hwtally_delta(NULL, &before, &before, values, 1, &err), HWTALLY_ERR_ARGUMENT,
                 "NULL");
    assert_fails(hwtally_totals(NULL, &before, values, 1, &err), HWTALLY_ERR_ARGUMENT, "NULL");
    assert_fails(hwtally_describe(NULL, 0, &info, &err), HWTALLY_ERR_ARGUMENT, NULL);
    assert_fails(hwtally_describe(counters, 0, NULL, &err), HWTALLY_ERR_ARGUMENT, "NULL");
    assert_int_equal(hwtally_event_count(NULL), 0);
    assert_int_equal(hwtally_event_index(NULL, "cycles"), -1);
    assert_int_equal(hwtally_event_index(counters, NULL), -1);
    assert_int_equal(hwtally_backend(NULL), 0);
    assert_false(hwtally_is_running(NULL));
    hwtally_close(NULL);
}

TEST(success_leaves_the_error_alone)
{
    hwtally_error untouched, error;
    memset(&untouched, 0x5a, sizeof untouched);
    error = untouched;
    const char *list = list_of("%s,%s", all_events, rig.missing_event);
    assert_int_equal(hwtally_open(&counters, list, allowing_missing(), &error), HWTALLY_OK);
    assert_int_equal(hwtally_start(counters, &error), HWTALLY_OK);
    hwtally_read(counters, &after);
    assert_int_equal(hwtally_totals(counters, &after, values, LENGTH(values), &error), HWTALLY_OK);
    assert_int_equal(hwtally_stop(counters, &error), HWTALLY_OK);
    assert_memory_equal(&error, &untouched, sizeof error);
}

int run_request_tests(void)
{
    const struct CMUnitTest tests[] = {
        CONTRACT_TEST(a_handle_takes_64_events_and_no_more),
        CONTRACT_TEST(names_are_matched_in_any_case_and_repeated_as_given),
        CONTRACT_TEST(braces_change_neither_order_nor_counts),
        CONTRACT_TEST(a_value_says_which_modes_it_covers),
        CONTRACT_TEST(a_modifier_is_obeyed_or_refused),
        CONTRACT_TEST(a_missing_event_fails_the_open),
        CONTRACT_TEST(a_missing_event_that_is_allowed_has_a_reason_and_no_value),
        CONTRACT_TEST(a_misspelt_name_is_an_error_with_a_suggestion),
        CONTRACT_TEST(a_malformed_list_is_an_error),
        CONTRACT_TEST(a_handle_describes_itself),
        CONTRACT_TEST(a_description_fills_only_the_size_that_is_stated),
        CONTRACT_TEST(options_may_come_from_an_older_or_a_newer_header),
        CONTRACT_TEST(bad_options_are_named),
        CONTRACT_TEST(null_arguments_are_errors),
        CONTRACT_TEST(success_leaves_the_error_alone),
    };
    return cmocka_run_group_tests_name(rig.name, tests, NULL, NULL);
}
