#include "measure/switching.h"

#include "base/duration.h"
#include "base/text.h"
#include "support/errors.h"
#include "text/quantity.h"

#include <string.h>

static bool add_time(switching *s, const char *text, size_t length)
{
    char word[64];
    uint64_t ns = 0;
    if (!hwt_copy_part(word, sizeof word, text, length))
        return false;
    bool is_zero = !strcmp(word, "0") || !strcmp(word, "0s") || !strcmp(word, "0ms");
    if ((!is_zero && hwt_parse_duration(word, "delay", &ns, NULL)) ||
        (s->time_count && ns <= s->times_ns[s->time_count - 1]))
        return false;
    s->times_ns[s->time_count++] = ns;
    return true;
}

/* Reads TIME, or FROM-TO[,FROM-TO...]. */
static int read_delay(switching *s, const char *text, hwtally_error *err)
{
    const char *at = text;
    bool is_good;
    do {
        if (s->time_count == HWT_LENGTH(s->times_ns))
            return hwt_fail(err, HWTALLY_ERR_LIMIT, "use --control for more",
                            "--delay takes at most %d ranges", MAX_DELAY_RANGES);
        size_t length = strcspn(at, s->time_count % 2 ? "," : "-");
        is_good = add_time(s, at, length);
        at += length;
    } while (is_good && *at++);
    if (!is_good || (s->time_count > 1 && s->time_count % 2))
        return fail_usage(err,
                          "give a time from 1ms to 1000h, such as 500 or 2.5s; rising ranges, such "
                          "as 1s-2s,5s-6s; or -1, with --control",
                          "'%.60s' will not do for --delay", text);
    s->starts_off = s->times_ns[0] > 0;
    if (s->time_count == 1 && !s->starts_off)
        s->time_count = 0;
    return HWTALLY_OK;
}

int switching_check_delay(const char *delay, hwtally_error *err)
{
    return delay && !hwt_same_text(delay, "-1") ? read_delay(&(switching){0}, delay, err)
                                                : HWTALLY_OK;
}

int switching_open(switching *s, const switching_options *given, hwtally_error *err)
{
    *s = (switching){.starts_off = hwt_same_text(given->delay, "-1")};
    if (s->starts_off && !given->control)
        return fail_usage(err, "add --control fifo:FILE, and write `enable` to that",
                          "with --delay -1 alone, nothing would switch counting on");
    int code = given->delay && !s->starts_off ? read_delay(s, given->delay, err) : HWTALLY_OK;
    return code || !given->control ? code : control_open(&s->control, given->control, err);
}

void switching_explain(const switching *s, hwt_arena *arena, hwt_measurement *m)
{
    if (*s->control.first_unknown)
        hwt_warn(
            arena, m,
            "--control ignored the command '%s'. It takes enable, disable, stop and ping, each "
            "on a line of its own and for all events at once",
            s->control.first_unknown);
    if (switching_is_used(s) && m->elapsed_ns)
        hwt_warn(arena, m, "the values cover only the %s%s for which %s had counting on",
                 hwt_brief_quantity((double)m->elapsed_ns, HWT_UNIT_NS).number,
                 m->run_count > 1 ? ", over all runs," : "",
                 s->control.is_open ? "--control" : "--delay");
}
