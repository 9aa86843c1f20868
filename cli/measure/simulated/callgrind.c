/*
 * Every process writes to the one pipe, so the bodies of dumps get mixed up. Only their headers are
 * read. Each is at the start of a write, and so nearly always whole; a broken one is detected,
 * because its lines must follow each other in a set order.
 */
#include "measure/simulated/callgrind.h"

#include "base/text.h"
#include "regions/protocol.h"
#include "simulated/events.h"

const watched_call watched_calls[WATCHED_CALL_COUNT] = {
    {"fork", DUMP_BEFORE_FORK},
    {"_Fork", DUMP_BEFORE_INNER_FORK},
    {"vfork", DUMP_BEFORE_SPAWN},
    {"posix_spawn", DUMP_BEFORE_SPAWN},
    {"posix_spawn@*", DUMP_BEFORE_SPAWN},
    {"posix_spawnp", DUMP_BEFORE_SPAWN},
    {"posix_spawnp@*", DUMP_BEFORE_SPAWN},
    {"execve", DUMP_BEFORE_EXEC},
    {"execveat", DUMP_BEFORE_EXEC},
    {"fexecve", DUMP_BEFORE_EXEC},
};

/* The line of a header that comes next. */
enum { STEP_RANGE, STEP_TRIGGER, STEP_EVENTS, STEP_SUMMARY, STEP_BLANK };

static bool is_end(const char *text)
{
    return text && !*text;
}

static bool read_range(callgrind_reader *r, const char *text)
{
    return is_end(
        skip_number(skip_text(skip_number(text, 10, &r->current.from), " - "), 10, &r->current.to));
}

static bool read_trigger(callgrind_reader *r, const char *text)
{
    dump *d = &r->current;
    const char *call = skip_text(text, "--dump-before=");
    const char *label = skip_text(text, "Client Request: ");
    if (skip_text(label, HWT_SIMULATED_LABEL)) {
        d->trigger = DUMP_AT_MARK;
        return mark_label_parse(label, &d->mark);
    }
    d->trigger = is_end(skip_text(text, "Program termination")) ? DUMP_AT_END : DUMP_OTHER;
    for (size_t i = 0; call && i < WATCHED_CALL_COUNT; i++) {
        size_t length = strcspn(call, "@");
        if (strncmp(call, watched_calls[i].name, length) == 0 && !watched_calls[i].name[length])
            d->trigger = watched_calls[i].trigger;
    }
    return true;
}

/* No event counts the stores, Dw. */
static bool read_events(callgrind_reader *r, const char *text)
{
    for (r->column_count = 0; *text == ' ' && r->column_count < HWT_LENGTH(r->columns);) {
        char name[8];
        size_t length = strcspn(++text, " ");
        hwt_copy_part(name, sizeof name, text, length);
        hwt_cost cost = HWT_COST_INSTRUCTIONS;
        while (cost < HWT_COST_COUNT && strcmp(name, hwt_cost_names[cost]) != 0)
            cost++;
        if (cost == HWT_COST_COUNT && strcmp(name, "Dw") != 0)
            return false;
        r->columns[r->column_count++] = cost;
        text += length;
    }
    return is_end(text);
}

/* Zeros at the end are left out. */
static bool read_summary(callgrind_reader *r, const char *text)
{
    uint64_t stores;
    for (size_t i = 0; i < r->column_count && text && *text; i++)
        text = skip_number(skip_text(text, " "), 10,
                           r->columns[i] < HWT_COST_COUNT ? &r->current.costs.of[r->columns[i]]
                                                          : &stores);
    return is_end(text);
}

static void start_over(callgrind_reader *r, bool is_damaged)
{
    r->is_damaged |= is_damaged;
    r->current = (dump){0};
    r->step = STEP_RANGE;
}

static void read_preamble(callgrind_reader *r, const char *line)
{
    const char *creator = skip_text(line, "creator: ");
    if (creator && !*r->creator)
        hwt_printable(r->creator, sizeof r->creator, creator);
    skip_number(skip_text(line, "pid: "), 10, &r->current.pid);
    skip_number(skip_text(line, "thread: "), 10, &r->current.thread);
}

static void read_dump_line(callgrind_reader *r, const char *line)
{
    static const struct {
        const char *prefix;
        bool (*read)(callgrind_reader *r, const char *text);
    } steps[] = {[STEP_RANGE] = {"desc: Timerange: Basic block ", read_range},
                 [STEP_TRIGGER] = {"desc: Trigger: ", read_trigger},
                 [STEP_EVENTS] = {"events:", read_events},
                 [STEP_SUMMARY] = {"summary:", read_summary}};
    if (r->step == STEP_BLANK) {
        r->current.thread += !r->current.thread;
        if (!*line)
            r->on_dump(r->context, &r->current);
        start_over(r, *line);
        return;
    }
    const char *text = skip_text(line, steps[r->step].prefix);
    if (text && steps[r->step].read(r, text))
        r->step++;
    else if (r->step != STEP_RANGE && (!*line || skip_text(line, "positions:")))
        return;
    else if (text || r->step != STEP_RANGE || skip_text(line, steps[STEP_TRIGGER].prefix))
        start_over(r, true);
    else
        read_preamble(r, line);
}

void callgrind_read_dumps(callgrind_reader *r, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (line_add(&r->line, bytes[i]))
            read_dump_line(r, r->line.text);
}

void callgrind_finish(callgrind_reader *r)
{
    start_over(r, r->step != STEP_RANGE);
}
