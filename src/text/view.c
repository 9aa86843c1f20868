#include "text/view.h"

#include <stdarg.h>

void hwt_section_line(hwt_section *section, hwt_line line)
{
    hwt_arena *arena = &section->table.arena;
    hwt_line *lines = hwt_arena_grow(arena, section->lines, section->line_count, sizeof *lines);
    const char **texts[] = {&line.label, &line.text, &line.facts};
    for (size_t i = 0; i < HWT_LENGTH(texts); i++)
        *texts[i] = *texts[i] ? hwt_arena_copy(arena, *texts[i]) : "";
    if (arena->failed)
        return;
    section->lines = lines;
    lines[section->line_count++] = line;
}

void hwt_section_heading(hwt_section *section, const char *label, const char *name,
                         const char *facts)
{
    hwt_section_line(section, (hwt_line){HWT_LINE_HEADING, HWT_DIM, label, name, facts, false});
}

void hwt_section_note(hwt_section *section, hwt_style style, const char *label, const char *format,
                      ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hwt_section_line(section, (hwt_line){HWT_LINE_NOTE, style, label, text, NULL, false});
}

void hwt_view_add(hwt_view *view, hwt_section *section)
{
    hwt_table *table = &section->table;
    if (table->count == table->has_titles) {
        table->count = 0;
        table->has_titles = false;
    }
    if (section->line_count || table->count || table->arena.failed)
        view->draw(view, section);
    view->has_failed |= table->arena.failed;
    hwt_arena_free(&table->arena);
}
