#include "formats/csv.h"

#include "base/text.h"

#include <string.h>

void csv_put_text(FILE *out, const char *text, const char *separator)
{
    bool is_quoted = strstr(text, separator) || strchr(text, '"');
    const char *first = text + strspn(text, " ");
    fputs(is_quoted ? "\"" : "", out);
    fputs(*first && strchr("=+-@", *first) ? "'" : "", out);
    while (*text) {
        uint32_t code_point;
        char raw[5], shown[20];
        size_t length = hwt_utf8_decode(text, &code_point);
        length += length == 0;
        hwt_copy_part(raw, sizeof raw, text, length);
        hwt_printable(shown, sizeof shown, raw);
        fputs(*text == '"' ? "\"\"" : shown, out);
        text += length;
    }
    fputs(is_quoted ? "\"" : "", out);
}
