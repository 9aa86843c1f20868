#include "regions/print.h"

#include "base/error.h"
#include "os/descriptor.h"
#include "os/signal_hold.h"
#include "regions/standard_error.h"
#include "text/region_tree.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

/* Returns 0 or an errno. A wide stream takes no bytes, so they go to its descriptor. */
static int write_to_stream(FILE *out, const char *text, size_t size)
{
    hwt_os_signal_hold hold;
    hwt_os_hold_signals(&hold, fileno(out), false);
    bool is_wide = fwide(out, 0) > 0;
    int error = !is_wide && fwrite(text, 1, size, out) < size ? errno : 0;
    int flush_error = hwt_os_flush_held(out);
    hwt_os_release_signals(&hold);
    error = error ? error : flush_error;
    return is_wide && !error ? hwt_os_write_all(fileno(out), text, size) : error;
}

int hwt_print_region_report(const hwt_results *results, FILE *out, hwtally_error *err)
{
    int fd = out ? -1 : hwt_original_stderr();
    if (!out && fd < 0)
        return HWTALLY_OK;
    /* Standard error has no buffer, and other processes may be printing too. */
    char *text = NULL;
    size_t size = 0;
    hwt_terminal term =
        out || fd == STDERR_FILENO ? hwt_terminal_on(out ? out : stderr) : (hwt_terminal){0};
    term.out = open_memstream(&text, &size);
    if (!term.out)
        return hwt_fail_no_memory(err);
    hwt_view view = hwt_terminal_view(term);
    putc('\n', term.out);
    hwt_view_regions(&view, results);
    hwt_notes_gather_warnings(&view.notes, &results->warnings);
    hwt_view_notes(&view);
    bool is_whole = fclose(term.out) == 0 && !view.has_failed;
    int error = !is_whole ? 0
                : out     ? write_to_stream(out, text, size)
                          : hwt_os_write_all(fd, text, size);
    free(text);
    if (!is_whole)
        return hwt_fail_no_memory(err);
    if (error)
        return hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, "check where the stream leads",
                              "the regions could not be printed");
    return HWTALLY_OK;
}
