#include "formats/stat_output.h"

#include "formats/perf_layout.h"
#include "views/measurement.h"
#include "views/results.h"

#include <string.h>

static bool is_as_perf(const stat_output *output)
{
    return output->separator || output->given->json_lines;
}

static hwt_output_mode mode_of(const stat_layout *given)
{
    return given->append        ? HWT_APPEND
           : given->interval_ns ? HWT_OVERWRITE_AT_ONCE
                                : HWT_REPLACE_WHEN_WHOLE;
}

int stat_output_check(stat_output *output, const stat_layout *given, hwtally_error *err)
{
    output->given = given;
    output->view = hwt_terminal_view((hwt_terminal){0});
    bool means_tab = given->separator && strcmp(given->separator, "\\t") == 0;
    output->separator = means_tab ? "\t" : given->separator;
    return file_check(given->output_path, mode_of(given), err);
}

static int open_stream(stat_output *output, hwtally_error *err)
{
    const stat_layout *given = output->given;
    if (!given->output_path) {
        output->stream = stderr;
        return HWTALLY_OK;
    }
    int code = file_open(&output->file, given->output_path, mode_of(given), err);
    output->stream = code ? NULL : output->file.stream;
    if (!code && is_as_perf(output) && !is_standard_output(given->output_path))
        print_perf_preamble(output->stream);
    return code;
}

int stat_output_begin(stat_output *output, hwtally_error *err)
{
    return output->given->interval_ns ? open_stream(output, err) : HWTALLY_OK;
}

bool stat_output_interval(stat_output *output, const hwt_measurement *interval)
{
    output->view.term = hwt_terminal_on(output->stream);
    if (is_as_perf(output))
        print_as_perf(output->stream, output->separator, output->cgroup, interval);
    else
        view_interval(&output->view, interval);
    return output->file.stream ? hwt_output_flush(&output->file) : !flush_standard_error(NULL);
}

static void print_in_layout(stat_output *output, const hwt_results *results)
{
    const hwt_measurement *whole = &results->measurements.items[0];
    if (!is_as_perf(output)) {
        output->view.term = hwt_terminal_on(output->stream);
        putc('\n', output->stream);
        view_results(&output->view, results, NULL);
        return;
    }
    if (!output->given->interval_ns)
        print_as_perf(output->stream, output->separator, output->cgroup, whole);
    /* Notes would break a script that reads standard error, but not one that reads a file. */
    if (output->stream != stderr) {
        output->view.term = hwt_terminal_on(stderr);
        hwt_notes_gather(&output->view.notes, whole);
        hwt_view_notes(&output->view);
    }
}

int stat_output_finish(stat_output *output, const hwt_results *results, hwtally_error *err)
{
    if (results->arena.failed)
        return hwt_fail_no_memory(err);
    int code = output->stream ? HWTALLY_OK : open_stream(output, err);
    if (code)
        output->stream = stderr;
    print_in_layout(output, results);
    if (output->file.stream)
        code = file_close(&output->file, err);
    else if (!output->given->output_path)
        code = flush_standard_error(err);
    return code;
}

void stat_output_free(stat_output *output)
{
    if (output->file.stream)
        file_close(&output->file, NULL);
    hwt_arena_free(&output->view.notes.arena);
}
