#include "text/terminal.h"

#include "base/number.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* 0 if it is not known. */
static size_t columns_of(FILE *out)
{
    enum { WIDEST = 300 };
    const char *columns = getenv("COLUMNS");
    struct winsize size = {0};
    uint64_t width = 0;
    if (!(columns && hwt_is_u64(columns, 10, &width)) && ioctl(fileno(out), TIOCGWINSZ, &size) == 0)
        width = size.ws_col;
    return width < WIDEST ? width : WIDEST;
}

hwt_terminal hwt_terminal_on(FILE *out)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool is_refused = (no_colour && *no_colour) || (terminal && strcmp(terminal, "dumb") == 0);
    hwt_terminal term = {out, !is_refused && isatty(fileno(out)), 0, 0};
    size_t columns = columns_of(out);
    if (columns > HWT_TERMINAL_WIDTH)
        term.spare_width = columns - HWT_TERMINAL_WIDTH;
    else if (columns)
        term.missing_width = HWT_TERMINAL_WIDTH - columns;
    return term;
}

/* wcwidth depends on the locale, so the main ranges are listed here. */
static size_t width_of(uint32_t c)
{
    /* clang-format off */
    static const struct {
        uint32_t first, last, width;
    } ranges[] = {
        /* Accents, joiners and variation selectors. */
        {0x300, 0x36f, 0}, {0x200b, 0x200f, 0}, {0x3099, 0x309a, 0}, {0xfe00, 0xfe0f, 0},
        /* East Asian scripts. */
        {0x1100, 0x115f, 2}, {0x2e80, 0xa4cf, 2}, {0xa960, 0xa97f, 2}, {0xac00, 0xd7a3, 2},
        {0xf900, 0xfaff, 2}, {0xfe10, 0xfe19, 2}, {0xfe30, 0xfe6f, 2}, {0xff00, 0xff60, 2},
        {0xffe0, 0xffe6, 2}, {0x16fe0, 0x1b2ff, 2}, {0x20000, 0x3fffd, 2},
        /* Emoji. */
        {0x231a, 0x231b, 2}, {0x23e9, 0x23ec, 2}, {0x26a1, 0x26a1, 2}, {0x2705, 0x2705, 2},
        {0x2728, 0x2728, 2}, {0x274c, 0x274c, 2}, {0x2753, 0x2755, 2}, {0x2b50, 0x2b50, 2},
        {0x1f200, 0x1faff, 2}};
    /* clang-format on */
    for (size_t i = 0; i < HWT_LENGTH(ranges); i++)
        if (c >= ranges[i].first && c <= ranges[i].last)
            return ranges[i].width;
    return 1;
}

typedef struct glyph {
    char shown[20];
    size_t length, width; /* bytes taken from the text, and columns */
} glyph;

static glyph glyph_at(const char *text)
{
    glyph g = {.shown = {*text}, .length = 1, .width = 1};
    if (*text >= ' ' && *text <= '~')
        return g;
    uint32_t code_point = 0;
    char raw[5];
    g.length = hwt_utf8_decode(text, &code_point);
    g.length += g.length == 0;
    hwt_copy_part(raw, sizeof raw, text, g.length);
    hwt_printable(g.shown, sizeof g.shown, raw);
    g.width = *g.shown == '\\' ? strlen(g.shown) : width_of(code_point);
    return g;
}

/* The length of the whole characters of text that fit in the columns and the bytes. */
static size_t fitting_length(const char *text, size_t columns, size_t bytes, size_t *width)
{
    size_t length = 0;
    for (*width = 0; text[length];) {
        glyph g = glyph_at(text + length);
        if (g.width > columns - *width || g.length > bytes - length)
            break;
        *width += g.width;
        length += g.length;
    }
    return length;
}

size_t hwt_text_width(const char *text)
{
    size_t width;
    fitting_length(text, SIZE_MAX, SIZE_MAX, &width);
    return width;
}

static void put_part(FILE *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        glyph g = glyph_at(text + at);
        fputs(g.shown, out);
        at += g.length;
    }
}

void hwt_put(const hwt_terminal *term, hwt_style style, const char *text)
{
    static const char *const codes[] = {"", "1", "2", "31", "32", "33", "34", "35"};
    bool is_styled = term->has_colour && style != HWT_PLAIN && *text;
    if (is_styled)
        fprintf(term->out, "\033[%sm", codes[style]);
    put_part(term->out, text, strlen(text));
    if (is_styled)
        fputs("\033[0m", term->out);
}

/* A command between backticks is one word. */
static size_t unbroken_length(const char *text)
{
    size_t length = strcspn(text, " `");
    const char *closing = text[length] == '`' ? strchr(text + length + 1, '`') : NULL;
    length = closing ? (size_t)(closing - text) : length;
    return length + strcspn(text + length, " ");
}

/* A word longer than a line is left whole, so that a path or a command can still be copied. */
static size_t line_length(const char *text, size_t columns)
{
    size_t width, room = fitting_length(text, columns, SIZE_MAX, &width), end = 0;
    while (text[end]) {
        size_t start = end + strspn(text + end, " "), next = start + unbroken_length(text + start);
        if (next > room && end > 0)
            break;
        end = next;
    }
    return end;
}

void hwt_paragraph(const hwt_terminal *term, hwt_style label_style, const char *label,
                   const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    size_t indent = hwt_text_width(label);
    size_t width = HWT_TERMINAL_WIDTH - term->missing_width;
    size_t columns = indent + 20 < width ? width - indent : 20;
    hwt_put(term, label_style, label);
    for (const char *line = text;;) {
        size_t length = line_length(line, columns);
        put_part(term->out, line, length);
        putc('\n', term->out);
        line += length + strspn(line + length, " ");
        if (!*line)
            return;
        fprintf(term->out, "%*s", (int)indent, "");
    }
}

void hwt_shorten(char *out, size_t size, const char *text, size_t width)
{
    size_t used, dots = 0, length = fitting_length(text, width, size - 1, &used);
    if (text[length]) {
        dots = width < size - 1 ? width : size - 1;
        dots = dots < 3 ? dots : 3;
        length = fitting_length(text, width - dots, size - 1 - dots, &used);
    }
    hwt_copy_part(out, size, text, length);
    hwt_append(out, size, "%.*s", (int)dots, "...");
}

void hwt_print_error(const hwtally_error *err)
{
    hwt_terminal term = hwt_terminal_on(stderr);
    hwt_paragraph(&term, HWT_RED, "hwtally: ", "%s", err->cause);
    hwt_paragraph(&term, HWT_DIM, "    fix: ", "%s", err->remedy);
    fflush(stderr);
}
