/* Parsing the durations that options take. */
#ifndef HWT_BASE_DURATION_H
#define HWT_BASE_DURATION_H

#include <hwtally/error.h>

/* Parses 2.5s, 10m or 1h; a bare number is in ms, as in perf. option is named in the error. */
int hwt_parse_duration(const char *text, const char *option, uint64_t *ns, hwtally_error *err);

#endif
