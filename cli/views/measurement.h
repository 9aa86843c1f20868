/* The view of one measurement. */
#ifndef CLI_VIEWS_MEASUREMENT_H
#define CLI_VIEWS_MEASUREMENT_H

#include "text/view.h"

/* The id is the measurement's index among the results. */
void view_measurement(hwt_view *view, const hwt_measurement *measurement, size_t id);

/* For printing while the command runs. Its columns line up with those of the other intervals. */
void view_interval(hwt_view *view, const hwt_measurement *interval);

/* "CPU3", or a thread's name and id. */
void part_label(char *out, size_t size, const hwt_measurement *part, bool is_cpu);

#endif
