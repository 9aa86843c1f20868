#include "support/fuzz.h"

#include <stdio.h>
#include <unistd.h>

_Noreturn void check_failed(const char *file, int line, const char *condition)
{
    /* A target may have redirected stderr. */
    dprintf(STDERR_FILENO, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

/* Its loop is the same for every input, so libFuzzer has nothing to learn from it. */
#ifdef __clang__
__attribute__((no_sanitize("coverage")))
#endif
bool is_printable(const char *text, const char *allowed_controls)
{
    while (*text) {
        uint32_t c = (unsigned char)*text;
        size_t length = c < 0x80 ? 1 : hwt_utf8_decode(text, &c);
        bool is_control = c < 0x20 || (c >= 0x7f && c < 0xa0);
        if (length == 0 || (is_control && !strchr(allowed_controls, *text)))
            return false;
        text += length;
    }
    return true;
}

bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool succeeded(int code, const hwtally_error *err)
{
    if (code == HWTALLY_OK)
        return true;
    CHECK(err->code == code && code != HWTALLY_ERR_NO_MEMORY);
    CHECK(*err->cause && is_printable(err->cause, ""));
    CHECK(*err->remedy && is_printable(err->remedy, ""));
    return false;
}
