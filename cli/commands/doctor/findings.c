#include "commands/doctor/findings.h"

#include <stdarg.h>
#include <stdio.h>

void add_finding(findings *list, verdict v, const char *topic, const char *fix, const char *format,
                 ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    finding item = {v, hwt_arena_copy(&list->arena, topic), hwt_arena_copy(&list->arena, text),
                    hwt_arena_copy(&list->arena, fix)};
    finding *items = hwt_arena_grow(&list->arena, list->items, list->count, sizeof item);
    if (list->arena.failed)
        return;
    list->items = items;
    items[list->count++] = item;
}

bool add_outcome(findings *list, const char *topic, int code, const hwtally_error *err,
                 const char *success_text)
{
    add_finding(list, code ? VERDICT_PROBLEM : VERDICT_OK, topic, code ? err->remedy : NULL, "%s",
                code ? err->cause : success_text);
    return !code;
}
