/* The hottest lines, with their text where the source is at hand. */
#include "views/profile_parts.h"

#include "base/file.h"
#include "profile/names.h"
#include "support/invoker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_SIZE = 16 << 20, LINE_WIDTH = 60 };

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

static void add_line(hwt_table *table, const profile_table *t, const profile_row *row)
{
    const profile_frame *frame = row->frame;
    bool has_line = frame->file && frame->line;
    char place[2048], source[1024] = "", indented[1024] = "  ";
    if (has_line)
        hwt_format(place, sizeof place, "%s:%u in %s", base_name(frame->file), frame->line,
                   row->label);
    else
        hwt_format(place, sizeof place, "%s%s", row->label,
                   *row->label == '[' ? "" : " (no line is known)");
    hwt_table_row_for(table, SIZE_MAX, row);
    put_share(table, HWT_BOLD, &t->sum, row->self);
    put_short_name(table, HWT_PLAIN, place, LINE_WIDTH);
    put_short_name(table, HWT_DIM, base_name(row->module), 0);
    if (!has_line || !read_line(frame->file, frame->line, source, sizeof source) || !*source)
        return;
    put_short_name(table, HWT_BLUE, source, 0);
    /* The terminal has no room for that column, so it gets the source as a row of its own. */
    hwt_shorten(indented + 2, sizeof indented - 2, source, LINE_WIDTH - 2);
    hwt_table_row(table);
    hwt_table_skip(table, 2);
    hwt_table_put(table, (hwt_cell){.text = indented, .full = "", .style = HWT_BLUE});
}

void view_lines(hwt_view *view, const hwt_measurement *m, size_t id, size_t most_rows)
{
    static const hwt_title titles[] = {
        {"self", NULL}, {"", "\u00b1"}, {"line", NULL}, {"", "module"}, {"", "source"}};
    profile_table t = table_by_line(m->profile, m->profile_event);
    const profile_row *hottest = NULL; /* outside the kernel and unknown code */
    hwt_section section = {.kind = "line", .id = id, .table.layout = "r-lll"};
    hwt_table_titles(&section.table, titles, HWT_LENGTH(titles));
    for (size_t i = 0; i < t.count && i < most_rows && t.rows[i].self; i++) {
        add_line(&section.table, &t, &t.rows[i]);
        if (!hottest && *t.rows[i].label != '[')
            hottest = &t.rows[i];
    }
    if (hottest && !hottest->frame->line)
        hwt_section_note(
            &section, HWT_YELLOW, "Note:",
            "to get lines in %.200s, build with -g or install its debug symbols, and record again",
            base_name(hottest->module));
    section.table.arena.failed |= t.arena.failed;
    hwt_view_add(view, &section);
    table_free(&t);
}
