/* Views as Markdown, for a pull request or a job's summary. */
#include "formats/exports.h"
#include "formats/full_table.h"
#include "views/gate.h"
#include "views/ranking.h"
#include "views/results.h"

#include <string.h>

/* What was written last. Items in a row make one list, and other blocks have blank lines between.
 */
typedef enum block { NO_BLOCK, LIST, OTHER_BLOCK } block;

typedef struct document {
    block last;
    bool has_code; /* see notes_have_code */
} document;

/* The length of the code in backticks that the text starts with, or 0. */
static size_t code_length(const char *text)
{
    size_t length = *text == '`' ? strcspn(text + 1, "`<&") : 0;
    return length && text[length + 1] == '`' ? length + 2 : 0;
}

/* Outside code, anything that Markdown, HTML or a forge could act on is escaped. */
static void put_prose(FILE *out, const char *text, bool has_code)
{
    const char *end_of_code = text;
    const char *list_marker = text + strspn(text, " 0123456789");
    for (const char *start = text; *text;) {
        char shown[HWT_PRINTABLE_SIZE];
        bool may_start_list = text == list_marker;
        bool may_start_link = text - start >= 3 && strncmp(text - 3, "www.", 4) == 0;
        if (has_code && text >= end_of_code)
            end_of_code = text + code_length(text);
        bool is_code = text < end_of_code;
        text += hwt_printable_character(shown, text);
        for (const char *c = shown; *c; c++) {
            bool is_markup = strchr("\\`*_{}[]|~#!$@:", *c) || may_start_link ||
                             (may_start_list && strchr("-+=.)", *c));
            if (!is_code && strchr("<>&", *c))
                fputs(*c == '<' ? "&lt;" : *c == '>' ? "&gt;" : "&amp;", out);
            else if (!is_code && is_markup)
                fprintf(out, "\\%c", *c);
            else
                putc(*c, out);
        }
    }
}

static void put_text(FILE *out, const char *text)
{
    put_prose(out, text, false);
}

static void start_block(hwt_view *view, block next)
{
    block *last = &((document *)view->context)->last;
    if (*last != NO_BLOCK && (*last != LIST || next != LIST))
        putc('\n', view->term.out);
    *last = next;
}

static void put_title(FILE *out, hwt_cell title)
{
    char first = *title.text;
    if (title.kind == HWT_CELL_NAME)
        put_text(out, title.text);
    else
        fprintf(out, "%c%s", first >= 'a' && first <= 'z' ? first - 'a' + 'A' : first,
                title.text + 1);
}

static void put_cell(FILE *out, hwt_cell cell)
{
    if (!*cell.text)
        return;
    const char *emphasis = cell.style == HWT_RED || cell.style == HWT_GREEN ? "**" : "";
    fputs(emphasis, out);
    if (cell.kind < HWT_CELL_NUMBER)
        put_text(out, cell.text);
    else
        fprintf(out, "%s%s", strchr("~>", *cell.text) ? "\\" : "", cell.text);
    fputs(emphasis, out);
    if (cell.kind == HWT_CELL_VERDICT && cell.status != HWTALLY_EXACT)
        fprintf(out, ", %s", hwtally_status_name(cell.status));
}

static void put_row(FILE *out, const full_table *full, const hwt_row *row,
                    void (*put)(FILE *, hwt_cell))
{
    for (size_t i = 0; i < full->column_count; i++) {
        fputs("| ", out);
        put(out, full_cell(row, full->columns[i].index));
        putc(' ', out);
    }
    fputs("|\n", out);
}

static void put_table(hwt_view *view, const hwt_table *table)
{
    FILE *out = view->term.out;
    full_table full = full_table_of(table);
    if (full.column_count) {
        start_block(view, OTHER_BLOCK);
        put_row(out, &full, table->rows, put_title);
        for (size_t i = 0; i < full.column_count; i++)
            fputs(full.columns[i].is_right_aligned ? "|--:" : "|:--", out);
        fputs("|\n", out);
        for (size_t i = 1; i < table->count; i++)
            if (has_full_text(&table->rows[i]))
                put_row(out, &full, &table->rows[i], put_cell);
    }
    view->has_failed |= full.arena.failed;
    hwt_arena_free(&full.arena);
}

static void put_item(hwt_view *view, const char *subject, const hwt_line *line)
{
    FILE *out = view->term.out;
    const document *d = view->context;
    bool is_nested = line->is_nested && d->last == LIST;
    start_block(view, LIST);
    fprintf(out, "%s- %s%s%s%s%s", is_nested ? "  " : "", subject, *subject ? ": " : "",
            *line->label == '*' ? "\\" : "", line->label, *line->label && *line->text ? " " : "");
    put_prose(out, line->text, d->has_code && line->role == HWT_LINE_NOTE);
    putc('\n', out);
}

/* The two headings of a comparison become one. */
static void put_heading(hwt_view *view, const hwt_section *section)
{
    FILE *out = view->term.out;
    const hwt_line *first = NULL, *last = NULL;
    for (size_t i = 0; i < section->line_count; i++) {
        last = section->lines[i].role == HWT_LINE_HEADING ? &section->lines[i] : last;
        first = first ? first : last;
    }
    if (!last)
        return;
    start_block(view, OTHER_BLOCK);
    fputs("### ", out);
    put_text(out, last->text);
    if (strcmp(first->text, last->text) != 0) {
        fputs(" against ", out);
        put_text(out, first->text);
    }
    if (*last->facts)
        fprintf(out, " (%s)", last->facts);
    putc('\n', out);
}

static void put_section(hwt_view *view, const hwt_section *section)
{
    if (strcmp(section->kind, "outcome") == 0 && section->line_count) {
        start_block(view, OTHER_BLOCK);
        fprintf(view->term.out, "**%s** ", section->lines->label);
        put_prose(view->term.out, section->lines->text, true);
        putc('\n', view->term.out);
        return;
    }
    put_heading(view, section);
    const char *subject = "";
    for (size_t i = 0; i < section->line_count; i++) {
        if (section->lines[i].role == HWT_LINE_HEADING)
            subject = section->lines[i].label;
        else if (section->lines[i].role == HWT_LINE_INTRO)
            put_item(view, subject, &section->lines[i]);
    }
    put_table(view, &section->table);
    for (size_t i = 0; i < section->line_count; i++)
        if (section->lines[i].role == HWT_LINE_NOTE)
            put_item(view, "", &section->lines[i]);
}

void write_markdown(const export_job *job)
{
    const hwt_machine *machine = &job->results->machine;
    document d = {NO_BLOCK, notes_have_code(job->results)};
    hwt_view view = {.draw = put_section, .context = &d, .term.out = job->out};
    view_outcome(&view, job->results);
    view_rankings(&view, job->results);
    view_results(&view, job->results, job->shown);
    hwt_section origin = {.kind = "machine"};
    const char *created = job->results->created;
    hwt_section_note(&origin, HWT_DIM, "Measured by hwtally on", "%s, %s%s%s", machine->cpu,
                     machine->os, created ? ", at " : "", created ? created : "");
    hwt_view_add(&view, &origin);
    job->scratch->failed |= view.has_failed;
}
