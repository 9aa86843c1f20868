#include "measure.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *copies(size_t count, const char *before, const char *event, const char *after)
{
    static char list[2048];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        length += (size_t)snprintf(list + length, sizeof list - length, "%s%s%s",
                                   i == 0 ? before : ",", event, i + 1 == count ? after : "");
        assert_true(length < sizeof list);
    }
    return list;
}

int try_start(hwtally_counters **counters, const char *events, uint32_t flags, uint32_t read_method,
              hwtally_error *err)
{
    hwtally_options options = HWTALLY_OPTIONS_INIT;
    options.flags = flags;
    options.read_method = read_method;

    int code = hwtally_open(counters, events, &options, err);
    if (code == HWTALLY_OK)
        code = hwtally_start(*counters, err);
    if (code != HWTALLY_OK) {
        hwtally_close(*counters);
        *counters = NULL;
    }
    return code;
}

hwtally_counters *start(const char *events, uint32_t flags, uint32_t read_method)
{
    hwtally_counters *counters;
    hwtally_error err;
    if (try_start(&counters, events, flags, read_method, &err) != HWTALLY_OK)
        fail_msg("%s: %s; %s", events, err.cause, err.remedy);
    return counters;
}

void assert_refused(const char *events, uint32_t flags, int code, const char *mention)
{
    hwtally_counters *counters;
    hwtally_error err;
    int result = try_start(&counters, events, flags, HWTALLY_READ_AUTO, &err);
    hwtally_close(counters);

    assert_string_equal(hwtally_error_name(result), hwtally_error_name(code));
    assert_true(err.cause[0] != '\0' && err.remedy[0] != '\0');
    if (!strstr(err.cause, mention) && !strstr(err.remedy, mention))
        fail_msg("\"%s; %s\" does not mention %s", err.cause, err.remedy, mention);
}

void assert_unavailable(const hwtally_value *value)
{
    assert_int_equal(value->status, HWTALLY_UNAVAILABLE);
    assert_true(value->reason && value->reason[0] != '\0');
    assert_true(value->remedy && value->remedy[0] != '\0');
}

void assert_read_method(const hwtally_counters *counters, uint32_t read_method)
{
    for (size_t i = 0; i < hwtally_event_count(counters); i++) {
        hwtally_event_info info = {.size = sizeof info};
        assert_int_equal(hwtally_describe(counters, i, &info, NULL), HWTALLY_OK);
        assert_int_equal(info.read_method, read_method);
    }
}

void measure(hwtally_counters *counters, void (*work)(uint64_t), uint64_t turns,
             hwtally_value *values)
{
    hwtally_snapshot before, after;
    hwtally_error err;

    hwtally_read(counters, &before);
    work(turns);
    hwtally_read(counters, &after);
    if (hwtally_delta(counters, &before, &after, values, hwtally_event_count(counters), &err))
        fail_msg("%s; %s", err.cause, err.remedy);
}

static int meter;

int open_meter(void **state)
{
    (void)state;
    struct perf_event_attr attr = {
        .type = PERF_TYPE_HARDWARE, .size = sizeof attr, .config = PERF_COUNT_HW_INSTRUCTIONS};
    meter = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    return meter < 0;
}

uint64_t read_meter(void)
{
    uint64_t count = 0;
    assert_int_equal(read(meter, &count, sizeof count), sizeof count);
    return count;
}

static int compare_counts(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

uint64_t median_of(uint64_t *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, compare_counts);
    return samples[count / 2];
}
