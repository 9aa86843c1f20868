/* Fitting a long name into a column. */
#ifndef CLI_VIEWS_SHORT_NAMES_H
#define CLI_VIEWS_SHORT_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* Writes ".." for arguments, the most deeply nested first, until the label fits or none are left.
 * The folders of a path in it go too. */
void collapse_arguments(char *out, size_t size, const char *label, size_t width);

/* The same, and then the start of the name goes. */
void shorten_function(char *out, size_t size, const char *label, size_t width);

/* Whether the part is in the label as some width shows it, or with no template arguments at all. */
bool is_part_of_short_name(const char *part, const char *label);

/* For a path or a command, whose end says the most. It keeps a third from the start. */
void shorten_middle(char *out, size_t size, const char *text, size_t width);

/* The same, but the source file that the command names is kept, wherever it stands. */
void shorten_command(char *out, size_t size, const char *command, size_t width);

#endif
