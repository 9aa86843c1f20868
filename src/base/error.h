/* Filling in a hwtally_error. Every function accepts a NULL err. */
#ifndef HWT_BASE_ERROR_H
#define HWT_BASE_ERROR_H

#include "base/text.h"

#include <hwtally/error.h>

/*
 * Unprintable bytes are escaped, so the cause may quote any input. The text of a non-zero
 * system_error is appended to the cause.
 */
void hwt_set_error(hwtally_error *err, int code, int system_error, const char *remedy,
                   const char *cause_format, ...) HWT_PRINTF(5, 6);

/* Lets the result of hwt_fail be ignored: a bare constant there would draw a warning. */
static inline int hwt_code(int code)
{
    return code;
}

/* For `return hwt_fail(err, code, remedy, cause_format, ...)`. They are macros so that analysers
 * see which code comes back. */
#define hwt_fail(err, code, ...) (hwt_set_error(err, code, 0, __VA_ARGS__), hwt_code(code))
#define hwt_fail_errno(err, code, ...) (hwt_set_error(err, code, __VA_ARGS__), hwt_code(code))
#define hwt_fail_no_memory(err) \
    hwt_fail(err, HWTALLY_ERR_NO_MEMORY, "free some memory and try again", "out of memory")

void hwt_set_remedy(hwtally_error *err, const char *format, ...) HWT_PRINTF(2, 3);

/* Puts "subject: " before the cause. */
void hwt_prefix_cause(hwtally_error *err, const char *subject);

/* Copies *from to err and returns its code. */
static inline int hwt_pass_error(hwtally_error *err, const hwtally_error *from)
{
    if (err)
        *err = *from;
    return from->code;
}

#define HWT_REPORT_BUG "report this, with the output of `hwtally doctor --json -`"

#endif
