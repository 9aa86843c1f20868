/* Text in a terminal, with colour only on a terminal. Users' text is made printable. */
#ifndef HWT_TEXT_TERMINAL_H
#define HWT_TEXT_TERMINAL_H

#include "base/text.h"

#include <hwtally/error.h>

#include <stdio.h>

/* Sentences are wrapped at this width. Tables have at least as much, and the terminal's if more. */
enum { HWT_TERMINAL_WIDTH = 80 };

typedef enum hwt_style {
    HWT_PLAIN,
    HWT_BOLD,
    HWT_DIM,
    HWT_RED,
    HWT_GREEN,
    HWT_YELLOW,
    HWT_BLUE,
    HWT_MAGENTA
} hwt_style;

typedef struct hwt_terminal {
    FILE *out;
    bool has_colour;
    size_t spare_width;   /* beyond HWT_TERMINAL_WIDTH */
    size_t missing_width; /* short of it; paragraphs allow for this, and tables do not */
} hwt_terminal;

/* Looks at the stream, NO_COLOR, TERM and COLUMNS. */
hwt_terminal hwt_terminal_on(FILE *out);

static inline size_t hwt_table_width(const hwt_terminal *term)
{
    return HWT_TERMINAL_WIDTH + term->spare_width;
}

void hwt_put(const hwt_terminal *term, hwt_style style, const char *text);

/* The number of columns that hwt_put takes for the text. */
size_t hwt_text_width(const char *text);

/* Writes a label and then text, wrapped at spaces. Later lines start where the text did. */
void hwt_paragraph(const hwt_terminal *term, hwt_style label_style, const char *label,
                   const char *format, ...) HWT_PRINTF(4, 5);

/* Prints the cause and the remedy on standard error. */
void hwt_print_error(const hwtally_error *err);

/* Copies text, cut with "..." if it is wider than width. */
void hwt_shorten(char *out, size_t size, const char *text, size_t width);

#endif
