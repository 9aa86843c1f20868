/* The hottest lines, with their text where the source is at hand. */
#include "views/profile.h"

#include "base/file.h"
#include "profile/names.h"
#include "profile/table.h"
#include "support/invoker.h"
#include "text/quantity.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_SIZE = 16 << 20, INDENT = 17 };

/* The path comes from a file that may be anyone's, so a pipe or a device is never opened. */
static bool read_line(const char *path, uint32_t line, char *out, size_t size)
{
    hwt_bytes source = {0};
    struct stat status;
    invoker_become();
    bool is_read = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                   hwt_read_file(path, MAX_SOURCE_SIZE, &source) == 0 &&
                   hwt_decode_text(&source) == 0;
    invoker_leave();
    const char *at = is_read ? source.data : NULL;
    for (; at && line > 1; line--)
        at = (at = strchr(at, '\n')) ? at + 1 : NULL;
    if (at) {
        at += strspn(at, " \t");
        hwt_copy_part(out, size, at, strcspn(at, "\r\n"));
        for (char *tab = out; (tab = strchr(tab, '\t'));)
            *tab = ' ';
    }
    bool is_found = at != NULL;
    free(source.data);
    return is_found;
}

static void print_line(const hwt_terminal *term, const profile_table *t, const profile_row *row)
{
    const profile_frame *frame = row->frame;
    char figure[HWT_NUMBER_SIZE + 16], error[HWT_NUMBER_SIZE], text[1024], shortened[1024];
    hwt_format(figure, sizeof figure, "%8s",
               hwt_percentage((double)row->self / (double)t->sum.value, 1).number);
    hwt_put(term, HWT_BOLD, figure);
    hwt_format_fixed(error, 100 * share_error(&t->sum, row->self), 1);
    hwt_format(figure, sizeof figure, " \u00b1%-5s  ", error);
    hwt_put(term, HWT_DIM, figure);
    if (frame->file && frame->line)
        hwt_format(text, sizeof text, "%s:%u in %s", base_name(frame->file), frame->line,
                   row->label);
    else
        hwt_format(text, sizeof text, "%s%s", row->label,
                   *row->label == '[' ? "" : " (no line is known)");
    hwt_shorten(shortened, sizeof shortened, text, HWT_TERMINAL_WIDTH - INDENT);
    hwt_put(term, HWT_PLAIN, shortened);
    putc('\n', term->out);
    if (!frame->file || !frame->line || !read_line(frame->file, frame->line, text, sizeof text))
        return;
    hwt_shorten(shortened, sizeof shortened, text, HWT_TERMINAL_WIDTH - INDENT - 2);
    fprintf(term->out, "%*s", INDENT + 2, "");
    hwt_put(term, HWT_BLUE, shortened);
    putc('\n', term->out);
}

int print_lines(const hwt_terminal *term, const hwt_measurement *m, size_t most_rows,
                hwtally_error *err)
{
    profile_table t = table_by_line(m->profile, m->profile_event);
    const profile_row *hottest = NULL; /* outside the kernel and unknown code */
    hwt_put(term, HWT_DIM, "    self         line");
    putc('\n', term->out);
    for (size_t i = 0; i < t.count && i < most_rows && t.rows[i].self; i++) {
        print_line(term, &t, &t.rows[i]);
        if (!hottest && *t.rows[i].label != '[')
            hottest = &t.rows[i];
    }
    if (hottest && !hottest->frame->line)
        hwt_paragraph(
            term, HWT_YELLOW, "  Note: ",
            "to get lines in %.200s, build with -g or install its debug symbols, and record again",
            base_name(hottest->module));
    putc('\n', term->out);
    int code = t.arena.failed ? hwt_fail_no_memory(err) : HWTALLY_OK;
    table_free(&t);
    return code;
}
