/* Lines of Valgrind's text, which arrives in pieces of any size. */
#ifndef CLI_MEASURE_SIMULATED_LINES_H
#define CLI_MEASURE_SIMULATED_LINES_H

#include "base/number.h"

#include <string.h>

/* Only the start of a long line is kept. */
typedef struct line_buffer {
    char text[512];
    size_t length;
} line_buffer;

/* Returns the line if the byte ends it, or else NULL. */
static inline const char *line_add(line_buffer *line, char byte)
{
    if (byte != '\n') {
        line->text[line->length] = byte;
        line->length += line->length + 1 < sizeof line->text;
        return NULL;
    }
    line->text[line->length] = '\0';
    line->length = 0;
    return line->text;
}

/* These return what follows, or NULL if text is NULL or does not start that way. */
static inline const char *skip_text(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static inline const char *skip_number(const char *text, unsigned base, uint64_t *value)
{
    return text ? hwt_parse_u64(text, base, value) : NULL;
}

#endif
