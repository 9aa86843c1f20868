/* What the builders of a profile's sections share. The ids are indexes of measurements. */
#ifndef CLI_VIEWS_PROFILE_PARTS_H
#define CLI_VIEWS_PROFILE_PARTS_H

#include "views/profile.h"

/* Two cells, for the layout "r-": the share and its sampling error. */
void put_share(hwt_table *table, hwt_style style, const profile_sum *sum, uint64_t value);

/* A name that the terminal cuts to this width, or leaves out if that is 0. */
void put_short_name(hwt_table *table, hwt_style style, const char *name, size_t width);

void put_amount(hwt_table *table, hwt_style style, uint64_t value, hwt_unit unit, bool in_terminal);

void note_rows_left(hwt_section *section, size_t count, size_t shown);

void view_lines(hwt_view *view, const hwt_measurement *m, size_t id, size_t most_rows);
void view_profile_changes(hwt_view *view, const hwt_measurement *old, const hwt_measurement *new,
                          size_t id, size_t most_rows);

#endif
