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

/* Writes ".." for what is in more than `kept` pairs of brackets. A bracket that starts a word, as
 * in Rust's <Grid as Fill>::fill or in "step (a.c)", holds no arguments. */
static void drop_arguments(char *out, const char *label, size_t kept)
{
    size_t depth = 0, length = 0;
    for (const char *at = label; *at && length + sizeof "operator" + 8 < NAME_SIZE;) {
        size_t step = operator_length(at);
        bool starts_word = at == label || (at[-1] == ' ' && !(at - label > 1 && at[-2] == '<'));
        bool opens = !step && strchr("<(", *at) && (depth || !starts_word);
        depth -= !step && depth && strchr(">)", *at);
        step = step > 0 && step < sizeof "operator" + 4 ? step : 1;
        if (depth <= kept) {
            memcpy(out + length, at, step);
            length += step;
        }
        at += step;
        if (opens && depth++ == kept && !strchr(">)", *at)) {
            memset(out + length, '.', 2);
            length += 2;
        }
    }
    out[length] = '\0';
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
    hwt_format(out, size, "...%s", fitting_end(name, width - strlen("...")));
}

void shorten_middle(char *out, size_t size, const char *text, size_t width)
{
    bool fits = hwt_text_width(text) <= width;
    hwt_shorten(out, size, text, fits ? width : width / 3);
    if (!fits)
        hwt_append(out, size, "%s", fitting_end(text, width - width / 3));
}
