/* Where a program's issue slots went, as a bar and a sentence. */
#ifndef CLI_VIEWS_TOPDOWN_H
#define CLI_VIEWS_TOPDOWN_H

#include "text/view.h"

/* Adds nothing unless the measurement has all four shares. */
void view_topdown(hwt_view *view, const hwt_measurement *measurement, size_t id);

/* Writes what follows a function's name in a sentence. False unless it has all four shares. */
bool write_topdown_limit(char *out, size_t size, const hwt_measurement *function);

#endif
