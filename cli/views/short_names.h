/* Fitting a long name into a column. */
#ifndef CLI_VIEWS_SHORT_NAMES_H
#define CLI_VIEWS_SHORT_NAMES_H

#include <stddef.h>

/* Writes ".." for arguments, the most deeply nested first, until the label fits or none are left.
 */
void collapse_arguments(char *out, size_t size, const char *label, size_t width);

/* The same, and then the start of the name goes. */
void shorten_function(char *out, size_t size, const char *label, size_t width);

/* For a path or a command, whose end says the most. It keeps a third from the start. */
void shorten_middle(char *out, size_t size, const char *text, size_t width);

#endif
