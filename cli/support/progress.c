#include "support/progress.h"

#include "base/text.h"
#include "os/posix.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { CELLS = 12, WIDTH = 40, REDRAW_NS = 100000000 };

/*
 * The command shares the terminal. So the bar sits at the right and leaves the cursor where it was,
 * and the command's lines stay readable.
 */
progress progress_begin(void)
{
    const char *terminal = getenv("TERM");
    struct winsize size = {0};
    bool is_shown = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    int columns =
        is_shown && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    return (progress){.is_shown = is_shown && columns > WIDTH,
                      .start_ns = hwt_os_now(),
                      .column = (columns < 80 ? columns : 80) - WIDTH};
}

static void draw(const progress *bar, const char *text)
{
    fprintf(stderr, "\0337\033[%dG\033[K%.*s\0338", bar->column, WIDTH, text);
    fflush(stderr);
}

void progress_draw(progress *bar, uint64_t done, uint64_t total)
{
    uint64_t now = hwt_os_now();
    if (!bar->is_shown || total < 2 || (bar->drawn_ns && now - bar->drawn_ns < REDRAW_NS))
        return;
    bar->drawn_ns = now;
    char text[96] = "[";
    for (uint64_t cell = 0; cell < CELLS; cell++)
        text[cell + 1] = cell * total < done * CELLS ? '#' : '.';
    hwt_append(text, sizeof text, "] %" PRIu64 "/%" PRIu64, done, total);
    if (done > 0 && done < total) {
        uint64_t seconds = (now - bar->start_ns) / done * (total - done) / 1000000000 + 1;
        hwt_append(text, sizeof text, ", %" PRIu64 ":%02" PRIu64 " left", seconds / 60,
                   seconds % 60);
    }
    draw(bar, text);
}

void progress_end(progress *bar)
{
    if (bar->drawn_ns)
        draw(bar, "");
    bar->drawn_ns = 0;
}
