/* Text for people: 80 columns, with colour only on a terminal. Users' text is made printable. */
#ifndef HWT_TEXT_TERMINAL_H
#define HWT_TEXT_TERMINAL_H

#include "base/text.h"

#include <hwtally/error.h>

#include <stdio.h>

enum { HWT_PAGE_WIDTH = 80 };

typedef enum hwt_ink {
    HWT_PLAIN,
    HWT_BOLD,
    HWT_DIM,
    HWT_RED,
    HWT_GREEN,
    HWT_YELLOW,
    HWT_BLUE,
    HWT_MAGENTA
} hwt_ink;

typedef struct hwt_page {
    FILE *out;
    bool has_colour;
} hwt_page;

/* Looks at the stream, NO_COLOR and TERM. */
hwt_page hwt_page_on(FILE *out);

void hwt_put(const hwt_page *page, hwt_ink ink, const char *text);

/* The number of columns that hwt_put takes for the text. */
size_t hwt_text_width(const char *text);

/* Writes a label and then text, wrapped at spaces. Later lines start where the text did. */
void hwt_paragraph(const hwt_page *page, hwt_ink label_ink, const char *label, const char *format,
                   ...) HWT_PRINTF(4, 5);

/* Prints the cause and the remedy on standard error. */
void hwt_print_error(const hwtally_error *err);

/* Copies text, cut with "..." if it is wider than width. */
void hwt_shorten(char *out, size_t size, const char *text, size_t width);

#endif
