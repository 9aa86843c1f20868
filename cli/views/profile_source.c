/* One function's source, with its counts beside each line. */
#include "views/profile_parts.h"

#include "profile/names.h"
#include "support/source.h"

#include <stdlib.h>
#include <string.h>

/* Lines with no count are shown only this near to one that has. */
enum { CONTEXT_LINES = 3, SOURCE_WIDTH = 45 };

static bool is_in_same_text(const profile_row *a, const profile_row *b)
{
    return a->function == b->function && hwt_same_text(a->frame->file, b->frame->file);
}

static int in_source_order(const void *left, const void *right)
{
    const profile_row *a = left, *b = right;
    if (a->function != b->function)
        return a->function < b->function ? -1 : 1;
    int order = strcmp(a->frame->file, b->frame->file);
    return order ? order : (a->frame->line > b->frame->line) - (a->frame->line < b->frame->line);
}

static bool fits_profile(const source_text *source, const profile_row *rows, size_t count)
{
    for (const profile_row *row = rows; row < rows + count; row++)
        if (row->frame->line > source->count ||
            !line_has_hash(source->lines[row->frame->line - 1], row->frame->source_hash))
            return false;
    return true;
}

static void put_text(hwt_table *table, const source_text *source, size_t line, hwt_style style)
{
    char number[24], spaced[1024] = "";
    hwt_format(number, sizeof number, "%zu", line);
    hwt_table_put(table, (hwt_cell){number, .kind = HWT_CELL_NUMBER, .style = HWT_DIM});
    for (const char *at = line <= source->count ? source->lines[line - 1] : ""; *at;) {
        size_t length = strcspn(at, "\t");
        hwt_append(spaced, sizeof spaced, "%.*s%s", (int)length, at, at[length] ? "    " : "");
        at += length + (at[length] != '\0');
    }
    put_short_name(table, style, spaced, SOURCE_WIDTH + table->spare_width);
}

static void add_context(hwt_table *table, const source_text *source, size_t from, size_t to)
{
    for (size_t line = from; line < to && line <= source->count; line++) {
        hwt_table_row(table);
        hwt_table_skip(table, 4);
        put_text(table, source, line, HWT_DIM);
    }
}

static void view_text(hwt_view *view, size_t id, const profile_table *t, profile_row *rows,
                      size_t count)
{
    static const hwt_title titles[] = {{"self", NULL}, {"", "\u00b1"}, {"total", NULL},
                                       {"", "\u00b1"}, {"line", NULL}, {"source", NULL}};
    hwt_section section = {.kind = "source", .id = id, .table.layout = "r-r-rl"};
    hwt_table *table = &section.table;
    table->spare_width = view->term.spare_width;
    const char *file = rows->frame->file;
    char text[4096];
    hwt_format(text, sizeof text, "%.3000s, in %.1000s", rows->label, file);
    hwt_section_line(
        &section,
        (hwt_line){.role = HWT_LINE_INTRO, .style = HWT_BOLD, .label = "Source:", .text = text});
    source_text source = read_source_text(file, &table->arena);
    if (!fits_profile(&source, rows, count)) {
        hwt_section_note(&section, HWT_YELLOW, "Note:", "there is no text, since %.1000s %s", file,
                         source.count ? "has changed since the build" : "cannot be read here");
        source.count = 0;
    }
    hwt_table_titles(table, titles, HWT_LENGTH(titles));
    profile_sum of_totals = with_callers(t->sum);
    size_t next = 1;
    for (profile_row *row = rows; row < rows + count; row++) {
        size_t line = row->frame->line, first = line > CONTEXT_LINES ? line - CONTEXT_LINES : 1;
        add_context(table, &source, first > next ? first : next, line);
        hwt_format(text, sizeof text, "%.255s:%zu in %.3000s", base_name(file), line, row->label);
        row->label = hwt_arena_copy(&table->arena, text);
        hwt_table_row_for(table, SIZE_MAX, row->label ? row : NULL);
        put_share(table, row->self ? HWT_BOLD : HWT_DIM, &t->sum, row->self);
        put_share(table, HWT_PLAIN, &of_totals, row->total);
        put_text(table, &source, line, HWT_PLAIN);
        next = line + 1 + CONTEXT_LINES;
        next = row + 1 < rows + count && row[1].frame->line < next ? row[1].frame->line : next;
        add_context(table, &source, line + 1, next);
    }
    hwt_view_add(view, &section);
}

void view_source(hwt_view *view, const hwt_measurement *m, size_t id, const char *function)
{
    profile_table t = table_by_line(m->profile, m->profile_event);
    size_t count = 0;
    const char *module = "";
    for (size_t i = 0; i < t.count; i++) {
        if (!is_named(t.rows[i].function, function))
            continue;
        module = t.rows[i].module;
        if (t.rows[i].frame->file && t.rows[i].frame->line)
            t.rows[count++] = t.rows[i];
    }
    if (count)
        qsort(t.rows, count, sizeof *t.rows, in_source_order);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && is_in_same_text(&t.rows[first], &t.rows[end]))
            end++;
        view_text(view, id, &t, &t.rows[first], end - first);
    }
    hwt_section section = {.kind = "source", .id = id, .table.arena.failed = t.arena.failed};
    if (count == 0)
        note_no_lines(&section, function, module);
    hwt_view_add(view, &section);
    table_free(&t);
    view_instructions(view, m, id, function);
}
