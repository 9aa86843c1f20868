/*
 * Every process writes to the one pipe, so the bodies of dumps get mixed up. Only their headers are
 * read. Each is at the start of a write, and so nearly always whole; a broken one is detected,
 * because its lines must follow each other in a set order.
 */
#include "measure/simulated/callgrind.h"

#include "base/number.h"
#include "base/text.h"
#include "regions/protocol.h"

#include <string.h>

const char *const cost_names[COST_KINDS] = {"Ir",   "Dr",   "Dw", "I1mr", "D1mr", "D1mw", "ILmr",
                                            "DLmr", "DLmw", "Bc", "Bcm",  "Bi",   "Bim"};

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

static const char *after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static const char *number(const char *text, unsigned base, uint64_t *value)
{
    return text ? hwt_parse_u64(text, base, value) : NULL;
}

static bool is_end(const char *text)
{
    return text && !*text;
}

static bool read_range(callgrind_reader *r, const char *text)
{
    return is_end(number(after(number(text, 10, &r->current.from), " - "), 10, &r->current.to));
}

static bool read_trigger(callgrind_reader *r, const char *text)
{
    dump *d = &r->current;
    const char *call = after(text, "--dump-before=");
    const char *label = after(text, "Client Request: " HWT_SIMULATED_LABEL);
    if (label) {
        d->trigger = DUMP_AT_MARK;
        label = after(number(label, 16, &d->mark.region), " ");
        label = after(number(label, 10, &d->mark.pid), " ");
        return is_end(number(label, 10, &d->mark.thread));
    }
    d->trigger = is_end(after(text, "Program termination")) ? DUMP_AT_END : DUMP_OTHER;
    for (size_t i = 0; call && i < WATCHED_CALL_COUNT; i++) {
        size_t length = strcspn(call, "@");
        if (strncmp(call, watched_calls[i].name, length) == 0 && !watched_calls[i].name[length])
            d->trigger = watched_calls[i].trigger;
    }
    return true;
}

static bool read_events(callgrind_reader *r, const char *text)
{
    for (r->column_count = 0; *text == ' ' && r->column_count < COST_KINDS;) {
        size_t length = strcspn(++text, " ");
        cost_kind kind = COST_IR;
        while (kind < COST_KINDS &&
               (strncmp(text, cost_names[kind], length) != 0 || cost_names[kind][length]))
            kind++;
        if (kind == COST_KINDS)
            return false;
        r->columns[r->column_count++] = kind;
        text += length;
    }
    return is_end(text);
}

/* Zeros at the end are left out. */
static bool read_summary(callgrind_reader *r, const char *text)
{
    for (size_t i = 0; i < r->column_count && text && *text; i++)
        text = number(after(text, " "), 10, &r->current.costs.of[r->columns[i]]);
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
    const char *creator = after(line, "creator: ");
    if (creator && !*r->creator)
        hwt_printable(r->creator, sizeof r->creator, creator);
    number(after(line, "pid: "), 10, &r->current.pid);
    number(after(line, "thread: "), 10, &r->current.thread);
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
    const char *text = after(line, steps[r->step].prefix);
    if (text && steps[r->step].read(r, text))
        r->step++;
    else if (r->step != STEP_RANGE && (!*line || after(line, "positions:")))
        return;
    else if (text || r->step != STEP_RANGE || after(line, steps[STEP_TRIGGER].prefix))
        start_over(r, true);
    else
        read_preamble(r, line);
}

static void read_log_line(callgrind_reader *r, const char *line)
{
    uint64_t pid;
    const char *message = after(number(after(line, "=="), 10, &pid), "== ");
    if (after(message, "Command: "))
        r->programs++;
    message = message ? message : line;
    bool is_error = hwt_skip_prefix_fold(message, "valgrind: ") || after(message, "Callgrind: ") ||
                    after(message, "Error: ");
    if (is_error && !*r->first_error)
        hwt_printable(r->first_error, sizeof r->first_error, strchr(message, ' ') + 1);
}

static void split(callgrind_reader *r, line_buffer *line, const char *bytes, size_t size,
                  void (*read_line)(callgrind_reader *r, const char *line))
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\n') {
            line->text[line->length] = '\0';
            line->length = 0;
            read_line(r, line->text);
        } else if (line->length + 1 < sizeof line->text) {
            line->text[line->length++] = bytes[i];
        }
    }
}

void callgrind_read_dumps(callgrind_reader *r, const char *bytes, size_t size)
{
    split(r, &r->dump_line, bytes, size, read_dump_line);
}

void callgrind_read_log(callgrind_reader *r, const char *bytes, size_t size)
{
    split(r, &r->log_line, bytes, size, read_log_line);
}

void callgrind_finish(callgrind_reader *r)
{
    start_over(r, r->step != STEP_RANGE);
}
