#include "measure/simulated/log.h"

#include "base/text.h"

#include <string.h>

static void read_log_line(valgrind_log *log, const char *line)
{
    static const char *const sources[] = {
        "valgrind: ", "Callgrind: ", "hwtally: ", "vex: ", "Error: "};
    uint64_t pid;
    const char *message = skip_text(skip_number(skip_text(line, "=="), 10, &pid), "== ");
    log->programs += skip_text(message, "Command: ") != NULL;
    log->has_refused_program |= skip_text(message, "Warning: Can't execute setuid") != NULL;
    log->has_too_many_threads |= skip_text(line, "Use --max-threads") != NULL;
    const char *call = strstr(line, "WARNING: unhandled ") ? strstr(line, " syscall: ") : NULL;
    if (call && !*log->unknown_call)
        hwt_printable(log->unknown_call, sizeof log->unknown_call, call + strlen(" syscall: "));
    if (*log->first_error)
        return;
    const char *text = message ? message : line;
    const char *error = log->is_error_next ? text + strspn(text, " ") : NULL;
    for (size_t i = 0; i < HWT_LENGTH(sources) && !error; i++)
        error = hwt_skip_prefix_fold(text, sources[i]);
    log->is_error_next = skip_text(error, "the 'impossible' happened") != NULL;
    if (error && !log->is_error_next)
        hwt_printable(log->first_error, sizeof log->first_error, error);
}

void log_read(valgrind_log *log, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (line_add(&log->line, bytes[i]))
            read_log_line(log, log->line.text);
}
