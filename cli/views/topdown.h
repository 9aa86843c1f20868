/* Where a program's issue slots went, as a bar and a sentence. */
#ifndef CLI_VIEWS_TOPDOWN_H
#define CLI_VIEWS_TOPDOWN_H

#include "text/view.h"

/* Adds nothing unless the measurement has all four shares. */
void view_topdown(hwt_view *view, const hwt_measurement *measurement, size_t id);

#endif
