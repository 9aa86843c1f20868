/* Lengths of time, as options give them. */
#ifndef HWT_BASE_DURATION_H
#define HWT_BASE_DURATION_H

#include <hwtally/error.h>

/* A bare number is in ms, as in perf; 2.5s, 10m and 1h work too. The option is for the message. */
int hwt_parse_duration(const char *text, const char *option, uint64_t *ns, hwtally_error *err);

#endif
