/* Fitting a function's name into a column. */
#ifndef CLI_VIEWS_SHORT_NAMES_H
#define CLI_VIEWS_SHORT_NAMES_H

#include <stddef.h>

/* Arguments go first, the most deeply nested before the others, and then the start of the name. */
void shorten_function(char *out, size_t size, const char *label, size_t width);

#endif
