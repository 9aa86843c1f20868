#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void hwt_set_error(hwtally_error *err, int code, int system_error, const char *remedy,
                   const char *cause_format, ...)
{
    if (!err)
        return;
    char cause[sizeof err->cause + 8];
    va_list arguments;
    va_start(arguments, cause_format);
    vsnprintf(cause, sizeof cause, cause_format, arguments);
    va_end(arguments);
    if (system_error)
        hwt_append(cause, sizeof cause, ": %s", strerror(system_error));
    err->code = code;
    err->system_error = system_error;
    hwt_printable(err->cause, sizeof err->cause, cause);
    hwt_printable(err->remedy, sizeof err->remedy, remedy);
}

void hwt_set_remedy(hwtally_error *err, const char *format, ...)
{
    if (!err)
        return;
    char remedy[sizeof err->remedy + 8];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remedy, sizeof remedy, format, arguments);
    va_end(arguments);
    hwt_printable(err->remedy, sizeof err->remedy, remedy);
}

void hwt_prefix_cause(hwtally_error *err, const char *subject)
{
    if (!err)
        return;
    char cause[sizeof err->cause + 8];
    hwt_format(cause, sizeof cause, "%.255s: %s", subject, err->cause);
    hwt_printable(err->cause, sizeof err->cause, cause);
}

const char *hwtally_error_name(int code)
{
    static const char *const names[] = {
        [HWTALLY_OK] = "ok",
        [HWTALLY_ERR_ARGUMENT] = "argument",
        [HWTALLY_ERR_NO_MEMORY] = "no-memory",
        [HWTALLY_ERR_SYSTEM] = "system",
        [HWTALLY_ERR_LIMIT] = "limit",
        [HWTALLY_ERR_SYNTAX] = "syntax",
        [HWTALLY_ERR_UNKNOWN_EVENT] = "unknown-event",
        [HWTALLY_ERR_UNSUPPORTED] = "unsupported",
        [HWTALLY_ERR_PERMISSION] = "permission",
        [HWTALLY_ERR_NO_PMU] = "no-pmu",
        [HWTALLY_ERR_BUSY] = "busy",
        [HWTALLY_ERR_REFUSED] = "refused",
        [HWTALLY_ERR_TOO_MANY] = "too-many",
        [HWTALLY_ERR_CONFLICT] = "conflict",
        [HWTALLY_ERR_FRAMEWORK] = "framework",
        [HWTALLY_ERR_DATABASE] = "database",
        [HWTALLY_ERR_NOT_RUNNING] = "not-running",
        [HWTALLY_ERR_WRONG_THREAD] = "wrong-thread",
        [HWTALLY_ERR_FORKED] = "forked",
        [HWTALLY_ERR_WRONG_SNAPSHOT] = "wrong-snapshot",
        [HWTALLY_ERR_DISTURBED] = "disturbed",
    };
    return code >= 0 && (size_t)code < HWT_LENGTH(names) ? names[code] : "unknown";
}
