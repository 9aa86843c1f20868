/* Views in the terminal. */
#include "text/view.h"

#include <string.h>

/* Returns the column at which the name starts. */
static int print_heading_line(const hwt_terminal *term, const hwt_line *line)
{
    char label[32], facts[160] = "", name[1024];
    hwt_format(label, sizeof label, "  %s%s", line->label, *line->label ? "  " : "");
    if (*line->facts)
        hwt_format(facts, sizeof facts, "  (%.60s)", line->facts);
    hwt_shorten(name, sizeof name, line->text,
                hwt_table_width(term) - strlen(label) - strlen(facts));
    hwt_put(term, *line->label ? line->style : HWT_PLAIN, label);
    hwt_put(term, HWT_BOLD, name);
    hwt_put(term, HWT_DIM, facts);
    putc('\n', term->out);
    return (int)strlen(label);
}

static void print_labelled_line(const hwt_terminal *term, const hwt_line *line, int indent)
{
    char label[192];
    hwt_format(label, sizeof label, "%*s%s%s", indent, "", line->label,
               *line->label && *line->text ? " " : "");
    hwt_paragraph(term, *line->label ? line->style : HWT_PLAIN, label, "%s", line->text);
}

static void print_view_section(hwt_view *view, const hwt_section *section)
{
    const hwt_terminal *term = &view->term;
    int indent = 2;
    for (size_t i = 0; i < section->line_count; i++) {
        if (section->lines[i].role == HWT_LINE_HEADING)
            indent = print_heading_line(term, &section->lines[i]);
        else if (section->lines[i].role == HWT_LINE_INTRO)
            print_labelled_line(term, &section->lines[i], indent);
    }
    hwt_table_draw(&section->table, term);
    for (size_t i = 0; i < section->line_count; i++)
        if (section->lines[i].role == HWT_LINE_NOTE)
            print_labelled_line(term, &section->lines[i], section->lines[i].is_nested ? 4 : 2);
    fputs(section->is_continued ? "" : "\n", term->out);
}

hwt_view hwt_terminal_view(hwt_terminal term)
{
    return (hwt_view){.draw = print_view_section, .term = term};
}
