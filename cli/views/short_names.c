#include "views/short_names.h"

#include "base/text.h"
#include "text/terminal.h"

#include <string.h>

enum { NAME_SIZE = 4096, DEEPEST_KEPT = 3 };

/* These hold brackets that open or close nothing. */
static size_t operator_length(const char *at)
{
    if (strncmp(at, "operator", strlen("operator")) == 0)
        return strlen("operator") + strspn(at + strlen("operator"), "<>=-");
    return strncmp(at, "->", 2) == 0 ? 2 : 0;
}

/* Such a bracket holds no arguments, as in Rust's <Grid as Fill>::fill, in Go's app.(*Grid).Fill
 * and in "step (a.c)". */
static bool starts_word(const char *label, const char *at)
{
    return at == label || at[-1] == '.' || (at[-1] == ' ' && !(at - label > 1 && at[-2] == '<'));
}

/* Writes ".." for what is in more than `kept` pairs of brackets. */
static void drop_arguments(char *out, const char *label, size_t kept)
{
    size_t depth = 0, length = 0;
    for (const char *at = label; *at && length + sizeof "operator" + 8 < NAME_SIZE;) {
        size_t step = operator_length(at);
        bool opens = !step && strchr("<([", *at) && (depth || !starts_word(label, at));
        depth -= !step && depth && strchr(">)]", *at);
        step = step > 0 && step < sizeof "operator" + 4 ? step : 1;
        if (depth <= kept) {
            memcpy(out + length, at, step);
            length += step;
        }
        at += step;
        if (opens && depth++ == kept && !strchr(">)]", *at)) {
            memset(out + length, '.', 2);
            length += 2;
        }
    }
    out[length] = '\0';
}

/* A JIT's name may end in a path, as Python's py::main:/home/app.py and Node's do. */
static void drop_folders(char *name)
{
    char *path = strchr(name, '/'), *last = strrchr(name, '/');
    if (path && path > name && strchr(": ", path[-1]) && last - path > 3) {
        memset(path, '.', 3);
        memmove(path + 3, last, strlen(last) + 1);
    }
}

static const char *fitting_end(const char *text, size_t width)
{
    const char *end = text + strlen(text);
    for (size_t i = strlen(text); i-- > 0;) {
        if (((unsigned char)text[i] & 0xc0) == 0x80)
            continue;
        if (hwt_text_width(text + i) > width)
            break;
        end = text + i;
    }
    return end;
}

void collapse_arguments(char *out, size_t size, const char *label, size_t width)
{
    char collapsed[NAME_SIZE];
    const char *name = label;
    for (size_t kept = DEEPEST_KEPT + 1; hwt_text_width(name) > width && kept-- > 0;) {
        drop_arguments(collapsed, label, kept);
        drop_folders(collapsed);
        name = collapsed;
    }
    hwt_copy(out, size, name);
}

void shorten_function(char *out, size_t size, const char *label, size_t width)
{
    char name[NAME_SIZE];
    collapse_arguments(name, sizeof name, label, width);
    if (hwt_text_width(name) <= width) {
        hwt_copy(out, size, name);
        return;
    }
    /* Code with no name is known by its module, whose start says the most. */
    if (strstr(name, "+0x")) {
        shorten_middle(out, size, name, width);
        return;
    }
    const char *end = fitting_end(name, width - strlen("..."));
    hwt_format(out, size, "...%s", end + strspn(end, "."));
}

bool is_part_of_short_name(const char *part, const char *label)
{
    char name[NAME_SIZE];
    part += strspn(part, ".");
    for (size_t kept = DEEPEST_KEPT + 1; *part && kept-- > 0;) {
        drop_arguments(name, label, kept);
        drop_folders(name);
        if (strstr(name, part))
            return true;
    }
    for (char *at = name; *part && (at = strstr(at, "<..>"));)
        memmove(at, at + strlen("<..>"), strlen(at) - strlen("<..>") + 1);
    return *part && strstr(name, part);
}

void shorten_middle(char *out, size_t size, const char *text, size_t width)
{
    bool fits = hwt_text_width(text) <= width;
    hwt_shorten(out, size, text, fits ? width : width / 3);
    if (!fits)
        hwt_append(out, size, "%s", fitting_end(text, width - width / 3));
}

/* The first word that names a source file, or NULL. */
static const char *find_source(const char *command, size_t *length)
{
    static const char *const endings[] = {".c",  ".cc", ".cpp",  ".cxx", ".m",     ".mm",
                                          ".cu", ".s",  ".rs",   ".go",  ".swift", ".zig",
                                          ".py", ".js", ".java", ".f90"};
    char word[NAME_SIZE];
    for (const char *at = command; *at; at += *length + (at[*length] != '\0')) {
        *length = strcspn(at, " ");
        hwt_copy_part(word, sizeof word, at, *length);
        for (size_t i = 0; *word != '-' && i < HWT_LENGTH(endings); i++)
            if (hwt_ends_with_fold(word, endings[i]))
                return at;
    }
    return NULL;
}

void shorten_command(char *out, size_t size, const char *command, size_t width)
{
    char start[NAME_SIZE];
    size_t length = 0;
    const char *source = hwt_text_width(command) > width ? find_source(command, &length) : NULL;
    if (!source || !source[length]) {
        shorten_middle(out, size, command, width);
        return;
    }
    hwt_copy_part(start, sizeof start, command, (size_t)(source - command) + length);
    if (hwt_text_width(start) + strlen(" ...") <= width) {
        hwt_shorten(out, size, command, width);
        return;
    }
    shorten_middle(out, size, start, width - strlen(" ..."));
    hwt_append(out, size, " ...");
}
