#include "support/measurement.h"

#include <inttypes.h>
#include <string.h>

hwtally_counters *counters;
hwtally_snapshot before, after;
hwtally_value values[HWTALLY_MAX_EVENTS];

void close_handle(void)
{
    hwtally_close(counters);
    counters = NULL;
}

int try_begin(const char *events, const hwtally_options *options)
{
    close_handle();
    err = (hwtally_error){0};
    memset(values, 0, sizeof values);
    /* Also touches the snapshots' pages now, so that they do not fault during the measurement. */
    memset(&before, 0, sizeof before);
    memset(&after, 0, sizeof after);

    int code = hwtally_open(&counters, events, options, &err);
    if (code == HWTALLY_OK)
        code = hwtally_start(counters, &err);
    if (code == HWTALLY_OK)
        hwtally_read(counters, &before);
    return code;
}

int try_end(void)
{
    hwtally_read(counters, &after);
    return hwtally_delta(counters, &before, &after, values, LENGTH(values), &err);
}

void check_between(const hwtally_value *value, uint32_t status, uint64_t least, uint64_t most,
                   const char *file, int line)
{
    bool is_explained =
        status == HWTALLY_EXACT ? !value->reason && !value->remedy : value->reason && value->remedy;
    if (value->status == status && value->count >= least && value->count <= most && is_explained)
        return;
    print_error("expected %" PRIu64 " to %" PRIu64 ", %s; got %" PRIu64 ", %s: %s\n", least, most,
                hwtally_status_name(status), value->count, hwtally_status_name(value->status),
                value->reason ? value->reason : "");
    _fail(file, line);
}

void check_coverage(const hwtally_value *value, double share, const char *file, int line)
{
    if (value->coverage > share - 0.001 && value->coverage < share + 0.001)
        return;
    print_error("expected a coverage of %.3f, got %.3f\n", share, value->coverage);
    _fail(file, line);
}
